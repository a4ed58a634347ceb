"""Kernel values for training: those that columns share, and a cache for the rest.

Shared values are computed beforehand, in fixed tiles, and a cache serves one column. So threads
need no locks, and no value depends on which thread asked first.
"""

import threading
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

import speechecoc as se

from .kernels import Kernel
from .rows import Rows

TILE_ROWS = 256
# A column this short needs most of its kernel rows. It gets them at once, as one working set.
SHORT_COLUMN_ROWS = 512
# A matrix this small is computed whole if there are several columns.
SMALL_MATRIX_ROWS = 4_096
# A cache must hold a whole working set, whatever the budget.
LEAST_CACHED_ROWS = SHORT_COLUMN_ROWS
# The cost of finishing a kernel value, and of storing one in fresh memory, in multiply-adds.
FINISHING_COST = 50
STORING_COST = 100
# Up to this cost a column gets all its rows at once, since asking for each batch needs the GIL.
ASSEMBLY_COST = 2e8


@dataclass
class KernelRows:
    """A column's kernel matrix: ``K[i, j] = values[slots[i], places[j]]``."""

    gram: "Gram"
    parts: list[list[int]]
    """The training rows in the column, as ``[start, stop)`` ranges."""
    members: se.Ints
    """The same, one by one."""
    values: se.Floats
    slots: se.Ints
    """-1 for a row that is not in the cache."""
    places: se.Ints
    spans: se.Ints
    """``places`` as ranges."""
    clock: se.Ints
    """The row in each slot of the cache, or -1, and then the slot that was given out last."""

    def fill(self, missing: se.Ints) -> None:
        """Compute these rows, in ascending order, into their slots."""
        rows, slots = self.members[missing], self.slots[missing]
        left, done = self.gram.left[rows], 0
        for start, stop in self.parts:
            target = self.values[:, done : done + stop - start]
            done += stop - start
            others = [slice(0, len(rows))]
            if (block := self.gram.own_blocks.get(start)) is not None:
                first, last = rows.searchsorted((start, stop)).tolist()
                target[slots[first:last]] = block[rows[first:last] - start]
                others = [slice(0, first), slice(last, len(rows))]
            for other in others:
                if other.start < other.stop:
                    target[slots[other]] = self.gram.compute(left[other], slice(start, stop))


