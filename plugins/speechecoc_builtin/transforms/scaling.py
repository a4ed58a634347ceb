"""Features on a common scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

SAMPLE_ROWS = 50_000


@dataclass(frozen=True)
class Scaling:
    offset: NDArray[Any]
    factor: NDArray[Any]

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return (x - xp.constant(self.offset, like=x)) * xp.constant(self.factor, like=x)


class Standardize(se.RowTransform):
    """Zero mean and unit variance for each feature."""

    def fit(self, examples: se.Examples) -> Scaling:
        x = examples.sample(SAMPLE_ROWS).x
        mean, spread = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
        # A feature that varies by rounding alone must not be blown up into noise.
        rounding = 1e-6 * np.abs(mean)
        if x.dtype == np.float32:
            # The mean of a centred track is nothing but rounding, on the other features' scale.
            rounding = np.maximum(rounding, 1e-5 * min(spread.max(), 1))
        return Scaling(mean, 1 / np.where(spread > rounding, spread, 1))
