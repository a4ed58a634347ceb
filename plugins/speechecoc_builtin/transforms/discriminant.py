"""Features turned so that distance means difference of class (Fisher, 1936; Rao, 1948)."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se

from .scaling import SAMPLE_ROWS, Standardize

# The ratio of between-class to within-class variance at which a direction counts half.
HALF_RATIO = 0.2


@dataclass(frozen=True)
class Projection:
    offset: NDArray[Any]
    matrix: NDArray[Any]

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return xp.matmul(x - xp.constant(self.offset, like=x), self.matrix)


def second_moment(x: NDArray[Any]) -> NDArray[Any]:
    return x.T @ x / len(x)


def diagonalise(
    signal: NDArray[Any], noise: NDArray[Any], shrinkage: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The variances of ``signal``, and the directions, in a basis where ``noise`` is white.

    Both are covariances of standardised features. ``noise`` is first shrunk towards a sphere.
    """
    import scipy.linalg

    sphere = np.eye(len(noise)) * max(np.trace(noise) / len(noise), 1e-3)
    ratios, directions = scipy.linalg.eigh(signal, (1 - shrinkage) * noise + shrinkage * sphere)
    return np.maximum(ratios, 0), directions


class Discriminant(se.RowTransform):
    """Whitens the variation within classes, and shrinks directions that do not part them.

    Unlike plain linear discriminant analysis it keeps those directions, since a kernel can use
    them to interpret the others, as it does with the size of a talker.
    """

    shrinkage: Annotated[float, Field(gt=0, le=1)] = 0.1
    """How far the within-class covariance is moved towards a sphere."""
    residual: Annotated[float, Field(ge=0, le=1)] = 0.3
    """The scale of a direction in which class means are equal: 0 drops it, 1 keeps it whole."""
    standardize: bool = True
    """False keeps the features' scales for shrinking, as ``principal_components`` needs."""

    def fit(self, examples: se.Examples) -> Projection:
        sample = examples.sample(SAMPLE_ROWS)
        scaling = Standardize().fit(sample)
        if not self.standardize:
            shared = np.mean(scaling.factor**-2.0) ** -0.5
            scaling = replace(scaling, factor=np.full_like(scaling.factor, shared))
        x = scaling.apply(se.NUMPY, sample.x.astype(np.float64))
        means = se.group_means(x, sample.y)[sample.y]
        ratios, directions = diagonalise(
            second_moment(means), second_moment(x - means), self.shrinkage
        )
        weights = np.sqrt((ratios + self.residual**2 * HALF_RATIO) / (ratios + HALF_RATIO))
        matrix = scaling.factor[:, None] * directions * weights
        # A mean variance of 1, as after `standardize`, lets the same kernel widths serve.
        spread = np.sqrt(np.mean((x @ (directions * weights)) ** 2))
        return Projection(scaling.offset, matrix / (spread or 1))
