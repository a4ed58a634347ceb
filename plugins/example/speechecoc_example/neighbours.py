"""A code that looks at the data: pair columns only where classes are apt to be confused."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

import speechecoc as se

SAMPLE_ROWS = 50_000


class Neighbours(se.Code):
    """One against all, and a column for each class against each of its nearest classes."""

    nearest: PositiveInt = 2
    """There are at most (nearest + 1) * classes columns, where all pairs grow as the square."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        one_hot = np.eye(len(classes), dtype=np.int8)
        if len(classes) == 2:
            return one_hot[:, :1] - one_hot[:, 1:]
        distances = _class_distances(examples, len(classes))
        np.fill_diagonal(distances, np.inf)
        closest = np.argsort(distances, kind="stable")[:, : min(self.nearest, len(classes) - 1)]
        near = np.zeros(distances.shape, bool)
        np.put_along_axis(near, closest, True, axis=1)
        first, second = np.nonzero(np.triu(near | near.T))
        return np.hstack([2 * one_hot - 1, one_hot[:, first] - one_hot[:, second]])


def _class_distances(examples: se.Examples, classes: int) -> NDArray[Any]:
    """Between the means of standardised features. A missing value counts as the mean."""
    # With frames, examples.x is computed on demand and may not fit in memory whole.
    sample = examples.sample(SAMPLE_ROWS)
    x = np.ma.masked_invalid(sample.x)
    sums = np.zeros((classes, x.shape[1]))
    np.add.at(sums, sample.y, ((x - x.mean(axis=0)) / x.std(axis=0)).filled(0))
    means = sums / np.maximum(np.bincount(sample.y, minlength=classes), 1)[:, None]
    return np.array([np.linalg.norm(means - mean, axis=1) for mean in means])
