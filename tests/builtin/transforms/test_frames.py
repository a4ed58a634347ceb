import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import savgol_filter
from scipy.stats import zscore

import speechecoc as se

TRANSFORMS = [
    se.make("transform", "deltas"),
    se.make("transform", "cmvn"),
    se.make("transform", "cmvn", window_frames=7),
    se.make("transform", "cmvn", window_frames=7, variance=False, per_feature=False),
]


def frames(count, seed=0):
    return np.random.default_rng(seed).normal(-50, 10, (count, 3)).astype(np.float32)


def apply(name, x, **options):
    return se.make("transform", name, **options).apply(se.NUMPY, x)


@given(st.integers(1, 700), st.integers(1, 3))
def test_deltas_are_least_squares_slopes_with_the_edge_frames_repeated(count, reach):
    x = frames(count)
    padded = np.pad(x.astype(float), ((2 * reach, 2 * reach), (0, 0)), mode="edge")
    slope = savgol_filter(padded, 2 * reach + 1, 1, deriv=1, axis=0)
    curve = savgol_filter(slope, 2 * reach + 1, 1, deriv=1, axis=0)
    expected = np.hstack([padded, slope, curve])[2 * reach : -2 * reach]
    np.testing.assert_allclose(apply("deltas", x, reach_frames=reach), expected, atol=1e-4)


@given(st.integers(20, 1000))
def test_an_utterance_is_normalised_as_a_whole(count):
    x = frames(count)
    np.testing.assert_allclose(apply("cmvn", x), zscore(x.astype(float)), atol=1e-5)


def test_shared_statistics_keep_the_shape_of_the_spectrum():
    x = frames(200) + np.float32([0, 20, -30])
    expected = zscore(x.astype(float), axis=None)
    np.testing.assert_allclose(apply("cmvn", x, per_feature=False), expected, atol=1e-5)


def test_a_long_recording_is_normalised_in_utterance_sized_windows():
    x = frames(9000)
    x[4500:] = 3 * x[4500:] + 40
    result = apply("cmvn", x)
    for frame, start in [(0, 0), (499, 0), (501, 1), (4096, 3596), (8192, 7692), (8999, 8000)]:
        expected = zscore(x[start : start + 1000].astype(float))[frame - start]
        np.testing.assert_allclose(result[frame], expected, atol=1e-5)


@given(st.integers(1, 60), st.integers(2, 20))
def test_a_bounded_window_ends_at_the_current_frame(count, window):
    x = frames(count)
    means = [x[max(t + 1 - window, 0) : t + 1].mean(axis=0) for t in range(count)]
    result = apply("cmvn", x, window_frames=window, variance=False)
    np.testing.assert_allclose(result, x - means, atol=1e-4)


def test_normalisation_stays_exact_after_an_hour():
    x = frames(360_000)
    result = apply("cmvn", x, window_frames=100)
    np.testing.assert_allclose(result[-1], zscore(x[-100:].astype(float))[-1], atol=1e-5)


@pytest.mark.parametrize("transform", [t for t in TRANSFORMS if t.context_frames], ids=repr)
def test_the_declared_context_is_exactly_what_matters(transform):
    x = frames(40)
    changed = x.copy()
    changed[20] += 50
    moved = np.abs(transform.apply(se.NUMPY, changed) - transform.apply(se.NUMPY, x)).max(axis=1)
    before, after = transform.context_frames
    assert np.flatnonzero(moved > 1e-4).tolist() == list(range(20 - after, 21 + before))


@pytest.mark.parametrize("count", [1, 50])
def test_silence_normalises_to_zero(count):
    assert np.abs(apply("cmvn", np.full((count, 3), -100.1, np.float32))).max() < 1e-6


@pytest.mark.parametrize("transform", TRANSFORMS, ids=repr)
@pytest.mark.parametrize("count", [1, 4099])
def test_exports(transform, count):
    se.testing.assert_parity(transform.apply, frames(count))
