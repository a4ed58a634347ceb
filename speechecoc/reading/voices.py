"""The speakers within one recording: their names and their channels."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..corpus.alphabets import is_silence
from ..corpus.audio import channel_power
from ..host.records import Interval, Recording, Segment
from .context import flag_overlaps

# Names of a role or a slot, which different people fill in different recordings.
_ROLE = re.compile(
    r"((speaker|spkr?|talker|participant|subject|interviewe[re]|informant|respondent|caller|agent"
    r"|customer|client|child|mother|father|parent|adult|teacher|student|doctor|patient|host|guest"
    r"|experimenter|fieldworker|researcher|male|female|channel|left|right|unknown|default|other"
    r"|chi|mot|fat|inv|int|par)[\s_#-]*(\d{0,2}|[a-d])|(s|sp|p|ch)?[\s_-]*\d|[a-d])",
    re.IGNORECASE,
)
# A speaker has a channel if they are this much stronger there than in any other, relative to
# the other speakers; the comparison does not depend on the channels' gains.
OWN_CHANNEL_RATIO = 4.0
LEVEL_SPANS = 60


@dataclass
class Voice:
    """One speaker's labels in one recording."""

    intervals: list[Interval]
    words: list[Interval] = field(default_factory=list)
    speaker: str | None = None
    channel: int | None = None


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def strongest_channels(voices: list[Voice], path: Path) -> list[int | None]:
    """Each speaker's own channel, judged where they speak alone. Tier order proves nothing."""
    recording = Recording(path, path.name)
    speech = flag_overlaps(
        [
            Segment(recording, *interval, speaker=str(index))
            for index, voice in enumerate(voices)
            for interval in voice.intervals
            if not is_silence(interval.label)
        ]
    )
    rows = []
    for index in range(len(voices)):
        own = [segment for segment in speech if segment.speaker == str(index)]
        alone = [segment for segment in own if not segment.extra] or own
        sample = alone[:: max(1, len(alone) // LEVEL_SPANS)]
        rows.append(channel_power(path, [(s.start, s.end or s.start) for s in sample]))
    power = np.array(rows) + 1e-12
    share = power / power.max(axis=0)
    ranked = np.sort(share, axis=1)
    clear = ranked[:, -1] > OWN_CHANNEL_RATIO * ranked[:, -2]
    if not clear.any() and len(voices) == power.shape[1] and _always_together(speech):
        return list(range(len(voices)))  # Levels cannot tell, so the aligners' convention does.
    return [int(row.argmax()) if own else None for row, own in zip(share, clear, strict=True)]


def _always_together(speech: list[Segment]) -> bool:
    return all(segment.extra for segment in speech)
