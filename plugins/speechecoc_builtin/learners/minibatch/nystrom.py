"""A kernel machine on a fixed number of landmarks (Williams and Seeger, 2001)."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

import speechecoc as se

from .descent import Descent, Layer, affine
from .whitening import SAMPLE_ROWS, Whitening

ROWS_PER_LANDMARK = 40
LLOYD_STEPS = 5


@dataclass(frozen=True)
class Kernel:
    """``exp(-gamma * |x - landmark|**2)`` for each landmark."""

    centre: se.Floats
    scale: float
    exponents: Layer

    @classmethod
    def around(cls, landmarks: se.Floats, gamma: float) -> "Kernel":
        centre = landmarks.mean(axis=0)
        points = ((landmarks - centre) * gamma**0.5).astype(np.float32)
        return cls(centre, gamma**0.5, (2 * points, -np.square(points).sum(axis=1)))

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        x = xp.astype((x - xp.constant(self.centre, like=x)) * self.scale, xp.float32)
        exponent = affine(xp, x, self.exponents) - xp.sum(x * x, axis=1, keepdims=True)
        # The lower bound keeps products clear of subnormal numbers, which are slow.
        return xp.exp(xp.clip(exponent, -40.0, 0.0))


@dataclass(frozen=True)
class Expansion:
    kernel: Kernel
    layer: Layer

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return affine(xp, self.kernel.apply(xp, x), self.layer)


class Nystrom(se.Learner):
    """Logistic regression on the RBF kernel at landmarks that all columns share."""

    large_scale: ClassVar[bool] = True

    landmarks: PositiveInt = 2048
    """About how many. Each class gets at least one, and at most one for each of its rows."""
    gamma: PositiveFloat | None = None
    """Of the kernel. By default 1.5 over the sum of the features' variances."""
    C: PositiveFloat = 10.0
    """The weight of the data against the kernel's norm."""
    epochs: PositiveFloat = 5
    """Passes over the data. Small sets get more, to make 500 steps."""
    learning_rate: PositiveFloat = 0.004
    """The largest step size of Adam."""
    seed: NonNegativeInt = 0

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> Expansion:
        sample = examples.sample(SAMPLE_ROWS).x
        gamma = self.gamma or 1.5 / (float(sample.var(axis=0, dtype=np.float64).sum()) or 1.0)
        landmarks = self._choose_landmarks(examples, jobs)
        kernel = Kernel.around(landmarks, gamma)
        # Weaker directions are mostly float32 rounding.
        whitening = Whitening.fit(kernel.apply(se.NUMPY, sample), weakest=1e-3)
        # The landmarks are spread like the data, so their own kernel matrix is about the square
        # root of their number times the covariance of these features. The norm of the whitened
        # weights then needs one whitening, and no product with that matrix.
        strength = 4 * len(landmarks) ** 0.5 / self.C
        descent = replace(
            self._descent(len(landmarks), code),
            penalty=lambda matrix: strength * whitening.multiply(matrix),
        )
        (layer,) = descent.train(
            examples, lambda x: whitening.apply(kernel.apply(se.NUMPY, x)), code, jobs
        )
        return Expansion(kernel, whitening.absorb(layer))

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        landmarks = min(max(self.landmarks, len(code)), rows)
        whitening = 16 * min(rows, SAMPLE_ROWS) * (landmarks + features)
        clustering = 8 * min(rows, ROWS_PER_LANDMARK * landmarks) * features
        return self._descent(landmarks, code).memory_bytes(rows) + max(whitening, clustering)

    def _descent(self, landmarks: int, code: se.CodeMatrix) -> Descent:
        return Descent((landmarks, code.shape[1]), self.epochs, self.learning_rate, self.seed)

    def _choose_landmarks(self, examples: se.Examples, jobs: int) -> se.Floats:
        """The k-means centres of each class, which serve far better than rows drawn at random."""
        sizes = np.bincount(examples.y)
        shares = np.sqrt(sizes) / np.sqrt(sizes).sum()
        counts = np.clip(np.round(self.landmarks * shares).astype(int), 1, sizes)

        def centres(label: int) -> se.Floats:
            random = np.random.default_rng([self.seed, label])
            rows = random.permutation(np.flatnonzero(examples.y == label))
            return _k_means(examples.x[rows[: ROWS_PER_LANDMARK * counts[label]]], counts[label])

        return np.concatenate(se.toolkit.map_threads(centres, range(len(sizes)), jobs))


def _k_means(x: se.Floats, count: int) -> se.Floats:
    """A few of Lloyd's steps from the first rows. A centre that attracts no row stays put."""
    origin = x.mean(axis=0, dtype=np.float64)
    x = (x - origin).astype(np.float32)
    centres = x[:count].copy()

    def closest(block: se.Floats) -> se.Ints:
        return np.argmin(np.square(centres).sum(axis=1) - 2 * block @ centres.T, axis=1)

    for _ in range(LLOYD_STEPS):
        nearest = se.NUMPY.map_blocks(closest, x)
        for centre in np.unique(nearest):
            centres[centre] = x[nearest == centre].mean(axis=0)
    return centres + origin
