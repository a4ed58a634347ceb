import numpy as np

import speechecoc as se


def test_lazy_rows_stay_lazy_and_give_the_same_values():
    x = np.random.default_rng(0).normal(3, 2, size=(50, 4))
    y = np.zeros(50, int)
    transforms = [se.make("transform", "min_max"), se.make("transform", "standardize")]
    mapping, lazy = se.toolkit.fit_chain(
        transforms, se.Examples(se.LazyRows(lambda i: x[i], 50), y)
    )
    assert isinstance(lazy.x, se.LazyRows)
    expected = (x - x.mean(axis=0)) / x.std(axis=0)
    np.testing.assert_allclose(np.asarray(lazy.x), expected)
    np.testing.assert_allclose(mapping.apply(se.NUMPY, x), expected)


def test_an_empty_chain_changes_nothing():
    examples = se.Examples(np.eye(2), np.arange(2), levels=(2, 0))
    mapping, after = se.toolkit.fit_chain([], examples)
    assert after is examples
    assert mapping.apply(se.NUMPY, examples.x) is examples.x
