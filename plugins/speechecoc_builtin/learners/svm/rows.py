"""The training rows as the solver wants them: sorted by class, with repeats merged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

import speechecoc as se

Result = TypeVar("Result")

# A block of this many values stays in the processor's cache through several operations.
BLOCK_VALUES = 2**16
THREADED_BLOCKS = 16


@dataclass(frozen=True)
class Rows:
    """Within a class they are sorted by content.

    So the order of the examples does not matter, and a weight of two is exactly a repeated row.
    """

    source: se.Floats
    """The examples' features, which are not copied."""
    order: se.Ints
    """For each row, its index in ``source``."""
    y: se.Ints
    weights: se.Floats
    jobs: int

    @classmethod
    def of(cls, examples: se.Examples, jobs: int) -> Self:
        x = np.ascontiguousarray(examples.x, np.result_type(examples.x, np.float32))
        order = np.argsort(x.view(f"S{x.shape[1] * x.itemsize}")[:, 0], kind="stable")
        order = order[np.argsort(examples.y[order], kind="stable")]
        y = examples.y[order].astype(np.int64)
        weights = np.ones(len(y)) if examples.weights is None else examples.weights[order]
        every = cls(x, order, y, weights.astype(np.float64), jobs)

        def changes(block: slice) -> se.Bools:
            run = x[order[block.start : block.stop + 1]]
            return (run[1:] != run[:-1]).any(axis=1)

        differs = np.concatenate(every.map(changes)) | (y[1:] != y[:-1])
        firsts = np.flatnonzero(np.append(True, differs))
        return cls(x, order[firsts], y[firsts], np.add.reduceat(every.weights, firsts), jobs)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | se.Ints) -> se.Floats:
        """Their features, in float64."""
        return self.source[self.order[rows]].astype(np.float64, copy=False)

    def sample(self, count: int) -> se.Floats:
        """The features of about ``count`` evenly spaced rows."""
        return self[:: max(len(self) // count, 1)]

    def map(self, function: Callable[[slice], Result]) -> list[Result]:
        """``function`` of each block of rows."""
        step = BLOCK_VALUES // self.source.shape[1] + 1
        blocks = [slice(first, first + step) for first in range(0, len(self), step)]
        return se.toolkit.map_threads(
            function, blocks, self.jobs if len(blocks) > THREADED_BLOCKS else 1
        )

    def mean(self, function: Callable[[se.Floats], se.Floats]) -> se.Floats:
        """The weighted mean over rows of ``function`` of the features."""
        shares = self.weights / self.weights.sum()
        return np.sum(self.map(lambda block: shares[block] @ function(self[block])), axis=0)
