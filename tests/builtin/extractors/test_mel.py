import subprocess
import sys

import numpy as np
import pytest

import speechecoc as se


def noise(samples):
    return np.random.default_rng(0).normal(0, 0.05, samples).astype(np.float32)


def framed(extractor, audio, rate=16000):
    size, hop = round(extractor.window_seconds * rate), rate // 100
    windows = se.NUMPY.frame(audio, 0, 1 + (len(audio) - size) // hop, size, hop)
    return extractor.frames(se.NUMPY, windows, rate)


@pytest.mark.parametrize(
    ("rate", "n_fft", "options", "theirs"),
    [
        (16000, 512, {}, {"n_mels": 40}),
        (8000, 256, {"bands": 23, "scale": "htk"}, {"n_mels": 23, "htk": True}),
        (44100, 2048, {"low_hz": 80, "high_hz": 5000}, {"n_mels": 40, "fmin": 80, "fmax": 5000}),
    ],
)
def test_log_mel_and_mfcc_match_librosa(rate, n_fft, options, theirs):
    import librosa

    audio, size = noise(rate // 2), round(0.025 * rate)
    # librosa centres the window in the transform's length.
    padded = np.pad(audio, ((n_fft - size) // 2, (n_fft - size + 1) // 2))
    power = librosa.feature.melspectrogram(
        y=padded,
        sr=rate,
        n_fft=n_fft,
        win_length=size,
        hop_length=rate // 100,
        center=False,
        **theirs,
    )
    decibels = librosa.power_to_db(power, top_db=None)
    ours = framed(se.make("extractor", "log_mel", **options), audio, rate)
    np.testing.assert_allclose(ours, decibels.T, atol=1e-3)
    ours = framed(se.make("extractor", "mfcc", **options), audio, rate)
    np.testing.assert_allclose(ours, librosa.feature.mfcc(S=decibels, n_mfcc=13).T, atol=2e-3)


def test_early_frames_do_not_change_when_loud_audio_follows():
    mfcc = se.make("extractor", "mfcc")
    quiet = noise(2048) * 1e-4
    alone = framed(mfcc, quiet)
    followed = framed(mfcc, np.concatenate([quiet, noise(4000) * 5]))
    np.testing.assert_allclose(followed[: len(alone)], alone, atol=1e-3)


def test_bands_end_at_half_the_sample_rate():
    asked, default = (se.make("extractor", "log_mel", high_hz=hz) for hz in (7000, None))
    np.testing.assert_array_equal(
        framed(asked, noise(800), 8000), framed(default, noise(800), 8000)
    )


def test_silence_lies_on_the_floor():
    values = framed(se.make("extractor", "log_mel", floor_db=-70), np.zeros(800, np.float32))
    np.testing.assert_allclose(values, -70, atol=1e-4)


@pytest.mark.parametrize("name", ["mfcc", "log_mel"])
def test_the_graph_agrees_with_numpy(name):
    extractor = se.make("extractor", name)
    windows = noise(4000).reshape(10, 400)
    windows[3] = 0
    se.testing.assert_parity(lambda xp, w: extractor.frames(xp, w, 16000), windows, tolerance=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"low_hz": 8000}, "end the bands at 8000 Hz"),
        ({"bands": 400}, "fewer bands"),
        ({"bands": 10}, "10 bands cannot give 13"),
    ],
)
def test_impossible_settings_are_refused_with_the_cause(options, cause):
    with pytest.raises(se.InputError, match=cause):
        framed(se.make("extractor", "mfcc", **options), noise(800))


def test_mfcc_loads_no_compiler():
    program = (
        "import sys, numpy, speechecoc as se;"
        "se.make('extractor', 'mfcc').frames(se.NUMPY, numpy.zeros((1, 400)), 16000);"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
