import numpy as np
import pytest
import scipy.linalg
import scipy.signal
import soxr
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc_builtin.extractors import lpc
from speechecoc_builtin.readers.source_filter import synthesise

RATE = 16_000
VOWELS_HZ = [(280, 2250, 2950, 3600), (760, 1300, 2500, 3500), (320, 750, 2300, 3300)]


def tracks(samples, rate=RATE, **options):
    extractor = se.make("extractor", "formants", **{"percent": [30, 50, 70]} | options)
    whole = np.array([[0, len(samples)]])
    return extractor.segments(se.NUMPY, samples.astype(np.float32), whole, rate)[0]


def vowel(hz, rate=RATE, size=1.0, f0_hz=110.0, seconds=0.2):
    return synthesise(size * np.array(hz), f0_hz, seconds=seconds, rate=rate, tract_cm=17.5 / size)


def test_levinson_solves_the_normal_equations():
    noise = np.random.default_rng(0).standard_normal(400).cumsum()
    lags = np.correlate(noise, noise, "full")[399:410]
    a, _ = lpc.levinson(se.NUMPY, lags[:, None])
    expected = np.linalg.solve(scipy.linalg.toeplitz(lags[:10]), -lags[1:])
    np.testing.assert_allclose(a[:, 0], expected, atol=1e-8)


@given(st.integers(0, 2**32 - 1), st.booleans())
def test_the_resonances_are_the_roots(seed, two_real):
    random = np.random.default_rng(seed)
    shares = (np.arange(5) + random.uniform(0.15, 0.85, 5))[: 5 - two_real] / (5 - two_real)
    roots = random.uniform(0.85, 0.99, len(shares)) * np.exp(1j * np.pi * shares)
    a = np.poly([*roots, *roots.conj(), *[0.6, -0.7] * two_real]).real[1:, None]
    angle, width, found = lpc.resonances(se.NUMPY, a)
    order = np.argsort(angle[found])
    np.testing.assert_allclose(angle[found][order], shares, atol=1e-4)
    np.testing.assert_allclose(width[found][order], -2 * np.log(abs(roots)) / np.pi, atol=1e-4)


def test_a_known_digital_filter_is_recovered():
    hz, widths = np.array([600, 1400, 2500, 3500, 4500]), np.array([90, 110, 150, 200, 250])
    poles = np.exp((-np.pi * widths + 2j * np.pi * hz) / 10_000)
    pulses = (np.arange(4000) % 125 == 0) * 0.01
    samples = scipy.signal.lfilter([1], np.poly([*poles, *poles.conj(), 0.85]).real, pulses)
    found = tracks(samples, 10_000, ceiling_hz=5000).mean(axis=0)
    np.testing.assert_allclose(found[:4], hz[:4], atol=20)
    np.testing.assert_allclose(found[4:], widths[:4], rtol=0.35)


@pytest.mark.parametrize("rate", [16_000, 44_100])
@pytest.mark.parametrize(("size", "f0_hz"), [(0.95, 95.0), (1.17, 180.0), (1.35, 210.0)])
@pytest.mark.parametrize("hz", VOWELS_HZ)
def test_the_ceiling_follows_the_talker(hz, size, f0_hz, rate):
    found = tracks(vowel(hz, rate, size, f0_hz), rate)[1]
    np.testing.assert_allclose(found[:4], size * np.array(hz), rtol=0.02, atol=f0_hz / 4)


@pytest.mark.parametrize("ceiling_hz", ["auto", 5500])
@pytest.mark.parametrize("rate", [8000, RATE])
@pytest.mark.parametrize("hz", VOWELS_HZ)
def test_the_ceiling_respects_a_telephone_band(hz, rate, ceiling_hz):
    samples = soxr.resample(vowel(hz, 8000, size=1.17), 8000, rate)
    found = tracks(samples, rate, ceiling_hz=ceiling_hz)
    np.testing.assert_allclose(found[1, :3], 1.17 * np.array(hz[:3]), rtol=0.05, atol=30)
    assert found[:, :4].max() < 4000


@pytest.mark.parametrize("ceiling_hz", ["auto", 5500])
@pytest.mark.parametrize(
    "samples", [np.zeros(4000), np.full(4000, 0.3), 0.1 * np.sin(0.1 * np.arange(4000))]
)
def test_no_formant_is_made_up(samples, ceiling_hz):
    assert not tracks(samples, ceiling_hz=ceiling_hz).any()


def test_level_offset_and_hum_do_not_matter():
    samples = vowel(VOWELS_HZ[1])
    hum = 0.1 * np.sin(2 * np.pi * 50 / RATE * np.arange(len(samples)))
    for changed in (samples / 1000, samples + 0.4, samples + hum):
        np.testing.assert_allclose(tracks(changed)[:, :4], tracks(samples)[:, :4], rtol=0.01)


def test_clipped_and_short_vowels_are_measured():
    hz = VOWELS_HZ[1]
    for samples in (np.clip(vowel(hz), -0.35, 0.35), vowel(hz, seconds=0.02)):
        np.testing.assert_allclose(tracks(samples)[1, :2], hz[:2], rtol=0.08)


def test_tracks_follow_a_glide_at_the_centres_of_equal_parts():
    ends = np.array([[700, 1200, 2500, 3500], [400, 2000, 2700, 3500]])
    found = tracks(vowel(ends, seconds=0.3), percent=[], points=5, values=["F2"])[:, 0]
    np.testing.assert_allclose(found, [1280, 1440, 1600, 1760, 1920], atol=35)


def test_gaps_are_filled_and_scaled_on_request():
    samples = np.concatenate([vowel(VOWELS_HZ[1]), np.zeros(3200)])
    plain = tracks(samples, percent=[25, 90], values=["F2"])
    assert plain[1, 0] == 0
    filled = tracks(samples, percent=[25, 90], values=["F2"], fill=True, scale="log")
    np.testing.assert_allclose(filled, np.log(plain[0, 0]), rtol=1e-5)


def test_a_segment_does_not_depend_on_its_batch_and_exports():
    audio = np.concatenate([*map(vowel, VOWELS_HZ), soxr.resample(vowel(VOWELS_HZ[0], 8000), 1, 2)])
    segments = np.array([[0, 3200], [3200, 6400], [6400, 9600], [9600, 12_800], [0, 0]])
    extractor = se.make("extractor", "formants", points=4, fill=True)
    together = extractor.segments(se.NUMPY, audio, segments, RATE)
    alone = [extractor.segments(se.NUMPY, audio, row[None], RATE)[0] for row in segments]
    np.testing.assert_allclose(together, alone, atol=0.01)
    se.testing.assert_parity(lambda xp, a, s: extractor.segments(xp, a, s, RATE), audio, segments)
