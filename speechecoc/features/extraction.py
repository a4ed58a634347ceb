"""Features of a whole corpus: in parallel, in bounded memory, and through the cache."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.threads import single_threaded_blas
from ..corpus.checking import cause_of
from ..host.parallel import map_tasks, repays_processes
from ..host.protocols import SegmentExtractor
from ..host.records import Recording, Segment, Skipped
from ..xp import NUMPY
from . import cache
from .batches import map_segments
from .frames import FrameFeatures
from .pieces import by_recording, by_stretch, cut, in_tasks, sample_bounds

Request = tuple[Recording, NDArray[Any]]
Outcome = NDArray[Any] | str
"""Features, or why there are none."""

BLOCK_FRAMES = 512


def margin_samples(extractor: SegmentExtractor, rate: int) -> int:
    return math.ceil(extractor.context_seconds * rate) + 1


def extract_segments(
    extractor: SegmentExtractor,
    segments: Sequence[Segment],
    rate: int,
    *,
    jobs: int | None = None,
    speed: float = 1.0,
) -> tuple[NDArray[Any], NDArray[Any], list[Skipped]]:
    """A row of features for each usable segment, the indices of those, and the others' causes.

    The segments' ends must be known. ``speed`` plays the audio faster, raising every frequency.
    """
    groups = by_stretch(segments)
    read_rate = round(rate / speed)
    bounds = sample_bounds(segments, read_rate)
    requests = [(recording, bounds[indices]) for recording, indices in groups]
    compute = partial(
        map_segments,
        partial(extractor.segments, NUMPY, rate=rate),
        rate=read_rate,
        margin=margin_samples(extractor, rate),
    )
    outcomes = _extract(compute, requests, cache.Cache.of(extractor, rate, read_rate), rate, jobs)
    values, usable, skipped = np.empty((0, 0), np.float32), np.zeros(len(segments), bool), []
    for (_, indices), outcome in zip(groups, outcomes, strict=True):
        if isinstance(outcome, str):
            skipped += [Skipped.of(segments[index], outcome) for index in indices]
            continue
        if not len(values):
            values = np.empty((len(segments), *outcome.shape[1:]), outcome.dtype)
        values[indices], usable[indices] = outcome, True
    kept = np.flatnonzero(usable)
    return values if usable.all() else values[kept], kept, skipped


def extract_frames(
    features: FrameFeatures, utterances: Sequence[Segment], *, jobs: int | None, speed: float = 1.0
) -> Iterator[tuple[int, Outcome]]:
    """Each utterance's index and its frames ``[n, d]``, recording by recording."""
    groups = by_recording(utterances)
    read_rate = round(features.rate / speed)
    bounds = sample_bounds(utterances, read_rate)
    requests = [(recording, bounds[indices]) for recording, indices in groups.items()]
    settings = (features.rate, read_rate, features.size, features.hop)
    store = cache.Cache.of([features.extractors, features.transforms], *settings)
    outcomes = _extract(partial(_frames, features, read_rate), requests, store, features.rate, jobs)
    for indices, outcome in zip(groups.values(), outcomes, strict=True):
        if isinstance(outcome, str):
            yield from ((index, outcome) for index in indices)
        else:
            counts = features.count(NUMPY, np.diff(bounds[indices])[:, 0])
            yield from zip(indices, np.split(outcome, np.cumsum(counts)[:-1]), strict=True)


def _frames(features: FrameFeatures, read_rate: int, requests: Sequence[Request]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    margin, hop = features.margin, features.hop
    for recording, bounds in requests:
        counts = np.maximum(features.count(NUMPY, np.diff(bounds)[:, 0]), 1)
        blocks = np.array(
            [
                (utterance, start + first * hop, min(count - first, BLOCK_FRAMES))
                for utterance, (start, count) in enumerate(zip(bounds[:, 0], counts, strict=True))
                for first in range(0, count, BLOCK_FRAMES)
            ]
        )
        starts = blocks[:, 1]
        spans = np.stack(
            [starts - margin, starts + (blocks[:, 2] - 1) * hop + features.size + margin], 1
        )
        parts: list[list[NDArray[Any]]] = [[] for _ in bounds]
        try:
            for index, piece in cut(recording, read_rate, spans):
                utterance, _, count = blocks[index]
                parts[utterance].append(features.block(NUMPY, piece, margin, count))
        except InputError as error:
            outcomes.append(cause_of(error, recording))
            continue
        if not all(np.isfinite(block).all() for part in parts for block in part):
            outcomes.append("its features are not finite")
            continue
        whole = [features.transformed(NUMPY, np.concatenate(part)) for part in parts]
        outcomes.append(
            np.concatenate([x[: len(x) * (b > a)] for x, (a, b) in zip(whole, bounds, strict=True)])
        )
    return outcomes


def _extract(
    compute: Callable[[Sequence[Request]], list[Outcome]],
    requests: Sequence[Request],
    store: cache.Cache | None,
    rate: int,
    jobs: int | None,
) -> Iterator[Outcome]:
    seconds = [float(np.diff(bounds).sum()) / rate for _, bounds in requests]
    tasks = in_tasks(requests, seconds)
    heavy = repays_processes(sum(seconds), sum(len(bounds) for _, bounds in requests))
    added = 0
    for outcomes in map_tasks(_Cached(compute, store), tasks, jobs, "Features", processes=heavy):
        added += sum(cache.HEADER_BYTES + getattr(outcome, "nbytes", 0) for outcome in outcomes)
        yield from outcomes
    if store is not None:
        cache.account(added)


@dataclass(frozen=True)
class _Cached:
    compute: Callable[[Sequence[Request]], list[Outcome]]
    store: cache.Cache | None

    @single_threaded_blas()
    def __call__(self, requests: Sequence[Request]) -> list[Outcome]:
        if self.store is None:
            return self.compute(requests)
        entries = [self.store.entry(*request) for request in requests]
        outcomes: list[Any] = [cache.load(entry) for entry in entries]
        missing = [index for index, outcome in enumerate(outcomes) if outcome is None]
        for index, outcome in zip(
            missing, self.compute([requests[i] for i in missing]), strict=True
        ):
            outcomes[index] = outcome
            if not isinstance(outcome, str):
                cache.store(entries[index], outcome)
        return outcomes
