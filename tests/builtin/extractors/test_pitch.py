import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc_builtin.extractors.pitch import segment_f0
from speechecoc_builtin.readers.source_filter import synthesise

RATE = 16_000


def tracks(samples, rate=RATE, **options):
    extractor = se.make("extractor", "pitch", **{"percent": [30, 50, 70]} | options)
    whole = np.array([[0, len(samples)]])
    return extractor.segments(se.NUMPY, samples.astype(np.float32), whole, rate)[0]


def voice(f0_hz, rate=RATE, f1_hz=600):
    return synthesise([f1_hz, 1500, 2500], f0_hz, seconds=0.3, rate=rate, snr_db=20)


@given(st.floats(70, 550), st.floats(280, 900), st.sampled_from([8000, 16_000, 44_100]))
def test_f0_is_recovered_across_the_range(f0_hz, f1_hz, rate):
    found = tracks(voice(f0_hz, rate, f1_hz), rate)
    np.testing.assert_allclose(found[:, 0], f0_hz, rtol=0.01)
    assert found[:, 1].min() > 0.8


def test_a_rise_is_followed():
    np.testing.assert_allclose(tracks(voice([120, 220]))[:, 0], [150, 170, 190], rtol=0.01)


def test_a_missing_fundamental_is_heard():
    phase = 2 * np.pi * 110 / RATE * np.arange(4000)
    samples = 0.1 * sum(np.cos(harmonic * phase) for harmonic in range(3, 12))
    np.testing.assert_allclose(tracks(samples)[:, 0], 110, rtol=0.01)


def test_a_lower_floor_reaches_creak():
    np.testing.assert_allclose(tracks(voice(50), floor_hz=40)[:, 0], 50, rtol=0.01)


@pytest.mark.parametrize("level", [0.0, 0.1])
def test_silence_and_noise_are_unvoiced(level):
    samples = 0.2 + level * np.random.default_rng(0).standard_normal(10 * RATE)
    assert np.mean(tracks(samples, percent=[], points=100)[:, 0] > 0) <= level / 2


def test_unvoiced_points_are_filled_on_request():
    samples = np.concatenate([voice(200), np.zeros(4800)])
    assert tracks(samples, percent=[25, 90])[1, 0] == 0
    np.testing.assert_allclose(tracks(samples, percent=[25, 90], fill=True)[:, 0], 200, rtol=0.01)


def test_a_segment_has_one_f0_and_all_of_it_exports():
    audio = np.concatenate([voice(100), voice(290)])
    segments = np.array([[0, 4800], [4800, 9600], [20_000, 20_000]])
    hz, voicing = segment_f0(se.NUMPY, audio, segments, RATE)
    np.testing.assert_allclose(hz[:2], [100, 290], rtol=0.01)
    assert voicing[2] < 1e-6
    extractor = se.make("extractor", "pitch", points=3, fill=True, scale="log")
    se.testing.assert_parity(lambda xp, a, s: extractor.segments(xp, a, s, RATE), audio, segments)
