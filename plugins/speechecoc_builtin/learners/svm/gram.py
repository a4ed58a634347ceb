"""Kernel values for training: those that columns share, and a cache for the rest.

Shared values are computed beforehand, in fixed tiles, and a cache serves one column. So threads
need no locks, and no value depends on which thread asked first.
"""

import threading
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .kernels import Kernel
from .rows import Rows

TILE_ROWS = 512
# A cache must hold a whole working set, whatever the budget.
LEAST_CACHED_ROWS = 512
# Columns this short need most of their kernel rows, and fetching them would cost more.
SHORT_COLUMN_ROWS = 512
SMALL_MATRIX_ROWS = 2_000


@dataclass
class KernelRows:
    """A column's kernel matrix: ``K[i, j] = values[slots[i], places[j]]`` once ``i`` is fetched."""

    members: NDArray[Any]
    """The training rows in the column."""
    values: NDArray[Any]
    slots: NDArray[Any]
    places: NDArray[Any]
    spans: NDArray[Any]
    """``places`` as ``[start, stop)`` ranges."""

    def fetch(self, rows: NDArray[Any]) -> None:
        """Make these rows, in ascending order, available. Others may be dropped."""


class Gram:
    """The kernel matrix of rows sorted by class, within a budget of memory."""

    def __init__(
        self, kernel: Kernel, rows: Rows, dtype: Any, code: NDArray[Any], budget_bytes: int
    ) -> None:
        self.kernel, jobs = kernel, rows.jobs
        self.left, self.right, self.diagonal = _factors(kernel, rows, dtype)
        sizes = np.bincount(rows.y)
        self.lengths = sizes @ (code != 0)
        """The number of rows in each column."""
        self._edges = [0, *np.cumsum(sizes).tolist()]
        self._buffers = threading.local()
        self._whole: NDArray[Any] | None = None
        self.own_blocks: dict[int, NDArray[Any]] = {}
        """Each shared class's values against itself, by its first row."""
        room = budget_bytes // self.left.itemsize
        if len(rows) ** 2 <= room and (len(rows) <= SMALL_MATRIX_ROWS or _uses(sizes, code) > 2.5):
            self._whole = self._squares([(0, len(rows))], jobs)[0]
            return
        shared = []
        in_pairs = np.count_nonzero(code[:, np.count_nonzero(code, axis=0) == 2], axis=1)
        spare = room * 3 // 4
        for k in np.argsort(-sizes, kind="stable"):
            if in_pairs[k] > 2 and sizes[k] ** 2 <= spare:
                shared.append((self._edges[k], self._edges[k + 1]))
                spare -= int(sizes[k]) ** 2
        self.own_blocks = self._squares(shared, jobs)
        longest = int(self.lengths.max())
        share = (spare + room // 4) // min(jobs, code.shape[1])
        self._cache_size = min(max(share, LEAST_CACHED_ROWS * longest), longest**2)

    def column(self, sides: NDArray[Any]) -> KernelRows:
        """The rows for one column of the code, valid until this thread asks for another."""
        spans: list[list[int]] = []
        for k in np.flatnonzero(sides).tolist():
            start, stop = self._edges[k : k + 2]
            if (
                spans
                and spans[-1][1] == start
                and not {spans[-1][0], start} & self.own_blocks.keys()
            ):
                spans[-1][1] = stop
            else:
                spans.append([start, stop])
        members = np.concatenate([np.arange(*span) for span in spans])
        if self._whole is not None:
            return KernelRows(members, self._whole, members, members, np.array(spans))
        # Fresh pages cost more than the values that fill them, so a thread keeps its buffer.
        if not hasattr(self._buffers, "cache"):
            self._buffers.cache = np.empty(self._cache_size, self.left.dtype)
        if len(members) > SHORT_COLUMN_ROWS:
            return CachedRows(self, members, spans, self._buffers.cache)
        every = np.arange(len(members))
        values = self._buffers.cache[: len(every) ** 2].reshape(len(every), -1)
        self._assemble(spans, values)
        return KernelRows(members, values, every, every, np.array([[0, len(every)]]))

    def _assemble(self, spans: list[list[int]], values: NDArray[Any]) -> None:
        """All values among the rows in ``spans``."""
        parts = [slice(*ends) for ends in pairwise(np.cumsum([0, *(b - a for a, b in spans)]))]
        for k, (span, down) in enumerate(zip(spans, parts, strict=True)):
            rows, own = slice(*span), self.own_blocks.get(span[0])
            values[down, down] = self.compute(rows, rows) if own is None else own
            for other, across in zip(spans[:k], parts, strict=False):
                values[down, across] = block = self.compute(rows, slice(*other))
                values[across, down] = block.T

    def compute(self, rows: slice | NDArray[Any], against: slice) -> NDArray[Any]:
        return self.kernel.link(se.NUMPY, self.left[rows] @ self.right[against].T)

    def _squares(self, spans: list[tuple[int, int]], jobs: int) -> dict[int, NDArray[Any]]:
        """Each span of rows against itself. Half is computed, and half mirrored."""
        squares = {a: np.empty((b - a, b - a), self.left.dtype) for a, b in spans}

        def fill(band: tuple[int, int, int]) -> None:
            start, stop, first = band
            rows = slice(first, min(first + TILE_ROWS, stop))
            for other in range(start, first + 1, TILE_ROWS):
                tile = self.compute(rows, slice(other, min(other + TILE_ROWS, stop)))
                down = slice(first - start, first - start + TILE_ROWS)
                across = slice(other - start, other - start + TILE_ROWS)
                squares[start][down, across] = tile
                if other != first:
                    squares[start][across, down] = tile.T

        bands = [(a, b, first) for a, b in spans for first in range(a, b, TILE_ROWS)]
        se.map_threads(fill, sorted(bands, key=lambda band: band[0] - band[2]), jobs)
        return squares


def _factors(kernel: Kernel, rows: Rows, dtype: Any) -> tuple[NDArray[Any], ...]:
    """The kernel's left and right factors of all rows, and its diagonal."""
    with np.errstate(all="ignore"):
        left, right = np.empty((2, len(rows), kernel.left(se.NUMPY, rows[:1]).shape[1]), dtype)
    diagonal = np.empty(len(rows))

    @np.errstate(all="ignore")
    def fill(block: slice) -> None:
        left[block] = kernel.left(se.NUMPY, rows[block])
        right[block], diagonal[block] = kernel.right(left[block]), kernel.diagonal(left[block])
        if not np.isfinite(diagonal[block].sum() + right[block, -1].sum()):
            raise se.InputError("the SVM's kernel overflows: scale the features, or lower gamma")

    rows.map(fill)
    return left, right, diagonal


def _uses(sizes: NDArray[Any], code: NDArray[Any]) -> float:
    """In how many columns, on average, two rows of different classes meet."""
    present, squares = code != 0, sizes.astype(float) ** 2
    lengths = sizes.astype(float) @ present
    return (lengths @ lengths - (squares @ present).sum()) / (sizes.sum() ** 2 - squares.sum())


class CachedRows(KernelRows):
    """Computes rows when they are first needed, and drops those unused for longest."""

    def __init__(
        self, gram: Gram, members: NDArray[Any], spans: list[list[int]], buffer: NDArray[Any]
    ) -> None:
        count = len(members)
        capacity = min(count, len(buffer) // count)
        values = buffer[: capacity * count].reshape(capacity, count)
        super().__init__(
            members, values, np.full(count, -1), np.arange(count), np.array([[0, count]])
        )
        self._gram, self._parts = gram, spans
        self._owners, self._last_used = np.empty(capacity, int), np.zeros(capacity, int)
        self._filled = self._round = 0

    def fetch(self, rows: NDArray[Any]) -> None:
        slots = self.slots[rows]
        missing = rows[slots < 0]
        self._round += 1
        self._last_used[slots[slots >= 0]] = self._round
        if not len(missing):
            return
        if self._filled + len(missing) <= len(self.values):
            taken = np.arange(self._filled, self._filled + len(missing))
        else:
            taken = np.argsort(self._last_used, kind="stable")[: len(missing)]
            self.slots[self._owners[taken[taken < self._filled]]] = -1
        self._filled = min(self._filled + len(missing), len(self.values))
        self.slots[missing], self._owners[taken], self._last_used[taken] = (
            taken,
            missing,
            self._round,
        )
        self._fill(self.members[missing], taken)

    def _fill(self, rows: NDArray[Any], slots: NDArray[Any]) -> None:
        done = 0
        for start, stop in self._parts:
            target = self.values[:, done : done + stop - start]
            done += stop - start
            others: Any = slice(None)
            if (block := self._gram.own_blocks.get(start)) is not None:
                own = (start <= rows) & (rows < stop)
                target[slots[own]] = block[rows[own] - start]
                others = ~own
            target[slots[others]] = self._gram.compute(rows[others], slice(start, stop))
