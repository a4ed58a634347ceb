import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se


def tracks(points=10):
    return np.random.default_rng(0).normal(size=(4, points, 3))


def pooled(name, values, **options):
    """``[n, features, values]``."""
    return se.make("pooling", name, **options).pool(se.NUMPY, values).reshape(4, 3, -1)


def test_parts_are_the_means_of_their_points():
    expected = [part.mean(axis=1) for part in np.split(tracks(), [3, 7], axis=1)]
    np.testing.assert_allclose(pooled("parts", tracks()), np.stack(expected, axis=2))


@given(st.lists(st.floats(0.1, 50), min_size=1, max_size=6), st.integers(1, 20))
def test_parts_share_out_every_point_whatever_the_edges(shares, points):
    parts = pooled("parts", tracks(points), shares=shares)
    whole = np.average(parts, axis=2, weights=shares)
    np.testing.assert_allclose(whole, tracks(points).mean(axis=1), atol=1e-9)


def test_dct_matches_scipy():
    expected = scipy.fft.dct(tracks(), axis=1, norm="forward")[:, :4].transpose(0, 2, 1)
    np.testing.assert_allclose(pooled("dct", tracks(), terms=4), expected)


def test_more_cosine_terms_than_points_are_refused():
    with pytest.raises(se.InputError, match="2 points cannot give 3"):
        pooled("dct", tracks(2))


def test_at_interpolates_and_holds_the_ends():
    ramp = np.broadcast_to(np.arange(5.0, 100, 10)[:, None], (4, 10, 3))
    np.testing.assert_allclose(pooled("at", ramp, percent=[0, 22, 100])[0, 0], [5, 22, 95])


@pytest.mark.parametrize("name", ["parts", "dct", "at"])
def test_the_graph_agrees_with_numpy(name):
    se.testing.assert_parity(se.make("pooling", name).pool, tracks().astype(np.float32))
