import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import speechecoc as se

RANDOM = np.random.default_rng(0)
Y = np.arange(600) % 3
X = (RANDOM.normal(size=(600, 6)) + 4 * np.eye(6)[Y]) @ RANDOM.normal(size=(6, 6)) + 50


def fitted(x=X, y=Y, **options):
    return se.make("transform", "discriminant", **options).fit(se.Examples(x, y))


def test_without_residual_it_spans_the_linear_discriminants():
    z = fitted(residual=0, shrinkage=1e-9).apply(se.NUMPY, X)
    assert (z.std(axis=0) > 1e-4).sum() == 2
    theirs = LinearDiscriminantAnalysis().fit_transform(X, Y)
    assert subspace_angles(z[:, z.std(axis=0) > 1e-4], theirs).max() < 1e-5


def test_directions_without_class_differences_shrink_to_the_residual():
    z = fitted(residual=0.3, shrinkage=1e-9).apply(se.NUMPY, X)
    within = np.sort(np.sqrt(np.mean([z[k == Y].var(axis=0) for k in range(3)], axis=0)))
    np.testing.assert_allclose(within[:4] / within[-1], 0.3, rtol=0.03)
    assert z.var(axis=0).mean() == pytest.approx(1)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.c_[X, X[:, 0], np.ones(600)], Y),
        (X[:3], Y[:3]),
        (np.zeros((6, 2)), Y[:6]),
        (X, 2 * Y),
    ],
    ids=["redundant features", "one row to a class", "all constant", "absent classes"],
)
def test_degenerate_data_gives_finite_features(x, y):
    assert np.isfinite(fitted(x, y).apply(se.NUMPY, x + 1)).all()


def test_the_graph_agrees_with_numpy():
    se.testing.assert_parity(fitted().apply, X.astype(np.float32))


def test_without_standardizing_a_full_shrinkage_keeps_the_features_proportions():
    x = np.random.default_rng(0).normal(size=(200, 3)) * [1, 5, 25]
    options = {"shrinkage": 1, "residual": 1, "standardize": False}
    mapping = se.make("transform", "discriminant", **options).fit(
        se.Examples(x, np.arange(200) % 2)
    )
    lengths = np.linalg.norm(mapping.apply(se.NUMPY, x.mean(axis=0) + np.eye(3)), axis=1)
    np.testing.assert_allclose(lengths, lengths[0])
