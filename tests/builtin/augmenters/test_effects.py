import numpy as np
import pytest
import scipy.signal
import soundfile

import speechecoc as se

RATE = 16000
NOISE = np.random.default_rng(1).normal(0, 0.1, 4 * RATE).astype(np.float32)
IMPULSE = np.eye(1, 2 * RATE, 100, np.float32)[0]


def changed(name, audio=NOISE, seed=0, copy=0, **options):
    augmenter = se.make("augmenter", name, **options)
    return augmenter.augment(audio.copy(), RATE, copy, np.random.default_rng(seed))


def decibels(audio):
    return 10 * np.log10(np.mean(audio**2))


def gain_db(audio, *hz):
    bins, before = scipy.signal.welch(NOISE, RATE, nperseg=1600)
    after = scipy.signal.welch(audio, RATE, nperseg=1600)[1]
    return np.interp(hz, bins, 10 * np.log10(after / before))


@pytest.mark.parametrize(
    ("name", "options"),
    [("babble", {})]
    + [("noise", {"kinds": [k]}) for k in ("white", "coloured", "fluctuating", "hum", "clicks")],
)
def test_the_ratio_is_that_to_the_speech_without_its_pauses(name, options):
    padded = np.pad(NOISE, 3 * RATE)
    added = changed(name, padded, snr_db=12, **options).audio - padded
    assert decibels(NOISE) - decibels(added) == pytest.approx(12, abs=0.05)


def test_the_babble_behind_one_word_does_not_hold_that_word():
    time = np.arange(RATE // 2) / RATE
    low, high = (np.sin(2 * np.pi * hz * time).astype(np.float32) for hz in (300, 2000))
    np.testing.assert_allclose(
        changed("babble", low).audio - low, changed("babble", high).audio - high, atol=1e-4
    )


def test_a_room_has_its_decay_and_its_share_of_direct_sound():
    heard = changed("room", IMPULSE, t60_seconds=0.5, direct_db=3).audio
    assert 10 * np.log10(heard[100] ** 2 / np.sum(heard[101:] ** 2)) == pytest.approx(3, abs=0.1)
    remaining_db = 10 * np.log10(np.cumsum(heard[::-1] ** 2.0)[::-1][[1600, 4800]])
    assert remaining_db[0] - remaining_db[1] == pytest.approx(24, abs=1.5)


def test_a_recorded_room_does_not_delay_the_sound(tmp_path):
    response = np.zeros(4000)
    response[[2000, 2500]] = 0.6, 0.9
    soundfile.write(tmp_path / "hall.WAV", response, RATE)
    heard = changed("room", IMPULSE, folder=str(tmp_path)).audio
    assert np.flatnonzero(np.abs(heard) > 0.01).tolist() == [100, 600]


@pytest.mark.parametrize("name", ["noise", "babble"])
def test_a_folder_gives_the_background(tmp_path, name):
    (tmp_path / "inner").mkdir()
    tone = np.sin(2 * np.pi * 1000 * np.arange(8000) / 8000)
    soundfile.write(tmp_path / "inner" / "tone.flac", 0.5 * tone, 8000)
    (tmp_path / "CREDITS.txt").write_text("not audio", encoding="utf-8")
    added = changed(name, folder=str(tmp_path)).audio - NOISE
    assert np.abs(np.fft.rfft(added)).argmax() == 4000


def test_a_folder_without_sound_is_named(tmp_path):
    with pytest.raises(se.InputError, match="absent: no such folder"):
        changed("noise", folder=str(tmp_path / "absent"))
    with pytest.raises(se.InputError, match="no audio to augment with"):
        changed("noise", folder=str(tmp_path))


def test_a_microphone_has_its_slope():
    gains = gain_db(changed("microphone", slope_db=4, ripple_db=0).audio, 500, 1000, 4000)
    np.testing.assert_allclose(np.diff(gains), [4, 8], atol=0.2)


def test_a_telephone_passes_only_its_band():
    gains = gain_db(changed("band", low_hz=300, high_hz=3400).audio, 300, 1500, 3400, 70, 4200)
    np.testing.assert_allclose(gains[:3], [-3, 0, -3], atol=0.4)
    assert gains[3] < -24
    assert gains[4] < -60


def test_clipping_is_at_a_share_of_the_peak():
    audio = np.array([0.1, -0.8, 0.3], np.float32)
    np.testing.assert_allclose(changed("clipping", audio, level=0.25).audio, [0.1, -0.2, 0.2])


def test_silence_moves_the_labels_and_leaves_the_speech():
    audio, _, delay = changed("silence", seconds=0.5, zeros=0, snr_db=40)
    assert delay == 0.5
    np.testing.assert_array_equal(audio[8000:-8000], NOISE)
    assert decibels(NOISE) - decibels(audio[:8000]) == pytest.approx(40, abs=2)
    assert not changed("silence", seconds=0.5, zeros=1).audio[:8000].any()


@pytest.mark.parametrize(("copy", "speed"), [(0, 0.8), (1, 1.25), (2, 0.8)])
def test_a_chain_composes_speeds_and_delays(copy, speed):
    pad = {"name": "silence", "seconds": 0.25, "zeros": 1}
    steps = [pad, {"name": "speed", "speeds": [0.8, 1.25]}, pad]
    result = changed("chain", IMPULSE, copy=copy, steps=steps)
    assert result.speed == speed
    assert result.audio.argmax() == pytest.approx(100 / speed + result.delay * RATE, abs=1)


def test_a_step_changes_its_share_of_recordings():
    steps = [{"name": "clipping", "probability": 0.3}]
    peaks = [changed("chain", IMPULSE, seed, steps=steps).audio.max() for seed in range(400)]
    assert np.mean(np.array(peaks) < 1) == pytest.approx(0.3, abs=0.06)


def test_a_chain_has_the_conditions_and_the_band_of_its_steps():
    chain = se.make("augmenter", "chain", steps=["clipping", {"name": "band", "high_hz": 3000}])
    assert list(chain.conditions()) == ["clipped", "telephone"]
    assert chain.lowest_band_hz == 3000
    assert se.make("augmenter", "chain", steps=["noise"]).lowest_band_hz is None
