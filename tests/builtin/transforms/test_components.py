import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.decomposition import PCA

import speechecoc as se


def reduced(x, count):
    mapping = se.make("transform", "principal_components", count=count).fit(
        se.Examples(x, np.arange(len(x)) % 2)
    )
    return mapping.apply(se.NUMPY, x)


def test_components_are_scikit_learns_with_a_mean_variance_of_one():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 5)) @ random.normal(size=(5, 80))
    x = (x + 0.1 * random.normal(size=x.shape)) * np.geomspace(1, 1000, 80) + 7
    expected = PCA(4, svd_solver="full").fit_transform(zscore(x))
    expected /= np.sqrt(expected.var(axis=0).mean())
    np.testing.assert_allclose(np.abs(reduced(x, 4)), np.abs(expected), atol=1e-4)


@pytest.mark.parametrize(("shape", "kept"), [((10, 40), 9), ((40, 6), 6)])
def test_no_more_are_kept_than_the_rows_span(shape, kept):
    assert reduced(np.random.default_rng(0).normal(size=shape), 256).shape == (shape[0], kept)
