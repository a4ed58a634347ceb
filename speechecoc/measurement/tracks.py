"""Each token's tracks, under the ceiling that suits both the token and its speaker."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base.groups import group_means, members
from ..features.of_segments import extract_segments
from ..features.pooled import Pooled, SegmentFeatures
from ..host.protocols import FormantTracker
from ..host.records import Segment, Skipped
from ..host.tracking import default_tracker
from .tracker_rows import FORMANT_VALUES, PROSODY_VALUES, TrackerRows

RATE = 16_000
WIDE_RATE = 22_050
"""For a ceiling that ``RATE`` cannot hold."""
USABLE_BAND = 0.475
"""The share of the rate up to which resampling keeps the spectrum."""
CORE = (20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0)
"""The percentages on which a token is judged. They come first in every track."""
VALUES = (*FORMANT_VALUES, *PROSODY_VALUES)
SPEAKER_WEIGHT = 0.5
"""How much a ceiling's mean cost over the speaker's tokens counts beside the token's own."""
TEMPERATURE = 2.0
"""The difference in cost that makes a ceiling e times less likely."""
LOG_OFFSET_HZ = 100
"""Added before a logarithm, so that a low F1's usual error, or a 0, does not count as huge."""
FARTHEST = 0.3
"""In log frequency. Beyond it, another ceiling has simply found another formant."""
BATCH_BYTES = 2**28


@dataclass
class Tracks:
    percent: list[float]
    values: NDArray[np.float32]
    """``[token, percent, VALUES]``; NaN where there is no formant or no F0."""
    ceiling_hz: NDArray[np.float64]
    disagreement: NDArray[np.float32]
    """``[token, CORE, F1-F3]``: how far off the other likely ceilings put it, in log frequency."""


def track(
    tracker: FormantTracker,
    segments: Sequence[Segment],
    voices: NDArray[np.int64],
    percent: Sequence[float],
    ceiling_hz: float | None,
    jobs: int | None,
) -> tuple[Tracks, NDArray[np.intp], list[Skipped]]:
    """The tracks of the readable segments, the indices of those, and the others' causes.

    ``voices`` numbers each segment's speaker. A fixed ceiling is still compared with the usual
    ones, so that a token which it does not suit is doubted.
    """
    places = list(dict.fromkeys([*CORE, *percent]))
    ceilings = [*tracker.ceilings_hz, *([] if ceiling_hz is None else [ceiling_hz])]
    extractor = TrackerRows(
        tracker=tracker,
        fallback=default_tracker(),
        percent=tuple(places),
        ceilings_hz=tuple(ceilings),
    )
    rate = tracker.required_rate or (RATE if max(ceilings) < USABLE_BAND * RATE else WIDE_RATE)
    features = SegmentFeatures((Pooled(extractor=extractor),), rate)

    points, count = len(places), len(segments)
    values = np.empty((count, points, len(VALUES)), np.float32)
    disagreement = np.empty((count, len(CORE), 3), np.float32)
    chosen, readable = np.zeros(count, int), np.zeros(count, bool)
    skipped: list[Skipped] = []
    for batch in _batches(voices, BATCH_BYTES // (values.itemsize * extractor.width)):
        rows, kept, failed = extract_segments(features, [segments[i] for i in batch], jobs=jobs)
        skipped += failed
        if not len(kept):
            continue
        batch = batch[kept]
        candidates, cost, prosody = extractor.parts(rows)
        cost = cost + SPEAKER_WEIGHT * group_means(cost, voices[batch])[voices[batch]]
        best = cost.argmin(axis=1) if ceiling_hz is None else np.full(len(batch), len(ceilings) - 1)
        formants = candidates[np.arange(len(batch)), :, best]
        values[batch] = np.dstack([formants, prosody])
        disagreement[batch] = _disagreement(candidates, formants, cost)
        chosen[batch], readable[batch] = best, True

    frequencies = values[:, :, : VALUES.index("voicing")]
    frequencies[frequencies == 0] = np.nan
    kept = np.flatnonzero(readable)
    tracks = Tracks(
        places, values[kept], np.array(ceilings, float)[chosen[kept]], disagreement[kept]
    )
    return tracks, kept, skipped


def _batches(voices: NDArray[np.int64], size: int) -> Iterator[NDArray[np.intp]]:
    """Whole speakers, up to ``size`` tokens at a time. A speaker with more is split evenly."""
    waiting: list[NDArray[np.intp]] = []
    filled = 0
    for own in members(voices):
        for part in np.array_split(own, math.ceil(len(own) / size)):
            if filled + len(part) > size:
                yield np.concatenate(waiting)
                waiting, filled = [], 0
            waiting.append(part)
            filled += len(part)
    yield np.concatenate(waiting)


def _disagreement(
    candidates: NDArray[np.floating], formants: NDArray[np.floating], cost: NDArray[np.floating]
) -> NDArray[np.floating]:
    belief = np.exp((cost.min(axis=1, keepdims=True) - cost) / TEMPERATURE)
    belief /= belief.sum(axis=1, keepdims=True)
    others, own = candidates[:, : len(CORE), :, :3], formants[:, : len(CORE), None, :3]
    distance = np.minimum(
        np.abs(np.log((others + LOG_OFFSET_HZ) / (own + LOG_OFFSET_HZ))), FARTHEST
    )
    return np.einsum("npcf,nc->npf", distance, belief)
