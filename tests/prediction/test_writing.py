"""What ``predict`` writes, and what it will not write over."""

import json
import os
import shutil

import numpy as np
import onnx
import pandas as pd
import pytest
import soundfile
import soxr

import speechecoc as se


def as_textgrid(intervals, seconds):
    return se.toolkit.textgrid_text([se.Tier("phones", list(intervals))], seconds)


@pytest.fixture
def model(segment_run):
    return segment_run / "model.onnx"


@pytest.fixture
def anna(talkers, tmp_path):
    """A folder with one recording and its TextGrid, and that recording's tokens."""
    (folder := tmp_path / "anna").mkdir()
    audio = shutil.copy(talkers.parent / "talker01.wav", folder / "anna.wav")
    tokens = pd.read_csv(talkers).head(24)
    grid = as_textgrid(
        zip(tokens.start, tokens.end, tokens.label, strict=True), soundfile.info(audio).duration
    )
    (folder / "anna.TextGrid").write_text(grid, encoding="utf-8")
    return folder, tokens.assign(audio=audio)


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_users_own_labels_are_never_replaced(model, anna, tmp_path, link):
    grid = out = anna[0] / "anna.TextGrid"
    before = grid.read_bytes()
    if link:
        link(grid, out := tmp_path / "other.TextGrid")
    for overwrite in (False, True):
        with pytest.raises(se.InputError, match="is an input") as refusal:
            se.predict(model, [anna[0]], out, overwrite=overwrite)
        assert "--overwrite" not in str(refusal.value)
    assert grid.read_bytes() == before


def test_a_manifest_is_never_replaced_but_an_earlier_output_beside_it_is(model, anna):
    anna[1].to_csv(manifest := anna[0] / "tokens.csv", index=False)
    with pytest.raises(se.InputError, match="is an input"):
        se.predict(model, [manifest], manifest, overwrite=True)
    for _ in range(2):
        se.predict(model, [manifest], anna[0] / "out.csv", overwrite=True)
    assert len(pd.read_csv(anna[0] / "out.csv")) == 24


def test_the_csv_keeps_the_inputs_columns(model, frame_run, anna, tmp_path):
    tokens = anna[1].assign(word=[f"w{n}" for n in range(24)], predicted="old")
    tokens.to_csv(tmp_path / "in.csv", index=False)
    se.predict(model, [tmp_path / "in.csv"], tmp_path / "segments.csv")
    found = pd.read_csv(tmp_path / "segments.csv")
    assert found[["label", "speaker", "word"]].equals(tokens[["label", "speaker", "word"]])
    assert set(found.input_predicted) == {"old"} and "old" not in set(found.predicted)
    se.predict(frame_run / "model.onnx", [tmp_path / "in.csv"], tmp_path / "frames.csv")
    frames = pd.read_csv(tmp_path / "frames.csv")
    token = tokens.iloc[5]
    inside = frames[frames.start.between(token.start, token.end - 0.01)]
    assert set(zip(inside.label, inside.word, strict=True)) == {(token.label, "w5")}
    assert set(frames.speaker) == {"talker01"} and frames.word[frames.label == "sil"].isna().all()


def test_overlap_is_one_or_zero(model, anna, tmp_path):
    anna[1].assign(overlap=["1", *[""] * 23]).to_csv(tmp_path / "in.csv", index=False)
    se.predict(model, [tmp_path / "in.csv"], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).overlap.tolist() == ["1", *["0"] * 23]


def test_tokens_that_are_not_selected_are_counted_and_listed(model, anna, tmp_path, cli):
    anna[1].assign(label=["?", "?", "t", *anna[1].label[3:]]).to_csv(
        tmp_path / "in.csv", index=False
    )
    done = cli("predict", model, tmp_path / "in.csv")
    assert "3 segments labelled ? (2) t (1)" in done.err and len(done.out.splitlines()) == 22
    assert len(cli("predict", model, tmp_path / "in.csv", "--select", "all").out.splitlines()) == 25


def test_a_ctm_has_kaldis_utterance_ids_and_their_own_times(model, anna, tmp_path):
    files = {
        "wav.scp": f"rec {anna[0] / 'anna.wav'}",
        "segments": "first rec 0 1\nsecond rec 1 2",
        "ctm": "first 1 0.1 0.1 a\nsecond 1 0.25 0.15 i",
    }
    (folder := tmp_path / "kaldi").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")
    se.predict(model, [folder], tmp_path / "out.ctm")
    lines = (tmp_path / "out.ctm").read_text(encoding="utf-8").splitlines()
    assert [line.rpartition(" ")[0] for line in lines] == [
        "first 1 0.100 0.100",
        "second 1 0.250 0.150",
    ]


