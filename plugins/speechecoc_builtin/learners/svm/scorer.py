"""Prediction, which stores and touches each support vector once, however many columns use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .kernels import Kernel
from .rows import Rows
from .solver import Solution

# Kernel values for a block of rows and this many support vectors stay in the processor's cache.
GROUP_VECTORS = 512
# One more group costs about as much as this many more coefficients.
GROUP_COST = 8_000


@dataclass(frozen=True)
class LinearScorer:
    """With the linear kernel, a column's support vectors add up to one."""

    kernel: Kernel
    weights: NDArray[Any]
    biases: NDArray[Any]

    @classmethod
    def of(cls, kernel: Kernel, rows: Rows, solutions: Sequence[Solution]) -> Self:
        weights = [each.beta @ kernel.left(se.NUMPY, rows[each.support]) for each in solutions]
        return cls(kernel, np.stack(weights, axis=1), np.array([each.bias for each in solutions]))

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        sums = xp.matmul(self.kernel.left(xp, xp.astype(x, xp.float64)), self.weights)
        return xp.astype(sums + xp.constant(self.biases, like=sums), x.dtype)


@dataclass(frozen=True)
class KernelScorer:
    """Support vectors in groups, each with coefficients for just the columns that use it."""

    kernel: Kernel
    vectors: list[NDArray[Any]]
    """For each group, ``kernel.right`` of its support vectors."""
    coefficients: list[NDArray[Any]]
    """For each group, ``[vectors, its columns]``."""
    terms: NDArray[Any]
    """``[terms, columns]``: which of all groups' sums, side by side, add up to each column."""
    biases: NDArray[Any]
    precision: Literal["float64", "float32", "input"] = "float64"

    @classmethod
    def of(cls, kernel: Kernel, rows: Rows, solutions: Sequence[Solution]) -> Self:
        """In float64."""
        uses = np.concatenate([each.support for each in solutions])
        order = np.argsort(uses, kind="stable")
        beta = np.concatenate([each.beta for each in solutions])[order]
        lengths = [len(each.support) for each in solutions]
        columns = np.repeat(np.arange(len(solutions)), lengths)[order]
        support, vector = np.unique(uses[order], return_inverse=True)
        vectors, coefficients, served = [], [], []
        for start, stop in _groups(rows.y[support], vector, columns):
            entries = slice(*np.searchsorted(vector, [start, stop]))
            used, place = np.unique(columns[entries], return_inverse=True)
            block = np.zeros((stop - start, len(used)))
            block[vector[entries] - start, place] = beta[entries]
            vectors.append(kernel.right(kernel.left(se.NUMPY, rows[support[start:stop]])))
            coefficients.append(block)
            served.append(used)
        terms = _terms(np.concatenate(served), len(solutions))
        if terms.min() < 0:
            coefficients[-1] = np.pad(coefficients[-1], ((0, 0), (0, 1)))
        return cls(kernel, vectors, coefficients, terms, np.array([s.bias for s in solutions]))

    def narrowed(self, probe: NDArray[Any], error: float, always: bool) -> Self:
        """Use float32, ``always`` or for float32 input, if ``probe`` scores within ``error``."""
        with np.errstate(all="ignore"):
            single = replace(
                self,
                vectors=[each.astype(np.float32) for each in self.vectors],
                coefficients=[each.astype(np.float32) for each in self.coefficients],
                precision="float32",
            )
            rough = single.scores(se.NUMPY, probe)
        exact = self.scores(se.NUMPY, probe)
        if not (np.abs(rough - exact) <= error * (1 + np.abs(exact))).all():
            return self
        return single if always else replace(self, precision="input")

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        left = self.kernel.left(xp, xp.astype(x, xp.float64) if self.precision == "float64" else x)
        if self.precision == "float32":
            # Only now, so that a large offset in float64 input costs no digits.
            left = xp.astype(left, xp.float32)
        sums = [
            xp.matmul(self.kernel.link(xp, xp.matmul(left, vectors.T)), coefficients)
            for vectors, coefficients in zip(self.vectors, self.coefficients, strict=True)
        ]
        total = sums[0]
        if len(sums) > 1 or self.terms.min() < 0:
            total = xp.sum(xp.gather(xp.concat(sums, axis=1), self.terms, axis=1), axis=1)
        return xp.astype(total + xp.constant(self.biases, like=total), x.dtype)


def _groups(
    classes: NDArray[Any], vector: NDArray[Any], columns: NDArray[Any]
) -> list[tuple[int, int]]:
    """Ranges of support vectors. A class joins the one before unless that adds many zeros."""
    edges = [0, *(np.flatnonzero(np.diff(classes)) + 1).tolist(), len(classes)]
    entries = np.searchsorted(vector, edges)
    starts: list[int] = [0]
    used: set[int] = set()
    for k, (start, stop) in enumerate(pairwise(edges)):
        own = set(np.flatnonzero(np.bincount(columns[entries[k] : entries[k + 1]])).tolist())
        zeros = (start - starts[-1]) * len(own - used) + (stop - start) * len(used - own)
        if zeros > GROUP_COST:
            starts.append(start)
            used = set()
        used |= own
    cuts = [0]
    for start, stop in zip(starts, [*starts[1:], len(classes)], strict=True):
        pieces = max(-(-(stop - start) // GROUP_VECTORS), 1)
        cuts += [start + (stop - start) * (piece + 1) // pieces for piece in range(pieces)]
    return list(pairwise(cuts))


def _terms(served: NDArray[Any], columns: int) -> NDArray[Any]:
    """Where each column appears in ``served``, filled up with -1: the place of a sum of zero."""
    order = np.argsort(served, kind="stable")
    ranks = np.arange(len(served)) - np.searchsorted(served[order], served[order])
    terms = np.full((ranks.max(initial=0) + 1, columns), -1)
    terms[ranks, served[order]] = order
    return terms
