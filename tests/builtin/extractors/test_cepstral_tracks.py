"""`warped_mfcc` and `word_mfcc`."""

import numpy as np
import pytest

import speechecoc as se

RATE = 16000
BOTH = pytest.mark.parametrize("name", ["warped_mfcc", "word_mfcc"])


def vowel(f0=120, formants=(500, 1500, 2500, 3500), seconds=0.3, rate=RATE):
    """Harmonics under the resonances of a tube, over a little noise."""
    hz = np.arange(f0, 0.49 * rate, f0)
    gains = np.prod([1 / np.abs(1 - (hz / f) ** 2 + 0.2j * hz / f) for f in formants], axis=0)
    wave = gains @ np.sin(2 * np.pi * np.outer(hz, np.arange(round(seconds * rate)) / rate))
    noise = np.random.default_rng(0).normal(0, 1e-5, len(wave))
    return (0.3 * wave / np.abs(wave).max() + noise).astype(np.float32)


def tracks(name, audio, rate=RATE, inset=0, **options):
    segments = np.array([[inset, len(audio) - inset]])
    return se.make("extractor", name, **options).segments(se.NUMPY, audio, segments, rate)[0]


def distance(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


def test_warping_brings_a_small_talker_close_to_a_large_one():
    large = vowel()
    small = vowel(240, 2**0.3 * np.array([500, 1500, 2500, 3500]))
    options = {"inset": 800, "coefficients": 10, "bands": 16, "high_hz": 3500}
    warped, plain = (
        distance(*(tracks("warped_mfcc", a, exponent=e, **options) for a in (large, small)))
        for e in (0.3, 0)
    )
    assert warped < plain / 3


def test_silence_around_a_word_takes_up_no_points():
    word = np.concatenate([vowel(), vowel(formants=(300, 2300, 3000, 3700))])
    late = np.pad(word, (8000, 1000)) + np.random.default_rng(1).normal(0, 1e-4, len(word) + 9000)
    plain = tracks("word_mfcc", word)
    assert distance(tracks("word_mfcc", late.astype(np.float32)), plain) < 0.3 * distance(
        plain[::-1], plain
    )


@BOTH
def test_gain_does_not_matter(name):
    np.testing.assert_allclose(tracks(name, vowel() / 30), tracks(name, vowel()), atol=0.02)


@BOTH
@pytest.mark.parametrize("rate", [8000, 44100])
def test_silence_and_tiny_or_shrill_segments_are_finite(name, rate):
    for audio in (np.zeros(900, np.float32), vowel(rate=rate)[:3], vowel(580, rate=rate)):
        assert np.isfinite(tracks(name, audio, rate)).all()


@BOTH
def test_a_segment_depends_only_on_audio_within_its_context(name):
    extractor, audio = se.make("extractor", name), vowel(seconds=0.5)
    margin = int(extractor.context_seconds * RATE) + 1
    other = np.random.default_rng(2).normal(0, 0.5, len(audio)).astype(np.float32)
    other[3000 - margin : 3600 + margin] = audio[3000 - margin : 3600 + margin]
    alone = extractor.segments(se.NUMPY, audio, np.array([[3000, 3600]]), RATE)
    among = extractor.segments(se.NUMPY, other, np.array([[3000, 3600], [0, 2000]]), RATE)
    np.testing.assert_allclose(among[:1], alone, atol=1e-2)


@BOTH
def test_the_graph_agrees_with_numpy(name):
    extractor = se.make("extractor", name)
    se.testing.assert_parity(
        lambda xp, audio, segments: extractor.segments(xp, audio, segments, RATE),
        np.concatenate([vowel(), vowel(220)]),
        np.array([[500, 4000], [5000, 5640], [0, 9600]]),
        tolerance=5e-3,
    )


def test_a_word_in_half_a_minute_of_room_tone_has_its_own_tracks():
    word = np.concatenate([vowel(), vowel(formants=(300, 2300, 3000, 3700))])
    long = np.pad(word, (21 * RATE, 9 * RATE))
    long += np.random.default_rng(1).normal(0, 1e-4, len(long))
    plain = tracks("word_mfcc", word)
    found = tracks("word_mfcc", long, search_over_seconds=1)
    assert distance(found, plain) < 0.3 * distance(plain[::-1], plain)


def test_a_narrow_range_hides_noise_between_the_formants():
    noisy = vowel() + np.random.default_rng(1).normal(0, 0.002, 4800).astype(np.float32)
    wide, narrow = (
        distance(*(tracks("warped_mfcc", x, range_db=db) for x in (vowel(), noisy)))
        for db in (60, 10)
    )
    assert narrow < 0.5 * wide
