import numpy as np
import pytest

import speechecoc as se

SPEECH = np.random.default_rng(0).normal(-40, 6, (60, 8)).astype(np.float32)
ZEROS = np.full((40, 8), -100, np.float32)
WHOLE_OR_LIVE = pytest.mark.parametrize("window", [None, 25])


def apply(frames, **options):
    return se.make("transform", "gain_control", **options).apply(se.NUMPY, frames)


@WHOLE_OR_LIVE
def test_neither_gain_nor_digital_silence_changes_the_speech(window):
    padded = apply(np.vstack([ZEROS, SPEECH + 20, ZEROS]), window_frames=window)
    np.testing.assert_allclose(padded[40:-40], apply(SPEECH, window_frames=window), atol=1e-3)


@WHOLE_OR_LIVE
def test_digital_silence_lies_on_the_floor(window):
    np.testing.assert_array_equal(apply(ZEROS, window_frames=window, range_db=30), -30)


@pytest.mark.parametrize("colour", [0, 0.5])
def test_a_steady_sound_is_given_relative_to_its_loudness(colour):
    power = np.array([1e-2, 1e-3, 1e-9])
    level = np.mean(power**0.3) ** (1 / 0.3)
    own = ((power / level) ** 0.3 + 10 ** (-2.5 * 0.3)) ** (1 / 0.3)
    expected = 10 * np.log10(power / level / own**colour + 1e-4)
    frames = np.tile(10 * np.log10(power), (5, 1)).astype(np.float32)
    np.testing.assert_allclose(apply(frames, colour=colour, range_db=40)[2], expected, atol=1e-3)


@WHOLE_OR_LIVE
def test_the_graph_agrees(window):
    transform = se.make("transform", "gain_control", window_frames=window)
    direct, graph = se.testing.both_ways(transform.apply, np.vstack([ZEROS, SPEECH, ZEROS]))
    np.testing.assert_allclose(graph, direct, atol=1e-3)
