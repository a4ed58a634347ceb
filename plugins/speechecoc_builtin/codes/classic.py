"""Codes that follow from the number of classes, or from their order."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .columns import count_columns, pair_columns, refuse_past_limit, refuse_unknown, useful_columns


class AllPairs(se.Code):
    """A column for each pair of classes."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        count = len(classes)
        refuse_past_limit(count * (count - 1) // 2, "all_pairs", count)
        return pair_columns(count, *np.triu_indices(count, 1))


class OneVsAll(se.Code):
    """A column for each class against all others."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        return useful_columns(2 * np.eye(len(classes), dtype=np.int8) - 1)


class Exhaustive(se.Code):
    """Every way to split all the classes in two; for up to 16 classes."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        columns = count_columns(len(classes), zeros=False)
        refuse_past_limit(columns, "exhaustive", len(classes))
        bits = (np.arange(columns) >> np.arange(len(classes) - 1)[::-1, None]) & 1
        return np.vstack([np.ones(columns, int), 2 * bits - 1])


class CompleteTernary(se.Code):
    """Every way to set some classes against some others; for up to 10 classes."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        count = len(classes)
        refuse_past_limit(count_columns(count, zeros=True), "complete_ternary", count)
        return useful_columns(1 - np.indices((3,) * count, np.int8).reshape(count, -1))


class Hadamard(se.Code):
    """Rows of a Hadamard matrix: fewer than two columns a class, and all rows equally far apart."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        from scipy.linalg import hadamard

        order = 1 << (len(classes) - 1).bit_length()
        return useful_columns(hadamard(order, np.int8)[: len(classes)])


class Ordinal(se.Code):
    """For ordered classes: a column for each threshold, with the later classes positive."""

    order: list[str] | None = None
    """The labels from first to last. By default they are sorted, as numbers if they all are."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        order = list(classes)
        if self.order is None:
            with suppress(ValueError):
                order = sorted(order, key=float)
        else:
            refuse_unknown(classes, self.order, "is a class, but is not in the code's order")
            order = sorted(order, key=self.order.index)
        ranks = np.array([order.index(name) for name in classes])
        return np.where(ranks[:, None] > np.arange(len(classes) - 1), 1, -1)
