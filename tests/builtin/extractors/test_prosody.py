import numpy as np
import parselmouth
import pytest

import speechecoc as se

RATE = 16_000
AUDIO = (0.1 + np.linspace(0.05, 0.5, RATE) * np.sin(0.2 * np.arange(RATE))).astype(np.float32)
SEGMENTS = np.array([[2000, 6000], [6000, 14_000]])


def extract(name, audio=AUDIO, **options):
    return se.make("extractor", name, **options).segments(se.NUMPY, audio, SEGMENTS, RATE)


def test_intensity_is_praats():
    praat = parselmouth.Sound(AUDIO.astype(float), RATE).to_intensity()
    expected = [praat.get_value(time) for time in SEGMENTS.mean(axis=1) / RATE]
    np.testing.assert_allclose(extract("intensity", points=1)[:, 0, 0], expected, atol=0.1)


def test_relative_intensity_ignores_the_recording_level():
    loud, quiet = (extract("intensity", AUDIO * gain, relative=True) for gain in (1, 0.1))
    np.testing.assert_allclose(loud, quiet, atol=0.01)


def test_duration_is_in_seconds_or_their_logarithm():
    np.testing.assert_allclose(extract("duration"), [[0.25], [0.5]])
    np.testing.assert_allclose(extract("duration", scale="log"), np.log([[0.25], [0.5]]), rtol=1e-6)


@pytest.mark.parametrize("name", ["intensity", "duration"])
def test_they_export(name):
    extractor = se.make("extractor", name)
    se.testing.assert_parity(lambda xp, a, s: extractor.segments(xp, a, s, RATE), AUDIO, SEGMENTS)
