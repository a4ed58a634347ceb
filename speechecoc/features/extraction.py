"""Features of a whole corpus: in parallel, in bounded memory, and through the cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.threads import single_threaded_blas
from ..host.parallel import map_tasks, repays_processes
from ..host.records import Recording
from . import cache
from .batches import Failure
from .pieces import in_tasks

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it maps fresh
# pages for the temporary arrays of every block of rows, which takes a quarter of extraction's time.
LARGE_BLOCK_BYTES = 30 * 2**20


class Request(NamedTuple):
    """Work on one recording, which is also one entry of the cache."""

    recording: Recording
    spans: Ints
    """A row for each segment or chunk, which begins with its start and end in samples."""


Outcome: TypeAlias = tuple[Floats, ...] | Failure
Compute: TypeAlias = Callable[[Sequence[Request]], list[Outcome]]


def extract(
    compute: Compute,
    requests: Sequence[Request],
    store: cache.Cache | None,
    rate: int,
    jobs: int | None,
) -> Iterator[Outcome]:
    """The outcome of each request, in order."""
    seconds = [float(np.diff(spans[:, :2]).sum()) / rate for _, spans in requests]
    tasks = in_tasks(requests, seconds)
    heavy = repays_processes(sum(seconds), sum(len(spans) for _, spans in requests))
    if store is not None:
        # A corpus that is larger than the cache would only push its own entries out.
        store = replace(store, most_bytes_per_second=cache.limit_gb() * 1e9 / max(sum(seconds), 1))
    work = _Cached(compute, store, rate)
    added = 0
    for outcomes, stored in map_tasks(work, tasks, jobs, "Features", processes=heavy):
        added += stored
        yield from outcomes
    if store is not None:
        cache.account(added)


@dataclass(frozen=True)
class _Cached:
    compute: Compute
    store: cache.Cache | None
    rate: int

    @single_threaded_blas()
    def __call__(self, requests: Sequence[Request]) -> tuple[list[Outcome], int]:
        """Also returns how many bytes were added to the cache."""
        np.empty(LARGE_BLOCK_BYTES, np.uint8)
        if self.store is None:
            return self.compute(requests), 0
        entries = [self.store.entry(*request) for request in requests]
        found = [cache.load(entry) for entry in entries]
        missing = [index for index, arrays in enumerate(found) if arrays is None]
        computed = dict(zip(missing, self.compute([requests[i] for i in missing]), strict=True))
        added = 0
        for index, outcome in computed.items():
            if not isinstance(outcome, Failure):
                seconds = float(np.diff(requests[index].spans[:, :2]).sum()) / self.rate
                added += self.store.keep(entries[index], outcome, seconds)
        return [arrays or computed[index] for index, arrays in enumerate(found)], added
