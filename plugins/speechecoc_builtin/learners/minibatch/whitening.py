"""A change of basis in which gradient descent on correlated features converges quickly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

import speechecoc as se

from .descent import Layer

SAMPLE_ROWS = 4096
DIRECTIONS = 128
# The size given to the directions of features that do not vary at all.
SMALLEST = 1e-4


@dataclass(frozen=True)
class Whitening:
    """Shrinks the leading principal components to the size of the last of them.

    That costs ``DIRECTIONS`` products for each feature, not one for every other feature.
    """

    mean: se.Floats
    directions: se.Floats
    excess: se.Floats
    gain: np.float32

    @classmethod
    def fit(cls, sample: se.Floats, weakest: float) -> Self:
        """No direction counts as smaller than ``weakest`` times the largest."""
        from sklearn.utils.extmath import randomized_svd

        mean = sample.mean(axis=0)
        _, sizes, directions = randomized_svd(
            (sample - mean) / len(sample) ** 0.5,
            min(DIRECTIONS, *sample.shape),
            n_iter=2,
            random_state=0,
        )
        sizes = np.maximum(sizes, max(weakest * sizes[0], SMALLEST))
        return cls(mean, directions, (1 - sizes[-1] / sizes)[:, None] * directions, 1 / sizes[-1])

    def multiply(self, rows: se.Floats) -> se.Floats:
        """``rows`` times the whitening matrix, which is symmetric."""
        shrunk = (rows @ self.directions.T) @ self.excess
        np.subtract(rows, shrunk, out=shrunk)
        shrunk *= self.gain
        return shrunk

    def apply(self, rows: se.Floats) -> se.Floats:
        return self.multiply(rows - self.mean)

    def absorb(self, layer: Layer) -> Layer:
        """The layer that does to plain rows what ``layer`` does to whitened ones."""
        matrix = self.multiply(layer[0])
        return matrix, layer[1] - matrix @ self.mean
