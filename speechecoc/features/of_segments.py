"""A row of features for each segment of a corpus."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..base.arrays import Floats, Ints
from ..host.records import Segment, Skipped
from ..xp import NUMPY
from .augmenting import Copy
from .batches import Batch, Failure, excerpts, map_segments
from .cache import Cache
from .extraction import Outcome, Request, extract
from .pieces import by_stretch, sample_bounds
from .pooled import SegmentFeatures

# An augmenter hears this much around the segments, so that a filter or an echo has settled.
AUGMENTED_MARGIN_SECONDS = 1


def segment_rows(
    features: SegmentFeatures,
    segments: Sequence[Segment],
    skipped: list[Skipped],
    *,
    jobs: int | None = None,
    copy: Copy | None = None,
) -> Iterator[tuple[Ints, Floats]]:
    """The indices and rows of the usable segments, a stretch at a time."""
    groups, bounds = by_stretch(segments), sample_bounds(segments, features.rate)
    requests = [Request(recording, bounds[indices]) for recording, indices in groups]
    store = Cache.of(features.extractors, features.rate, copy)
    outcomes = extract(partial(_compute, features, copy), requests, store, features.rate, jobs)
    for (_, indices), outcome in zip(groups, outcomes, strict=True):
        if isinstance(outcome, Failure):
            skipped += [Skipped.of(segments[index], outcome.cause) for index in indices]
        else:
            yield np.array(indices), outcome[0]


def extract_segments(
    features: SegmentFeatures,
    segments: Sequence[Segment],
    *,
    jobs: int | None = None,
    copy: Copy | None = None,
) -> tuple[Floats, Ints, list[Skipped]]:
    """All rows in one array, the indices of their segments, and the other segments' causes."""
    skipped: list[Skipped] = []
    found = list(segment_rows(features, segments, skipped, jobs=jobs, copy=copy))
    if not found:
        return np.empty((0, 0), np.float32), np.empty(0, np.int64), skipped
    indices, rows = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(indices)
    return rows[order], indices[order], skipped


def _compute(
    features: SegmentFeatures, copy: Copy | None, requests: Sequence[Request]
) -> list[Outcome]:
    function, rate, surroundings = (
        partial(features.rows, NUMPY),
        features.rate,
        features.surroundings,
    )
    if copy is None:
        results = map_segments(function, requests, rate, surroundings)
    else:
        batch = Batch(function, surroundings)
        wider = surroundings._replace(margin=surroundings.margin + AUGMENTED_MARGIN_SECONDS * rate)
        for recording, bounds in requests:
            changed = (
                copy.of_excerpt(part, rate) for part in excerpts(recording, rate, bounds, wider)
            )
            batch.add_excerpts(recording, len(bounds), changed)
        results = batch.results()
    return [rows if isinstance(rows, Failure) else (rows,) for rows in results]
