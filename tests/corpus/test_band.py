import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal

import speechecoc as se
from speechecoc.corpus.band import band_hz, recording_band_hz


def as_int16(sound, dither=0):
    noise = np.random.default_rng(0).triangular(-1, 0, 1, len(sound))
    return (np.round(sound * 32768 + dither * noise) / 32768).astype(np.float32)


def telephone(narrow):
    passed = signal.sosfilt(signal.butter(4, [300, 3400], "band", fs=8000, output="sos"), narrow)
    return soxr.resample(passed, 8000, 16000)


UPSAMPLERS = {
    "soxr": lambda narrow: soxr.resample(narrow, 8000, 16000),
    "polyphase": lambda narrow: signal.resample_poly(narrow, 2, 1),
    "fourier": lambda narrow: signal.resample(narrow, 2 * len(narrow)),
    "repeated": lambda narrow: np.repeat(narrow, 2),
    "telephone": telephone,
}


def pink(samples):
    white = np.random.default_rng(1).normal(0, 0.03, samples)
    return signal.lfilter([1], [1, -0.9], white).astype(np.float32)


@pytest.mark.parametrize("dither", [0, 1])
@pytest.mark.parametrize("name", UPSAMPLERS)
def test_upsampled_audio_keeps_its_old_band(name, dither):
    assert 3400 <= band_hz(as_int16(UPSAMPLERS[name](pink(8000)), dither), 16000) <= 4100


@pytest.mark.parametrize("pitch", [100, 125, 200, 320])
def test_a_steady_dull_vowel_is_wide_band(pitch):
    sound = (np.arange(16000) % (16000 // pitch) == 0).astype(float)
    for hz in (0, 300, 800, 2400, 3300):
        radius = np.exp(-np.pi * 100 / 16000)
        poles = [1, -2 * radius * np.cos(2 * np.pi * hz / 16000), radius**2]
        sound = signal.lfilter([1], poles, sound)
    assert band_hz(as_int16(0.5 * sound / abs(sound).max(), dither=1), 16000) == 8000


@pytest.mark.parametrize("sound", [np.zeros(0), np.zeros(16000), telephone(pink(400))])
def test_too_little_sound_is_given_the_benefit_of_the_doubt(sound):
    assert band_hz(sound.astype(np.float32), 16000) == 8000


@pytest.mark.parametrize(("source", "seconds"), [(8000, 2), (16000, 20), (11025, 20)])
def test_a_recording_is_judged_at_its_own_rate(tmp_path, source, seconds):
    sound = signal.resample_poly(pink(source * seconds), 44100, source)
    if seconds > 10:
        sound[: 44100 * 8] = 0
    soundfile.write(tmp_path / "a.wav", sound, 44100)
    found = recording_band_hz(se.Recording(tmp_path / "a.wav", "a.wav"))
    assert found == pytest.approx(source / 2, rel=0.03)


@pytest.mark.parametrize("corpus", ["hillenbrand", "emodb"])
def test_real_speech_is_told_from_its_telephone_copy(data, corpus):
    paths = sorted((data / corpus).rglob("*.flac"))[::40]
    assert len(paths) > 10
    for path in paths:
        sound = se.read_audio(se.Recording(path, path.name), 16000)
        assert band_hz(sound, 16000) > 5600, path
        assert band_hz(as_int16(sound / 30), 16000) > 5600, path
        assert band_hz(as_int16(telephone(soxr.resample(sound, 16000, 8000))), 16000) < 4100, path
