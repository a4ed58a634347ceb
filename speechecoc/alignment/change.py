"""How fast the spectrum changes, which is evidence of a boundary whatever the phones are."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..features.frames import FrameFeatures
from ..features.grid import FrameGrid
from ..features.of_frames import Frames, frame_rows
from ..host import defaults
from ..host.protocols import FrameExtractor
from ..host.records import Skipped, Utterance

LOUD_QUANTILE = 0.95
# Changes further than this below the loud bands are echo and noise dying away.
RANGE_DB = 30
REACH_FRAMES = 2


def utterance_frames(
    features: FrameFeatures, spans: Sequence[Utterance], skipped: list[Skipped], jobs: int | None
) -> dict[int, Floats]:
    """By the index of each utterance that can be read."""
    parts, causes = defaultdict(list), {}
    for part in frame_rows(features, spans, jobs=jobs):
        if isinstance(part, Frames):
            parts[part.utterance].append(part.values)
        else:
            causes[part[0]] = part[1].cause
    skipped += [Skipped.of(spans[index], cause) for index, cause in causes.items()]
    return {i: np.concatenate(parts.pop(i)) for i in list(parts) if i not in causes}


def spectrum_features(grid: FrameGrid) -> FrameFeatures:
    return FrameFeatures((FrameExtractor.coerce(defaults.BOUNDARY_SPECTRUM),), (), (0,), grid)


def spectral_change(decibels: Floats) -> Floats:
    """``[frames + 1]``: the log of the distance between the spectra before and from each frame."""
    floored = np.maximum(decibels, np.quantile(decibels, LOUD_QUANTILE) - RANGE_DB)
    padded = np.pad(floored, ((REACH_FRAMES, REACH_FRAMES), (0, 0)), "edge")
    means = np.lib.stride_tricks.sliding_window_view(padded, REACH_FRAMES, axis=0).mean(axis=2)
    step = means[REACH_FRAMES:] - means[:-REACH_FRAMES]
    return np.log1p(np.sqrt(np.mean(step**2, axis=1, dtype=np.float64)))
