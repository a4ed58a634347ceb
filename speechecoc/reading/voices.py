"""The speakers within one recording: their names and their channels."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..corpus.alphabets import is_silence
from ..corpus.audio import channel_power
from ..host.records import Interval
from .context import overlaps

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
# Levels are judged on this many short stretches in all, shared among the speakers.
LEVEL_SPANS = 240
FEWEST_SPANS = 4
SPAN_SECONDS = 1.0


@dataclass
class Voice:
    """One speaker's labels in one recording."""

    intervals: list[Interval]
    words: list[Interval] = field(default_factory=list)
    speaker: str | None = None
    channel: int | None = None
    utterances: list[Interval] = field(default_factory=list)
    """Stretches labelled with their text. An ``end`` of infinity is the end of the recording."""


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


def strongest_channels(voices: list[Voice], path: Path) -> list[int | None]:
    """Each speaker's own channel, judged where they speak alone. Tier order proves nothing."""
    speech = [
        (start, end, index)
        for index, voice in enumerate(voices)
        for start, end, label in voice.intervals or voice.utterances
        if not is_silence(label) and math.isfinite(start)
    ]
    if not speech:
        return [None] * len(voices)
    starts, ends, owners = map(np.array, zip(*speech, strict=True))
    together = overlaps(starts, ends, owners)
    most = max(FEWEST_SPANS, LEVEL_SPANS // len(voices))
    rows = []
    for own in np.split(np.arange(len(owners)), np.searchsorted(owners, range(1, len(voices)))):
        alone = own if together[own].all() else own[~together[own]]
        sample = alone[:: max(1, math.ceil(len(alone) / most))]
        stops = np.fmin(ends[sample], starts[sample] + SPAN_SECONDS)
        rows.append(channel_power(path, list(zip(starts[sample], stops, strict=True))))
    power = np.array(rows) + 1e-12
    share = power / power.max(axis=0)
    ranked = np.sort(share, axis=1)
    clear = ranked[:, -1] > OWN_CHANNEL_RATIO * ranked[:, -2]
    if not clear.any() and len(voices) == power.shape[1] and together.all():
        return list(range(len(voices)))  # Levels cannot tell, so the aligners' convention does.
    return [int(row.argmax()) if own else None for row, own in zip(share, clear, strict=True)]
