"""Many features reduced to a few, without looking at the classes."""

import numpy as np
from pydantic import PositiveInt

import speechecoc as se

from .discriminant import Projection
from .scaling import Standardize

SAMPLE_ROWS = 10_000
# The later components come out mixed with one another, which does not matter in a subspace.
POWER_ITERATIONS = 2


class PrincipalComponents(se.RowTransform):
    """The directions in which the standardised features vary most, each with its own variance."""

    count: PositiveInt = 256
    """How many are kept, at most."""

    def fit(self, examples: se.Examples) -> Projection:
        from sklearn.utils.extmath import randomized_svd

        sample = examples.sample(SAMPLE_ROWS)
        scaling = Standardize().fit(sample)
        x = scaling.apply(se.NUMPY, sample.x)
        # Centred rows span one dimension fewer than their number.
        count = min(self.count, x.shape[1], max(len(x) - 1, 1))
        with se.toolkit.single_threaded_blas():
            _, sizes, directions = randomized_svd(x, count, n_iter=POWER_ITERATIONS, random_state=0)
        # A mean variance of 1, as after `standardize`, lets the same kernel widths serve.
        spread = np.sqrt(np.mean(sizes**2) / len(x))
        return Projection(scaling.offset, scaling.factor[:, None] * directions.T / (spread or 1))
