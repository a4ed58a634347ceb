"""Finds alignments that stop long before the speech does, as those on a wrong time scale do."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..base.errors import InputError
from ..corpus.audio import audio_info, channel_power
from ..host.records import Interval, Recording, Skipped

# A few chosen tokens may end anywhere. An alignment is at least this many labels; and of the time
# up to their end, they fill most and leave little before the first.
FEWEST_LABELS = 3
FILLED_SHARE = 0.6
LEADING_SHARE = 0.2
# Half is what twice the sampling rate leaves, and a third what a chain model's frames do.
EARLY_SHARE = 0.6
SHORTEST_REST_SECONDS = 0.3
# What follows is speech if it is within 6 dB of what is labelled.
SPEECH_POWER_SHARE = 0.25
PROBES = 16


def unlabelled_end(
    recording: Recording, labels: Sequence[Interval], start: float = 0.0, end: float | None = None
) -> list[Skipped]:
    """The rest of a recording or utterance, if speech goes on long after its alignment."""
    if len(labels) < FEWEST_LABELS:
        return []
    first, last = min(label.start for label in labels), max(label.end for label in labels)
    filled = sum(label.end - label.start for label in labels)
    if filled < FILLED_SHARE * (last - start) or first - start > LEADING_SHARE * (last - start):
        return []
    try:
        seconds = audio_info(recording.path).seconds
        end = seconds if end is None else min(end, seconds)
        if not start < last < min(start + EARLY_SHARE * (end - start), end - SHORTEST_REST_SECONDS):
            return []
        labelled, rest = _power(recording, start, last), _power(recording, last, end)
    except InputError:
        return []  # Checking the segments reports audio that cannot be read.
    if rest <= SPEECH_POWER_SHARE * labelled:
        return []
    cause = (
        f"the labels end at {last:.2f} s, but the speech goes on to {end:.2f} s; if their times "
        "are on another scale (a wrong frame shift or rate), write them again"
    )
    return [Skipped(recording.name, cause, last, end)]


def _power(recording: Recording, start: float, end: float) -> float:
    edges = np.linspace(start, end, PROBES + 1).tolist()
    power = channel_power(recording.path, [(a, min(b, a + 1)) for a, b in pairwise(edges)])
    own = [level for channel, level in enumerate(power) if recording.channel in (None, channel)]
    return float(sum(own))
