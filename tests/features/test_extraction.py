import importlib
import os
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.features import cache, of_segments, pieces
from speechecoc.features.frames import FrameFeatures
from speechecoc.features.grid import FrameGrid
from speechecoc.features.of_frames import frame_rows
from speechecoc.features.pieces import cut, sample_bounds
from speechecoc.features.pooled import SegmentFeatures

RATE = 16000


def extract_segments(extractor, segments, rate, **options):
    pooled = (
        extractor
        if isinstance(extractor, se.toolkit.Pooled)
        else se.toolkit.Pooled(extractor=extractor)
    )
    return of_segments.extract_segments(SegmentFeatures((pooled,), rate), segments, **options)


def mfcc(**options):
    return se.toolkit.Pooled(extractor=se.make("extractor", "mfcc", **options), points=3)


@pytest.fixture
def segments(talkers, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path / "cache"))
    return open_corpus(shutil.copytree(talkers.parent, tmp_path / "corpus") / talkers.name).segments


@pytest.fixture
def computed(monkeypatch):
    """The recordings whose features were computed and not loaded."""
    names, original = [], of_segments.map_segments

    def spy(function, requests, *options):
        names.extend(recording.name for recording, _ in requests)
        return original(function, requests, *options)

    monkeypatch.setattr(of_segments, "map_segments", spy)
    return names


def test_pieces_of_a_long_recording_equal_slices_of_the_whole(tmp_path):
    rng = np.random.default_rng(0)
    soundfile.write(tmp_path / "long.wav", rng.uniform(-0.5, 0.5, 3_000_000), 22050)
    recording = se.Recording(tmp_path / "long.wav", "long.wav")
    whole = np.pad(se.read_audio(recording, RATE), 600_000)
    starts = rng.integers(-50_000, 2_200_000, 40)
    bounds = np.stack([starts, starts + rng.integers(1, 400_000, 40)], axis=1)
    found = dict(cut(recording, RATE, bounds))
    for index, (start, stop) in enumerate(bounds + 600_000):
        np.testing.assert_array_equal(found[index], whole[start:stop])


@pytest.mark.parametrize(
    ("name", "rate", "tolerance"),
    [("x.wav", RATE, 0), ("x.flac", RATE, 0), ("x.wav", 22050, 1e-5), ("x.mp3", RATE, 0)],
)
def test_pieces_after_long_gaps_equal_slices_of_the_whole(tmp_path, name, rate, tolerance):
    soundfile.write(tmp_path / name, np.random.default_rng(0).uniform(-0.5, 0.5, 100 * rate), rate)
    recording = se.Recording(tmp_path / name, name)
    whole = np.pad(se.read_audio(recording, RATE), (0, 60 * RATE))
    seconds = [[31, 31.2], [31.1, 33], [99.5, 100.5], [150, 151]]
    bounds = np.round(np.array(seconds) * RATE).astype(int)
    for index, piece in cut(recording, RATE, bounds):
        np.testing.assert_allclose(piece, whole[slice(*bounds[index])], rtol=0, atol=tolerance)


def test_a_long_recording_is_shared_out_with_the_same_features(segments, computed, monkeypatch):
    own = [segment for segment in segments if segment.speaker == "talker01"][::-1]
    whole = extract_segments(mfcc(), own, RATE)[0]
    monkeypatch.setattr(pieces, "STRETCH_SECONDS", 2)
    monkeypatch.setattr(pieces, "GAP_SECONDS", 1)
    computed.clear()
    np.testing.assert_allclose(extract_segments(mfcc(), own, RATE)[0], whole, atol=1e-3)
    assert len(computed) == 3


def test_batched_segments_equal_each_on_its_own_recording(segments):
    shuffled = [segments[i] for i in np.random.default_rng(0).permutation(len(segments))]
    values, kept, skipped = extract_segments(mfcc(), shuffled, RATE, jobs=2)
    assert kept.tolist() == list(range(len(segments))) and not skipped
    for row, segment in list(zip(values, shuffled, strict=True))[::10]:
        audio = se.read_audio(segment.recording, RATE)
        alone = mfcc().segments(se.NUMPY, audio, sample_bounds([segment], RATE), RATE)
        np.testing.assert_allclose(row, alone[0], atol=1e-3)


def test_frames_from_blocks_equal_those_of_the_whole_utterance(segments):
    wide = se.make("extractor", "log_mel", window_seconds=0.05)
    deltas = se.make("transform", "deltas")
    features = FrameFeatures(
        (se.make("extractor", "mfcc"), wide), (deltas,), (0,), FrameGrid(RATE, 400, 160)
    )
    audio = se.read_audio(segments[0].recording, RATE)
    utterance = replace(segments[0], start=0, end=len(audio) / RATE)
    [(_, frames, _)] = frame_rows(features, [utterance], jobs=1)
    assert len(frames) == 1 + (len(audio) - 400) // 160
    np.testing.assert_allclose(
        frames, features.around(se.NUMPY, audio, 0, len(frames))[0], atol=1e-3
    )


