import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler

import speechecoc as se

NAN = np.nan


def fitted(names, x, levels=None, weights=None):
    x = np.array(x, float)
    examples = se.Examples(x, np.zeros(len(x), int), weights, levels=levels)
    return se.toolkit.fit_chain([se.make("transform", name) for name in names], examples)


def test_min_max_matches_scikit_learn_and_does_not_clip():
    rng = np.random.default_rng(0)
    x, wider = rng.normal(size=(9000, 3)), 9 * rng.normal(size=(20, 3))
    x[:, 1], x[::7, 2] = 4, NAN
    scaled = fitted(["min_max"], x)[0].apply(se.NUMPY, wider)
    np.testing.assert_allclose(scaled, MinMaxScaler().fit(x).transform(wider))
    assert scaled[:, 0].min() < 0 and scaled[:, 0].max() > 1


def test_min_max_leaves_nominal_features_for_one_hot():
    _, after = fitted(["min_max", "one_hot"], [[1, 10], [2, 30]], levels=(3, 0))
    assert after.x.tolist() == [[0, 1, 0, 0], [0, 0, 1, 1]]


def test_impute_gives_numbers_the_mean_and_nominal_features_the_mode():
    x = np.array([[1, 2], [2, 2], [9, 0], [NAN, 1], [4, NAN]])
    _, after = fitted(["impute"], x, levels=(0, 3))
    np.testing.assert_allclose(after.x[:, :1], SimpleImputer().fit_transform(x[:, :1]))
    assert after.x[4, 1] == 2
    assert after.levels == (0, 3)


def test_impute_counts_weights_as_repeats():
    x = [[0, 0], [3, 1], [NAN, NAN]]
    _, after = fitted(["impute"], x, levels=(0, 2), weights=np.array([1.0, 2, 1]))
    assert after.x[2].tolist() == [2, 1]


def test_a_feature_that_is_never_known_becomes_zero():
    _, after = fitted(["min_max", "impute"], [[NAN, NAN], [NAN, NAN]], levels=(0, 3))
    assert not after.x.any()


def test_one_hot_keeps_two_values_in_one_feature_and_gaps_as_gaps():
    _, after = fitted(["one_hot"], [[1, 2, -1], [0, NAN, 2]], levels=(2, 3, 0))
    np.testing.assert_array_equal(after.x, [[1, 0, 0, 1, -1], [0, NAN, NAN, NAN, 2]])
    assert after.levels is None


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_transforms_export(dtype):
    x = np.array([[1, 2, 0.5], [0, NAN, 600], [NAN, 1, NAN], [1, 0, 3]])
    mapping, _ = fitted(["min_max", "one_hot", "impute"], x, levels=(2, 3, 0))
    se.testing.assert_parity(mapping.apply, x.astype(dtype))
