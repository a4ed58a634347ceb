import numpy as np
import pytest

import speechecoc as se
from speechecoc_builtin.extractors.endpoints import around_sound

RATE = 8000


def recording(seconds, background, *sounds):
    """Noise at ``background``, with bursts given as start, end and level."""
    level = np.full(seconds * RATE, float(background))
    for start, end, own in sounds:
        level[round(start * RATE) : round(end * RATE)] = own
    return (level * np.random.default_rng(0).normal(size=len(level))).astype(np.float32)


def search(xp, audio, segments):
    return around_sound(xp, audio, segments, RATE, 1)


def found(audio):
    return search(se.NUMPY, audio, np.array([[0, len(audio)]]))[0] / RATE


@pytest.mark.parametrize("background", [0, 0.001, 0.02])
@pytest.mark.parametrize("start", [0, 41.3, 59.6])
def test_a_word_is_found_anywhere_in_a_minute(background, start):
    audio = recording(60, background, (start, start + 0.4, 0.1))
    np.testing.assert_allclose(found(audio), [start, start + 0.4], atol=0.085)


def test_a_closure_is_within_the_word_and_a_louder_click_is_not():
    audio = recording(6, 0.001, (0.5, 0.52, 0.9), (3, 3.3, 0.1), (3.45, 3.55, 0.03))
    np.testing.assert_allclose(found(audio), [3, 3.55], atol=0.085)


def test_zeros_around_a_noisy_recording_do_not_make_its_noise_a_word():
    audio = recording(30, 0, (10, 14, 0.015), (12, 12.5, 0.1))
    np.testing.assert_allclose(found(audio), [12, 12.5], atol=0.085)


def test_a_word_that_fills_a_long_segment_is_kept_whole():
    audio = recording(2, 0.1, (0, 0.2, 0.02), (1.76, 2, 0.015))
    np.testing.assert_allclose(found(audio), [0, 2], atol=0.085)


@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [0, 2]])
def test_short_segments_stay_and_the_graph_agrees(rows):
    audio = recording(8, 0.001, (1, 1.4, 0.1), (6, 6.2, 0.1))
    given = np.array([[0, 1], [0, 4], [5.5, 6.5], [4, 8]])[rows]
    expected = np.array([[0, 1], [1, 1.4], [5.5, 6.5], [6, 6.2]])[rows]
    for result in se.testing.both_ways(search, audio, (given * RATE).astype(np.int64)):
        np.testing.assert_allclose(result / RATE, expected, atol=0.085)