class Gram:
    """The kernel matrix of rows sorted by class, within a budget of memory."""

    def __init__(
        self,
        kernel: Kernel,
        rows: Rows,
        dtype: type[np.floating[Any]],
        code: se.CodeMatrix,
        budget_bytes: int,
    ) -> None:
        self._kernel = kernel
        self.left, self._right, self.diagonal = _factors(kernel, rows, dtype)
        sizes = np.bincount(rows.y)
        self.lengths = sizes @ (code != 0)
        """The number of rows in each column."""
        self._edges = [0, *accumulate(sizes.tolist())]
        self._indices = np.arange(len(rows))
        self._buffers = threading.local()
        self._whole: se.Floats | None = None
        self.own_blocks: dict[int, se.Floats] = {}
        """Some classes' values against themselves, by the class's first row."""
        room = budget_bytes // self.left.itemsize
        if len(rows) ** 2 <= room and _worth_sharing_all(sizes, code, self.left.shape[1]):
            self._whole = self._squares([(0, len(rows))], rows.jobs)[0]
            return
        # Columns of two classes have nothing else in common.
        in_pairs = np.count_nonzero(code[:, np.count_nonzero(code, axis=0) == 2], axis=1)
        shared, spare = [], room * 3 // 4
        for k in np.argsort(-sizes, kind="stable"):
            if in_pairs[k] > 2 and sizes[k] ** 2 <= spare:
                shared.append((self._edges[k], self._edges[k + 1]))
                spare -= int(sizes[k]) ** 2
        self.own_blocks = self._squares(shared, rows.jobs)
        longest = int(self.lengths.max())
        share = (spare + room // 4) // min(rows.jobs, code.shape[1])
        self._cache_size = min(max(share, LEAST_CACHED_ROWS * longest), longest**2)

    def compute(self, left: se.Floats, against: slice) -> se.Floats:
        return self._kernel.link(se.NUMPY, left @ self._right[against].T)

    def column(self, sides: se.Floats) -> KernelRows:
        """The matrix for one column of the code, valid until this thread asks for another."""
        parts: list[list[int]] = []
        for k in sides.nonzero()[0].tolist():
            start, stop = self._edges[k : k + 2]
            if parts and parts[-1][1] == start and not self.own_blocks.keys() & {*parts[-1]}:
                parts[-1][1] = stop
            else:
                parts.append([start, stop])
        members = np.concatenate([self._indices[start:stop] for start, stop in parts])
        if self._whole is not None:
            spans, clock = np.array(parts), members[:0]
            return KernelRows(self, parts, members, self._whole, members, members, spans, clock)
        # Fresh pages cost more than the values that fill them, so a thread keeps its buffer.
        if not hasattr(self._buffers, "cache"):
            self._buffers.cache = np.empty(self._cache_size, self.left.dtype)
        count = len(members)
        capacity = min(count, self._cache_size // count)
        values = self._buffers.cache[: capacity * count].reshape(capacity, count)
        slots = places = self._indices[:count]
        cheap = count**2 * (self.left.shape[1] + FINISHING_COST) <= ASSEMBLY_COST
        if count <= SHORT_COLUMN_ROWS or (cheap and capacity == count):
            self._assemble(parts, values)
        else:
            slots = np.full(count, -1)
        spans, clock = np.array([[0, count]]), np.full(capacity + 1, -1)
        return KernelRows(self, parts, members, values, slots, places, spans, clock)

    def _assemble(self, parts: list[list[int]], values: se.Floats) -> None:
        """All values among the rows in ``parts``."""
        earlier: list[tuple[slice, slice]] = []
        done = 0
        for start, stop in parts:
            rows, down = slice(start, stop), slice(done, done + stop - start)
            own = self.own_blocks.get(start)
            values[down, down] = self.compute(self.left[rows], rows) if own is None else own
            for others, across in earlier:
                values[down, across] = block = self.compute(self.left[rows], others)
                values[across, down] = block.T
            earlier.append((rows, down))
            done = down.stop

    def _squares(self, spans: list[tuple[int, int]], jobs: int) -> dict[int, se.Floats]:
        """Each span of rows against itself. Half is computed, and half mirrored."""
        squares = {a: np.empty((b - a, b - a), self.left.dtype) for a, b in spans}

        def fill(band: tuple[int, int, int]) -> None:
            start, stop, first = band
            left = self.left[first : min(first + TILE_ROWS, stop)]
            for other in range(start, first + 1, TILE_ROWS):
                tile = self.compute(left, slice(other, min(other + TILE_ROWS, stop)))
                down = slice(first - start, first - start + TILE_ROWS)
                across = slice(other - start, other - start + TILE_ROWS)
                squares[start][down, across] = tile
                if other != first:
                    squares[start][across, down] = tile.T

        bands = [(a, b, first) for a, b in spans for first in range(a, b, TILE_ROWS)]
        bands.sort(key=lambda band: band[0] - band[2])
        se.toolkit.map_threads(fill, bands, jobs if len(bands) > 4 else 1)
        return squares


def _factors(kernel: Kernel, rows: Rows, dtype: type[np.floating[Any]]) -> tuple[se.Floats, ...]:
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


def _worth_sharing_all(sizes: se.Ints, code: se.CodeMatrix, width: int) -> bool:
    """Whether the whole matrix costs less than the rows that the columns would each ask for."""
    count = float(sizes.sum())
    if count <= SMALL_MATRIX_ROWS and code.shape[1] > 1:
        return True
    if np.count_nonzero(code) == 2 * code.shape[1]:
        return False
    positive, negative = sizes @ (code > 0), sizes @ (code < 0)
    # On the benchmarks' data, support vectors are about 1.5 times the smaller side.
    asked = 1.5 * np.minimum(positive, negative) @ (positive + negative)
    cost = width + FINISHING_COST
    return bool(asked * cost > count**2 * (cost / 2 + STORING_COST))
