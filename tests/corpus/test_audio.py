import os
import sys

import numpy as np
import pytest
import soundfile
import soxr

import speechecoc as se
from speechecoc.corpus import audio


def recording(path, channel=None):
    return se.Recording(path, path.name, channel)


def chirp(rate, seconds=1.0):
    t = np.arange(round(rate * seconds)) / rate
    return 0.4 * np.sin(2 * np.pi * (200 + 500 * t) * t)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "ogg"])
@pytest.mark.parametrize("rate", [44100, 16000])
def test_blocks_equal_one_whole_decode(tmp_path, monkeypatch, suffix, rate):
    path = tmp_path / f"a.{suffix}"
    noise = np.random.default_rng(0).normal(0, 0.05, 44100)
    soundfile.write(path, chirp(44100) + noise, 44100)
    whole = se.read_audio(recording(path), rate)
    monkeypatch.setattr(audio, "BLOCK_SAMPLES", 4410)
    blocks = list(se.toolkit.stream_audio(recording(path), rate))
    assert len(blocks) > 5 and all(block.dtype == np.float32 for block in blocks)
    np.testing.assert_array_equal(np.concatenate(blocks), whole)
    reference = soxr.resample(soundfile.read(path, dtype="float32")[0], 44100, rate)
    np.testing.assert_allclose(whole, reference, atol=1e-5)


@pytest.mark.parametrize("rate", [44100, 16000])
def test_an_mp3_without_its_length_tag_is_never_read_in_part(tmp_path, rate):
    path = tmp_path / "a.mp3"
    sound = np.r_[np.random.default_rng(0).normal(0, 0.2, rate), np.zeros(rate)]

    def write_untagged(mode):
        soundfile.write(path, sound, rate, bitrate_mode=mode, compression_level=0.5)
        tagged = path.read_bytes()
        path.write_bytes(b"ID3\3\0\0\0\0\1\0" + bytes(128) + tagged[tagged.index(tagged[:2], 4) :])

    write_untagged("CONSTANT")
    assert len(se.read_audio(recording(path), rate)) >= 2 * rate
    write_untagged("VARIABLE")
    with pytest.raises(se.InputError, match="variable-bit-rate"):
        se.read_audio(recording(path), rate)


def test_integers_and_floats_give_the_same_samples(tmp_path):
    samples = (chirp(16000) * 32767).astype(np.int16)
    soundfile.write(tmp_path / "i.wav", samples, 16000)
    soundfile.write(tmp_path / "f.wav", samples / 32768, 16000, "FLOAT")
    read = [se.read_audio(recording(tmp_path / name), 16000) for name in ("i.wav", "f.wav")]
    np.testing.assert_array_equal(*read)


@pytest.mark.parametrize("damage", [np.nan, np.inf, 1e30])
def test_impossible_floats_are_refused(tmp_path, damage):
    soundfile.write(tmp_path / "a.wav", np.r_[chirp(8000), damage], 8000, "FLOAT")
    with pytest.raises(se.InputError, match=r"a\.wav.*NaN"):
        se.read_audio(recording(tmp_path / "a.wav"), 8000)


@pytest.mark.parametrize(("scale", "expected"), [(5, 5), (250, 250 / 128), (2**31, 2)])
def test_floats_far_over_full_scale_are_turned_down(tmp_path, scale, expected):
    soundfile.write(tmp_path / "a.wav", chirp(8000) * scale, 8000, "FLOAT")
    read = se.read_audio(recording(tmp_path / "a.wav"), 8000)
    np.testing.assert_allclose(read, chirp(8000) * expected, atol=1e-6)


def test_int16_values_saved_as_floats_are_the_int16_sound(tmp_path):
    samples = np.round(chirp(8000) * 3000)
    soundfile.write(tmp_path / "a.wav", samples, 8000, "FLOAT")
    assert (se.read_audio(recording(tmp_path / "a.wav"), 8000) == samples / 32768).all()


def test_a_click_does_not_turn_a_float_file_down(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.r_[chirp(8000), 500], 8000, "FLOAT")
    read = se.read_audio(recording(tmp_path / "a.wav"), 8000)
    np.testing.assert_allclose(read[:-1], chirp(8000), atol=1e-6)


@pytest.mark.parametrize("gains", [(1, -1), (1, -0.8), (1, 1, -1, -1), (0, 1, -1), (1, -0.5, -0.5)])
@pytest.mark.parametrize("suffix", ["wav", "ogg"])
def test_inverted_channels_add_up(tmp_path, gains, suffix):
    noise = np.random.default_rng(0).normal(0, 0.002, (16000, len(gains)))
    soundfile.write(tmp_path / f"a.{suffix}", np.outer(chirp(16000), gains) + noise, 16000)
    read = se.read_audio(recording(tmp_path / f"a.{suffix}"), 16000)
    assert np.std(read - chirp(16000) * np.abs(gains).mean()) < 0.02


