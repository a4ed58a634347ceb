import numpy as np
from sklearn.preprocessing import StandardScaler

import speechecoc as se

X = np.random.default_rng(0).normal([600, 0.02, -5], [80, 0.001, 1], (200, 3)).astype(np.float32)


def fitted(x):
    return se.make("transform", "standardize").fit(se.Examples(x, np.zeros(len(x), int)))


def test_standardize_matches_scikit_learn_on_new_rows():
    expected = StandardScaler().fit(X[:100]).transform(X[100:])
    np.testing.assert_allclose(fitted(X[:100]).apply(se.NUMPY, X[100:]), expected, atol=1e-4)


def test_constant_features_and_rounding_noise_are_not_blown_up():
    x = np.stack([np.zeros(10), np.full(10, 0.1), 600 + 6e-5 * (np.arange(10) % 2)], axis=1)
    assert np.abs(fitted(x).apply(se.NUMPY, x)).max() < 1e-3


def test_the_mean_of_a_centred_track_is_not_blown_up():
    decibels = np.random.default_rng(1).normal(70, 5, (200, 16)).astype(np.float32)
    x = np.c_[X, (decibels - decibels.mean(axis=1, keepdims=True)).mean(axis=1)]
    assert 0 < np.abs(fitted(x).apply(se.NUMPY, x)[:, -1]).max() < 1e-3


def test_lazy_rows_give_the_same_scaling():
    lazy = fitted(se.LazyRows(X.__getitem__, len(X)))
    np.testing.assert_array_equal(lazy.apply(se.NUMPY, X), fitted(X).apply(se.NUMPY, X))


def test_the_graph_agrees_with_numpy():
    se.testing.assert_parity(fitted(X).apply, X)
