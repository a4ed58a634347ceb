"""Linear discriminant analysis with a shrunk covariance (Friedman, 1989), for any code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

import speechecoc as se

BLOCK_ROWS = 2048
# Rows are summed in this many parts whatever the number of threads, so that changes no result.
SHARDS = 4
COVARIANCE_ROWS = 100_000
"""More would hardly change it. The class means use every row."""
ROUNDING = 1e-6
"""A feature whose spread is below this share of its size is constant."""
# A class farther behind the best than this, in nats, would have a probability of 0 in float64.
WIDEST_GAP = 700.0


@dataclass(frozen=True)
class Gaussians:
    """Classes that share one covariance, so that their log probabilities are linear."""

    centre: se.Floats
    weights: se.Floats
    """``[features, classes]``."""
    biases: se.Floats
    code: se.CodeMatrix

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        products = xp.matmul(x - xp.constant(self.centre, like=x), self.weights)
        logits = xp.astype(products, xp.float64) + self.biases
        gaps = xp.max(logits, axis=1, keepdims=True) - logits
        chances = xp.exp(-xp.minimum(gaps, WIDEST_GAP))
        plus, minus = (xp.log(xp.matmul(chances, side)) for side in (self.code > 0, self.code < 0))
        return xp.astype(0.5 * (plus - minus), x.dtype)


class LinearDiscriminant(se.Learner):
    """Gaussian classes with one shrunk covariance, for many features and few examples.

    A column's score is half the log odds of its two sides.
    """

    large_scale: ClassVar[bool] = True

    shrinkage: Annotated[float, Field(gt=0, le=1)] = 0.3
    """How far the covariance is moved towards one without correlations. 1 is the nearest mean."""
    standardize: bool = True
    """Whether that keeps each feature's variance. If false it is a sphere, and scales count."""

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> Gaussians:
        import scipy.linalg

        weights = np.ones(len(examples)) if examples.weights is None else examples.weights
        mass = np.bincount(examples.y, weights, len(code))
        with se.toolkit.single_threaded_blas():
            means = _class_sums(examples, weights, len(code), jobs) / mass[:, None]
            centre = mass @ means / mass.sum()
            covariance = _covariance(examples, weights, means, jobs)
            target = self._target(np.diag(covariance), means)
            covariance *= 1 - self.shrinkage
            covariance[np.diag_indices_from(covariance)] += self.shrinkage * target
            factor = scipy.linalg.cho_factor(covariance.T, overwrite_a=True)
            directions = scipy.linalg.cho_solve(factor, (means - centre).T)
        biases = np.log(mass / mass.sum()) - 0.5 * np.sum((means - centre).T * directions, axis=0)
        return Gaussians(centre, directions, biases, code)

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        return 8 * (SHARDS + 2) * features * (features + BLOCK_ROWS) + 24 * rows

    def _target(self, variances: se.Floats, means: se.Floats) -> se.Floats:
        """The variances to shrink towards, all of them positive."""
        if not self.standardize:
            variances = np.full_like(variances, variances.mean())
        # With one example of a class, or none that differ, only the means give a scale.
        variances = np.maximum(variances, 1e-3 * means.var(axis=0))
        varies = np.sqrt(variances) > ROUNDING * np.abs(means).max(axis=0)
        return np.where(varies, variances, np.maximum(np.abs(means).max(axis=0) ** 2, 1))


def _class_sums(examples: se.Examples, weights: se.Floats, classes: int, jobs: int) -> se.Floats:
    from scipy.sparse import csc_array

    def block(rows: se.Ints) -> se.Floats:
        places = (examples.y[rows], np.arange(len(rows)))
        return csc_array((weights[rows], places), (classes, len(rows))) @ examples.x[rows]

    return _summed(block, np.arange(len(examples)), jobs)


def _covariance(
    examples: se.Examples, weights: se.Floats, means: se.Floats, jobs: int
) -> se.Floats:
    """Within classes."""
    chosen = np.arange(len(examples))
    if len(chosen) > COVARIANCE_ROWS:
        chosen = np.sort(np.random.default_rng(0).choice(chosen, COVARIANCE_ROWS, replace=False))
    dtype = np.result_type(examples.x.dtype, np.float32)
    roots, means = np.sqrt(weights / weights[chosen].sum()).astype(dtype), means.astype(dtype)

    def block(rows: se.Ints) -> se.Floats:
        deviations = (examples.x[rows] - means[examples.y[rows]]) * roots[rows, None]
        return deviations.T @ deviations

    return _summed(block, chosen, jobs)


def _summed(function: Callable[[se.Ints], se.Floats], rows: se.Ints, jobs: int) -> se.Floats:
    """The sum, in float64, of ``function`` over blocks of ``rows``."""
    blocks = np.array_split(rows, -(-len(rows) // BLOCK_ROWS))

    def shard(first: int) -> se.Floats:
        total = function(blocks[first]).astype(np.float64)
        for block in blocks[first + SHARDS :: SHARDS]:
            total += function(block)
        return total

    total, *others = se.toolkit.map_threads(shard, range(min(SHARDS, len(blocks))), jobs)
    for other in others:
        total += other
    return total
