import numpy as np
import pytest

import speechecoc as se

POINTS = 12
SOUNDS = 3 * np.eye(3)
ORDERS = np.array([[0, 1, 2], [1, 0, 2], [0, 2, 1]])


def words(lengths, seed):
    """Three words made of the same sounds in different orders, held for these many points."""
    y = np.arange(60) % 3
    tracks = np.repeat(SOUNDS[ORDERS[y]], lengths, axis=1)
    noisy = tracks + np.random.default_rng(seed).normal(0, 0.5, tracks.shape)
    return noisy.reshape(len(y), -1).astype(np.float32), y


def fitted(x, y, **options):
    options = {"points": POINTS, "states": 6} | options
    return se.make("transform", "templates", **options).fit(se.Examples(x, y))


@pytest.fixture(scope="module")
def matching():
    return fitted(*words([4, 4, 4], 0))


@pytest.mark.parametrize("lengths", [[8, 2, 2], [2, 2, 8], [2, 8, 2]])
def test_words_are_matched_at_timings_never_trained_on(matching, lengths):
    x, y = words(lengths, 1)
    likeness = matching.apply(se.NUMPY, x)
    np.testing.assert_array_equal(likeness.argmax(axis=1), y)
    np.testing.assert_array_equal(likeness.max(axis=1), 1)


def test_a_row_does_not_depend_on_its_batch(matching):
    x = np.random.default_rng(2).normal(size=(700, POINTS * 3)).astype(np.float32)
    alone = matching.apply(se.NUMPY, x[500:501])
    np.testing.assert_allclose(alone, matching.apply(se.NUMPY, x)[500:501], atol=1e-6)


def test_one_example_of_each_word_is_enough():
    x, y = words([4, 4, 4], 0)
    np.testing.assert_array_equal(fitted(x[:3], y[:3]).apply(se.NUMPY, x).argmax(axis=1), y)


def test_a_word_absent_from_training_gets_no_template():
    x, y = words([4, 4, 4], 0)
    likeness = fitted(x[y != 1], y[y != 1]).apply(se.NUMPY, x)
    assert likeness.shape == (60, 2)


@pytest.mark.parametrize(
    ("options", "cause"), [({"points": 7}, "not tracks of 7"), ({"states": 13}, "cannot fill 13")]
)
def test_settings_that_do_not_fit_the_tracks_are_refused(options, cause):
    with pytest.raises(se.InputError, match=cause):
        fitted(*words([4, 4, 4], 0), **options)


def test_the_graph_agrees_with_numpy(matching):
    x = np.random.default_rng(2).normal(size=(9, POINTS * 3)).astype(np.float32)
    se.testing.assert_parity(matching.apply, x)


def test_variants_part_words_whose_mean_tracks_are_the_same():
    def spoken(seed):
        steady = np.resize([3, 1, -3, -1], (80, 1))
        x = steady + np.random.default_rng(seed).normal(0, 0.05, (80, POINTS))
        return x.astype(np.float32), np.arange(80) % 2

    x, y = spoken(1)
    one, several = (fitted(*spoken(0), variants=n).apply(se.NUMPY, x) for n in (1, 12))
    assert np.mean(one.argmax(axis=1) == y) < 0.8
    assert np.mean(several.argmax(axis=1) == y) > 0.95
