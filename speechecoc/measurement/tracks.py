"""Each token's tracks, under the ceiling that suits both the token and its speaker."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.groups import group_means, members
from ..features.extraction import extract_segments
from ..features.pooled import Pooled, SideBySide
from ..host.records import Segment, Skipped
from ..host.registry import make

RATE = 16_000
WIDE_RATE = 22_050
"""For a fixed ceiling that ``RATE`` cannot hold."""
CORE = (20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0)
"""The percentages on which a token is judged. They come first in every track."""
VALUES = ("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "F0", "voicing", "intensity")
SPEAKER_WEIGHT = 0.5
"""How much a ceiling's mean cost over the speaker's tokens counts beside the token's own."""
TEMPERATURE = 2.0
BATCH_BYTES = 2**28


@dataclass
class Tracks:
    percent: list[float]
    values: NDArray[Any]
    """``[token, percent, VALUES]``; NaN where there is no formant or no F0."""
    ceiling_hz: NDArray[Any]
    disagreement: NDArray[Any]
    """``[token, CORE, F1-F3]``: how far off the other likely ceilings put it, in log frequency."""


def track(
    segments: Sequence[Segment],
    voices: NDArray[Any],
    percent: Sequence[float],
    ceiling_hz: float | None,
    jobs: int | None,
) -> tuple[Tracks, NDArray[Any], list[Skipped]]:
    """The tracks of the readable segments, the indices of those, and the others' causes.

    ``voices`` numbers each segment's speaker. A fixed ceiling is still compared with the usual
    ones, so that a token which it does not suit is doubted.
    """
    places = list(dict.fromkeys([*CORE, *percent]))
    ceilings = list(make("extractor", "formant_candidates").get_params()["ceilings_hz"])
    ceilings += [] if ceiling_hz is None else [ceiling_hz]
    parts = [
        make("extractor", "formant_candidates", percent=places, ceilings_hz=ceilings),
        make("extractor", "pitch", percent=places),
        make("extractor", "intensity", percent=places),
    ]
    extractor = SideBySide(extractors=tuple(Pooled(extractor=part) for part in parts))
    rate = RATE if max(ceilings) < 0.475 * RATE else WIDE_RATE

    points, count = len(places), len(segments)
    values = np.empty((count, points, len(VALUES)), np.float32)
    disagreement = np.empty((count, len(CORE), 3), np.float32)
    chosen, readable = np.zeros(count, int), np.zeros(count, bool)
    skipped: list[Skipped] = []
    ends = points * (9 * len(ceilings) + np.array([0, 2]))
    for batch in _batches(voices, BATCH_BYTES // (4 * int(ends[-1]))):
        rows, kept, failed = extract_segments(
            extractor, [segments[i] for i in batch], rate, jobs=jobs
        )
        skipped += failed
        if not len(kept):
            continue
        batch = batch[kept]
        candidates, pitch, intensity = np.split(rows, ends, axis=1)
        candidates = candidates.reshape(len(batch), points, len(ceilings), 9)
        cost = candidates[:, 0, :, 8]
        cost = cost + SPEAKER_WEIGHT * group_means(cost, voices[batch])[voices[batch]]
        best = cost.argmin(axis=1) if ceiling_hz is None else np.full(len(batch), len(ceilings) - 1)
        formants = candidates[np.arange(len(batch)), :, best, :8]
        values[batch] = np.dstack([formants, pitch.reshape(-1, points, 2), intensity])
        disagreement[batch] = _disagreement(candidates, formants, cost)
        chosen[batch], readable[batch] = best, True

    frequencies = values[:, :, : VALUES.index("voicing")]
    frequencies[frequencies == 0] = np.nan
    kept = np.flatnonzero(readable)
    tracks = Tracks(places, values[kept], np.array(ceilings)[chosen[kept]], disagreement[kept])
    return tracks, kept, skipped


def _batches(voices: NDArray[Any], size: int) -> Iterator[NDArray[Any]]:
    """Whole speakers, up to ``size`` tokens at a time. A speaker with more is split evenly."""
    waiting: list[NDArray[Any]] = []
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
    candidates: NDArray[Any], formants: NDArray[Any], cost: NDArray[Any]
) -> NDArray[Any]:
    belief = np.exp((cost.min(axis=1, keepdims=True) - cost) / TEMPERATURE)
    belief /= belief.sum(axis=1, keepdims=True)
    others, own = candidates[:, : len(CORE), :, :3], formants[:, : len(CORE), None, :3]
    distance = np.minimum(np.abs(np.log((others + 100) / (own + 100))), 0.3)
    return np.einsum("npcf,nc->npf", distance, belief)