def test_two_talkers_keep_their_plain_mean(tmp_path):
    both = np.random.default_rng(0).normal(0, 0.1, (8000, 2))
    soundfile.write(tmp_path / "a.wav", both, 8000, "FLOAT")
    read = se.read_audio(recording(tmp_path / "a.wav"), 8000)
    np.testing.assert_allclose(read, both.mean(axis=1), atol=1e-7)


def test_polarity_and_gain_are_the_same_wherever_reading_starts(tmp_path):
    sound = np.r_[np.zeros(8000 * 140), 200 * chirp(8000, 2), chirp(8000, 2)]
    soundfile.write(tmp_path / "a.wav", np.c_[sound, -sound], 8000, "FLOAT")
    for second in (0, 141, 143):
        read = np.concatenate(
            [*se.toolkit.stream_audio(recording(tmp_path / "a.wav"), 8000, second)]
        )
        np.testing.assert_allclose(read, sound[8000 * second :] / 128, atol=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_a_name_in_latin_1_is_read(tmp_path, suffix):
    soundfile.write(tmp_path / f"a.{suffix}", np.c_[chirp(16000), -chirp(16000)], 16000)
    path = (tmp_path / f"a.{suffix}").rename(tmp_path / os.fsdecode(b"caf\xe9." + suffix.encode()))
    assert se.audio_info(path).channels == 2
    assert np.std(se.read_audio(recording(path), 16000)[:16000] - chirp(16000)) < 0.02


@pytest.mark.parametrize("name", ["A.WAV", "a.wav"])
@pytest.mark.parametrize("form", ["NIST", "WAV"])
def test_the_content_decides_the_format(tmp_path, name, form):
    soundfile.write(tmp_path / name, chirp(8000), 8000, format=form)
    samples = se.read_audio(recording(tmp_path / name), 8000)
    np.testing.assert_allclose(samples, chirp(8000), atol=1e-4)


def test_shorten_is_named_with_its_converter(tmp_path):
    header = (
        b"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 16000\nsample_n_bytes -i 2\n"
        b"sample_count -i 100\nsample_byte_format -s2 01\n"
        b"sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    (tmp_path / "a.wv1").write_bytes(header.ljust(1024) + b"ajkg" + bytes(200))
    with pytest.raises(se.InputError, match=r"shorten.*sph2pipe"):
        se.audio_info(tmp_path / "a.wv1")


def test_channels_are_mixed_or_chosen(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.tile([0.5, -0.25], (100, 1)), 8000)
    levels = [se.read_audio(recording(path, channel), 8000)[0] for channel in (None, 0, 1)]
    assert levels == [0.125, 0.5, -0.25]
    for channel in (2, -1):
        with pytest.raises(se.InputError, match="no channel"):
            se.read_audio(recording(path, channel), 8000)


def test_no_samples_give_an_empty_array(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(0), 8000)
    assert se.read_audio(recording(tmp_path / "a.wav"), 16000).shape == (0,)


def test_a_recording_past_the_limit_is_refused(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "a.wav", chirp(8000, 4), 8000)
    monkeypatch.setattr(audio, "MAX_RECORDING_HOURS", 0.001)
    with pytest.raises(se.InputError, match="the limit is"):
        se.audio_info(tmp_path / "a.wav")


def test_a_file_that_is_cut_off_is_refused(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, chirp(16000, 3), 16000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(se.InputError, match=r"a\.flac: unreadable"):
        se.read_audio(recording(path), 16000)


def test_one_recording_in_every_rate_and_type_is_the_same_sound(data):
    read = {
        path.stem: se.read_audio(recording(path), 16000)
        for path in (data / "formats/audio").glob("clb_a0001_*")
    }
    reference = read["clb_a0001_pcm16"]
    assert len(read) == 8
    for name, samples in read.items():
        assert abs(len(samples) - len(reference)) <= 1, name
        assert np.corrcoef(samples[:58000], reference[:58000])[0, 1] > 0.99, name


def test_every_sample_file_streams_what_its_header_promises(data, monkeypatch):
    monkeypatch.setattr(audio, "BLOCK_SAMPLES", 5000)
    for path in (data / "formats/audio").iterdir():
        whole, rate = soundfile.read(path, dtype="float32", always_2d=True)
        samples = se.read_audio(recording(path), rate)
        np.testing.assert_allclose(samples, whole.mean(axis=1), atol=1e-6, err_msg=path.name)
        assert se.audio_info(path).seconds == pytest.approx(len(samples) / rate, abs=0.03), path