@pytest.mark.parametrize("run", ["segment_run", "frame_run"])
def test_a_ctm_gives_the_channel_of_a_stereo_file_apart_from_its_name(run, request, anna, tmp_path):
    audio, rate = soundfile.read(anna[0] / "anna.wav")
    soundfile.write(tmp_path / "x.wav", np.c_[audio, audio], rate)
    anna[1].assign(audio="x.wav", channel=["A", "B"] * 12).to_csv(tmp_path / "in.csv", index=False)
    se.predict(
        request.getfixturevalue(run) / "model.onnx", [tmp_path / "in.csv"], tmp_path / "o.ctm"
    )
    lines = (tmp_path / "o.ctm").read_text(encoding="utf-8").splitlines()
    assert {tuple(line.split()[:2]) for line in lines} == {("x", "1"), ("x", "2")}


@pytest.mark.parametrize("start", [0.3, 0.1 + 0.2 + 1e-16])
def test_segments_that_touch_but_for_rounding_are_adjacent(start):
    text = as_textgrid([(0.1, 0.1 + 0.2, "a"), (start, 0.7 - 0.1, "b")], 0.6)
    assert "overlap" not in text and "intervals: size = 3" in text and text.count("= 0.3\n") == 2


@pytest.mark.parametrize("suffix", ["csv", "ctm", "ark", "TextGrid"])
def test_a_latin_1_file_name_works(frame_run, talkers, tmp_path, suffix, cli):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(talkers.parent / "talker01.wav", folder / os.fsdecode(b"caf\xe9.wav"))
    assert cli("predict", frame_run / "model.onnx", folder, "--out", tmp_path / f"o.{suffix}").ok
    assert (b"phones" if suffix == "TextGrid" else b"caf") in (
        tmp_path / f"o.{suffix}"
    ).read_bytes()


def test_upsampled_telephone_audio_is_refused_unless_the_model_learned_it(
    model, quick_recipe, talkers, tmp_path
):
    narrow = shutil.copytree(talkers.parent, tmp_path / "narrow")
    for path in narrow.glob("*.wav"):
        halved = soxr.resample(soundfile.read(path)[0], 16000, 8000)
        soundfile.write(path, soxr.resample(halved, 8000, 16000), 16000)
    with pytest.raises(se.InputError, match=r"talker01\.wav: it holds nothing above [34]\d\d\d Hz"):
        se.predict(model, [narrow / talkers.name])
    se.run(quick_recipe, narrow / talkers.name, out=tmp_path / "own")
    assert (
        se.predict(tmp_path / "own" / "model.onnx", [narrow / talkers.name], tmp_path / "o.csv")
        == []
    )


def test_a_vowel_model_stops_at_transcripts_without_times(model, anna):
    (anna[0] / "anna.TextGrid").unlink()
    (anna[0] / "anna.lab").write_text("a sentence of several words\n", encoding="utf-8")
    with pytest.raises(se.InputError, match="anna: it has transcripts, but no labels with times"):
        se.predict(model, [anna[0]])


DAMAGE = {
    "labels": lambda labels: labels[1:],
    "priors": lambda priors: [*priors, 0.1],
    "task": lambda _: "segments",
    "hop_samples": lambda hop: 2 * hop,
    "window_samples": lambda size: size + 1,
    "sample_rate": str,
    "log_transitions": lambda rows: rows[1:],
    "label_rules": lambda _: None,
}


@pytest.mark.parametrize("key", [*DAMAGE, "left_context_frames"])
def test_metadata_that_disagrees_with_the_graph_is_refused(frame_run, talkers, tmp_path, key):
    stored = onnx.load(frame_run / "model.onnx")
    facts = json.loads(stored.metadata_props[0].value)
    value = facts.pop(key)
    facts |= {key: DAMAGE[key](value)} if key in DAMAGE else {}
    onnx.helper.set_model_props(stored, {"speechecoc": json.dumps(facts)})
    onnx.save(stored, tmp_path / "m.onnx")
    with pytest.raises(se.InputError, match=rf"m\.onnx is damaged.*{key}"):
        se.predict(tmp_path / "m.onnx", [talkers])