def test_only_changed_audio_or_options_are_extracted_again(segments, computed):
    first = extract_segments(mfcc(), segments, RATE)[0]
    computed.clear()
    np.testing.assert_array_equal(extract_segments(mfcc(), segments, RATE)[0], first)
    assert computed == []
    path = segments[0].recording.path
    soundfile.write(path, soundfile.read(path)[0] / 2, RATE)
    extract_segments(mfcc(), segments, RATE)
    assert computed == [path.name]
    assert extract_segments(mfcc(coefficients=5), segments, RATE)[0].shape[1] == 15


def test_a_plugin_that_is_edited_and_reloaded_is_extracted_again(segments, tmp_path, monkeypatch):
    def write(scale):
        file.write_text(
            "import speechecoc as se\n"
            "class Scaled(se.SegmentExtractor):\n"
            "    def segments(self, xp, audio, segments, rate):\n"
            f"        return xp.astype(segments * 0 + {scale}, xp.float32)\n",
            encoding="utf-8",
        )

    def extracted():
        return extract_segments(module.Scaled(), segments, RATE)[0].mean()

    file = tmp_path / "scaled.py"
    write(1)
    os.utime(file, (1e9, 1e9))
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("scaled")
    assert extracted() == 1 and len(cache.entries()) == 6
    write(20)
    assert extracted() == 1
    importlib.reload(module)
    assert extracted() == 20
    monkeypatch.setattr(cache, "IMPORTED_AT", time.time())  # Python is restarted.
    assert extracted() == 20 and len(cache.entries()) == 12


def test_damaged_and_lost_entries_are_extracted_again(segments, computed):
    first = extract_segments(mfcc(), segments, RATE)[0]
    flipped, short, lost, *_ = sorted(cache.cache_folder().iterdir())
    content = bytearray(flipped.read_bytes())
    content[300] ^= 1
    flipped.write_bytes(content)
    short.write_bytes(short.read_bytes()[:200])
    lost.unlink()
    computed.clear()
    np.testing.assert_allclose(extract_segments(mfcc(), segments, RATE)[0], first, atol=1e-3)
    assert len(computed) == 3


def test_a_full_disk_costs_only_the_cache(segments, monkeypatch):
    def full(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(cache.cache_folder()), "write_bytes", full)
    assert len(extract_segments(mfcc(), segments, RATE)[0]) == len(segments)
    assert {file.name for file in cache.cache_folder().iterdir()} <= {cache.LEDGER}


def test_the_cache_can_be_seen_limited_and_cleared(segments, cli):
    extract_segments(mfcc(), segments, RATE)
    assert "6 entries" in cli("cache").out
    assert "2 entries" in cli("cache", "--limit", 2.5 * cache.entries()[0][1] / 1e9).out
    extract_segments(mfcc(), segments, RATE)
    assert len(cache.entries()) == 2
    assert "0 entries" in cli("cache", "--clear").out


def test_many_small_runs_keep_the_limit_and_list_the_cache_only_to_trim(segments, monkeypatch):
    extract_segments(mfcc(), segments[:1], RATE)
    size = cache.entries()[0][1]
    cache.set_limit(20.5 * size / 1e9)
    listings, entries = [], cache.entries
    monkeypatch.setattr(cache, "entries", lambda: listings.append(1) or entries())
    for segment in segments[1:22]:
        extract_segments(mfcc(), [segment], RATE)
        assert len(entries()) <= 20
    assert len(listings) == 1


@pytest.mark.parametrize("where", ["option", "constant", "inline"])
def test_a_change_to_a_file_that_an_extractor_reads_is_seen(segments, tmp_path, monkeypatch, where):
    gain = tmp_path / "gain.txt"
    source = {"option": "self.file", "constant": "FILE", "inline": repr(str(gain))}[where]
    module = tmp_path / f"gained_{where}.py"
    # The first two change only late segments, which a probe with a short sound would miss.
    module.write_text(
        "import numpy as np, speechecoc as se\n"
        f"FILE = {str(gain) if where == 'constant' else ''!r}\n"
        "class Gained(se.SegmentExtractor):\n"
        f"    file: str = {str(gain) if where == 'option' else ''!r}\n"
        "    def segments(self, xp, audio, segments, rate):\n"
        f"        late = segments[:, 1:] > {0 if where == 'inline' else 8000}\n"
        f"        return late * np.loadtxt({source})\n",
        encoding="utf-8",
    )
    os.utime(module, (1e9, 1e9))
    monkeypatch.syspath_prepend(tmp_path)
    extractor = importlib.import_module(module.stem).Gained()
    for value in (1, 2):
        gain.write_text(str(value), encoding="utf-8")
        assert extract_segments(extractor, segments, RATE)[0].max() == value
    assert len(cache.entries()) == 12
