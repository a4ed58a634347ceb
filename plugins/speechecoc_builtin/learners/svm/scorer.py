"""Prediction, which stores and touches each support vector once, however many columns use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise, starmap
from operator import add
from typing import Literal, Self

import numpy as np

import speechecoc as se

from .kernels import Kernel
from .rows import Rows
from .solver import Solution

# Kernel values for a block of rows and this many support vectors stay in the processor's cache.
PIECE_VECTORS = 512
# One more group costs about as much as this many more coefficients.
GROUP_COST = 8_000


@dataclass(frozen=True)
class LinearScorer:
    """With the linear kernel, a column's support vectors add up to one."""

    kernel: Kernel
    weights: se.Floats
    biases: se.Floats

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
    groups: list[list[tuple[se.Floats, se.Floats]]]
    """Each in pieces: ``kernel.right`` of some support vectors, and ``[vectors, its columns]``."""
    terms: se.Ints
    """``[terms, columns]``: which of all groups' sums, side by side, add up to each column."""
    biases: se.Floats
    precision: Literal["float64", "float32", "input"] = "float64"
    """Of the kernel values."""
    wide_sums: bool = False
    """Whether they are summed in float64 all the same: large sums of the two sides may cancel."""

    @classmethod
    def of(cls, kernel: Kernel, rows: Rows, solutions: Sequence[Solution]) -> Self:
        """In float64."""
        uses = np.concatenate([each.support for each in solutions])
        order = np.argsort(uses, kind="stable")
        beta = np.concatenate([each.beta for each in solutions])[order]
        lengths = [len(each.support) for each in solutions]
        columns = np.repeat(np.arange(len(solutions)), lengths)[order]
        support, vector = np.unique(uses[order], return_inverse=True)
        blocks, served = [], []
        edges = _group_edges(rows.y[support], vector, columns)
        for start, stop in pairwise(edges):
            entries = slice(*np.searchsorted(vector, [start, stop]))
            used, place = np.unique(columns[entries], return_inverse=True)
            blocks.append(np.zeros((stop - start, len(used))))
            blocks[-1][vector[entries] - start, place] = beta[entries]
            served.append(used)
        terms = _terms(np.concatenate(served), len(solutions))
        if terms.min() < 0:
            blocks[-1] = np.pad(blocks[-1], ((0, 0), (0, 1)))
        groups: list[list[tuple[se.Floats, se.Floats]]] = []
        for members, block in zip(np.split(support, edges[1:-1]), blocks, strict=True):
            count = len(block) // PIECE_VECTORS + 1
            pieces = zip(np.array_split(members, count), np.array_split(block, count), strict=True)
            groups.append([(kernel.right(kernel.left(se.NUMPY, rows[i])), c) for i, c in pieces])
        return cls(kernel, groups, terms, np.array([each.bias for each in solutions]))

    def narrowed(self, probe: se.Floats, error: float, always: bool) -> Self:
        """Use float32, ``always`` or for float32 input, if ``probe`` scores within ``error``."""
        exact = self.scores(se.NUMPY, probe)
        for wide_sums in (False, True):
            with np.errstate(all="ignore"):
                groups: list[list[tuple[se.Floats, se.Floats]]] = [
                    [
                        (v.astype(np.float32), c.astype(np.float64 if wide_sums else np.float32))
                        for v, c in group
                    ]
                    for group in self.groups
                ]
                single = replace(self, groups=groups, precision="float32", wide_sums=wide_sums)
                # Summed in order, as onnxruntime does. Some BLAS kernels round far less.
                rough = single._scores(se.NUMPY, probe, partial(np.einsum, "ij,jk->ik"))
            if (np.abs(rough - exact) <= error * (1 + np.abs(exact))).all():
                return single if always else replace(self, precision="input", wide_sums=wide_sums)
        return self

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return self._scores(xp, x, xp.matmul)

    def _scores(self, xp: se.Namespace, x: se.Array, weigh: Callable[..., se.Array]) -> se.Array:
        left = self.kernel.left(xp, xp.astype(x, xp.float64) if self.precision == "float64" else x)
        if self.precision == "float32":
            # Only now, so that a large offset in float64 input costs no digits.
            left = xp.astype(left, xp.float32)

        def share(vectors: se.Floats, coefficients: se.Floats) -> se.Array:
            values = self.kernel.link(xp, xp.matmul(left, vectors.T))
            return weigh(xp.astype(values, xp.float64) if self.wide_sums else values, coefficients)

        sums = [reduce(add, starmap(share, group)) for group in self.groups]
        total = sums[0]
        if len(sums) > 1 or self.terms.min() < 0:
            joined = xp.concat(sums, axis=1)
            total = reduce(add, (xp.gather(joined, term, axis=1) for term in self.terms))
        return xp.astype(total + xp.constant(self.biases, like=total), x.dtype)


def _group_edges(classes: se.Ints, vector: se.Ints, columns: se.Ints) -> list[int]:
    """Where groups start and end. A class joins the one before unless that adds many zeros."""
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
    return [*starts, len(classes)]


def _terms(served: se.Ints, columns: int) -> se.Ints:
    """Where each column appears in ``served``, filled up with -1: the place of a sum of zero."""
    order = np.argsort(served, kind="stable")
    ranks = np.arange(len(served)) - np.searchsorted(served[order], served[order])
    terms = np.full((ranks.max(initial=0) + 1, columns), -1)
    terms[ranks, served[order]] = order
    return terms
