"""Discriminant ECOC, after Pujol, Radeva and Vitrià (2006)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

SAMPLE_ROWS = 2000


class DiscriminantTree(se.Code):
    """A tree of classes, split where the data separate best, with a column for each node."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        affinity = _affinity(examples, len(classes))
        code = np.zeros((len(classes), len(classes) - 1), np.int8)
        nodes = [np.arange(len(classes))]
        for column in code.T:
            members = nodes.pop(0)
            column[members] = sides = _split(affinity[np.ix_(members, members)])
            nodes += [part for part in (members[sides > 0], members[sides < 0]) if len(part) > 1]
        return code


def _affinity(examples: se.Examples, classes: int) -> NDArray[Any]:
    """The mean Gaussian kernel between the standardised rows of each two classes."""
    from sklearn.metrics.pairwise import euclidean_distances

    each, random = max(2, SAMPLE_ROWS // classes), np.random.default_rng(0)
    rows = [random.permutation(np.flatnonzero(examples.y == k))[:each] for k in range(classes)]
    sample = examples.take(np.sort(np.concatenate(rows)))
    x = np.ma.masked_invalid(np.asarray(sample.x, float))
    distances = euclidean_distances(((x - x.mean(axis=0)) / x.std(axis=0)).filled(0), squared=True)
    shares = np.eye(classes)[sample.y] / np.bincount(sample.y)
    return shares.T @ np.exp(-distances / (distances.mean() or 1.0)) @ shares


def _split(affinity: NDArray[Any]) -> NDArray[Any]:
    """Sides with a locally greatest quadratic mutual information between side and features.

    With classes weighted alike that is proportional to ``sides @ centred @ sides``. The search
    starts at the leading eigenvector and moves one class at a time.
    """
    centred = affinity - affinity.mean(axis=0) - affinity.mean(axis=1)[:, None] + affinity.mean()
    sides = np.where(np.linalg.eigh(centred)[1][:, -1] > 0, 1, -1)
    while (gains := np.diag(centred) - sides * (centred @ sides)).max() > 1e-12:
        sides[gains.argmax()] *= -1
    if np.all(sides == sides[0]):  # The classes cannot be told apart at all.
        sides[1::2] *= -1
    return sides * sides[0]
