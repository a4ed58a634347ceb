import json
import os
import shutil

import kaldiio
import numpy as np
import onnx
import pandas as pd
import parselmouth
import pytest
import soundfile
import soxr
from parselmouth.praat import call

import speechecoc as se
from speechecoc.features import frames, pieces
from speechecoc.host import parallel
from speechecoc.tasks.frames import scoring
from speechecoc.tasks.segments import classifying


def predicted(model, inputs, out):
    se.predict(model / "model.onnx", inputs, out)
    return pd.read_csv(out)


def praat_intervals(path, tier=1):
    grid = parselmouth.read(str(path))
    numbers = range(1, call(grid, "Get number of intervals", tier) + 1)
    return [
        (
            call(grid, "Get end time of interval", tier, n),
            call(grid, "Get label of interval", tier, n),
        )
        for n in numbers
    ]


def test_the_csv_has_the_documented_columns(segment_run, talkers, tmp_path):
    table = predicted(segment_run, [talkers], tmp_path / "out.csv")
    assert list(table.columns[:5]) == ["audio", "start", "end", "predicted", "p_a"]
    assert table.label.tolist() == pd.read_csv(talkers).label.tolist()
    assert (table.predicted == table.label).mean() > 0.9


@pytest.mark.parametrize(
    ("rate", "subtype"), [(22050, "PCM_16"), (44100, "FLOAT"), (48000, "PCM_24")]
)
def test_rate_and_sample_format_do_not_change_labels(segment_run, talkers, tmp_path, rate, subtype):
    for path in talkers.parent.glob("*.wav"):
        audio = soxr.resample(soundfile.read(path)[0], 16000, rate)
        soundfile.write(tmp_path / path.name, np.c_[audio, audio], rate, subtype)
    converted = predicted(segment_run, [shutil.copy(talkers, tmp_path)], tmp_path / "new.csv")
    assert converted.predicted.equals(
        predicted(segment_run, [talkers], tmp_path / "old.csv").predicted
    )


def test_predict_selects_vowels_as_training_did(segment_run, talkers, tmp_path):
    table = pd.read_csv(talkers).head(6).assign(label=["AA1", "Y", "T", "IY0", "S", "sil"])
    table.assign(audio=talkers.parent / "talker01.wav").to_csv(tmp_path / "in.csv", index=False)
    assert predicted(segment_run, [tmp_path / "in.csv"], tmp_path / "out.csv").label.tolist() == [
        "AA1",
        "IY0",
    ]


def test_a_missing_band_is_refused_and_other_files_go_on(segment_run, talkers, tmp_path):
    soundfile.write(tmp_path / "phone.wav", np.zeros(8000), 8000)
    model, good = segment_run / "model.onnx", talkers
    with pytest.raises(se.InputError, match=r"phone\.wav.*band from 4000 to 8000 Hz"):
        se.predict(model, [tmp_path / "phone.wav"], tmp_path / "out.csv")
    skipped = se.predict(
        model, [tmp_path / "phone.wav", tmp_path / "gone.wav", good], tmp_path / "out.csv"
    )
    assert (len(skipped), len(pd.read_csv(tmp_path / "out.csv"))) == (2, 144)


def test_a_damaged_foreign_or_newer_model_is_named(segment_run, talkers, tmp_path):
    content = (segment_run / "model.onnx").read_bytes()
    foreign, newer = onnx.load_from_string(content), onnx.load_from_string(content)
    onnx.helper.set_model_props(foreign, {})
    onnx.helper.set_model_props(newer, {"speechecoc": json.dumps({"format": 99})})
    cases = {
        "damaged": content[:-5000],
        "not a speechecoc": foreign.SerializeToString(),
        "format 99": newer.SerializeToString(),
    }
    for number, (message, stored) in enumerate(cases.items()):
        (path := tmp_path / f"{number}.onnx").write_bytes(stored)
        with pytest.raises(se.InputError, match=f"{number}.onnx.*{message}"):
            se.predict(path, [talkers])


def test_kaldiio_reads_the_archive_and_equal_stems_stay_apart(frame_run, talkers, tmp_path):
    for name in ("talker01", "talker02"):
        (tmp_path / "in" / name).mkdir(parents=True)
        shutil.copy(talkers.parent / f"{name}.wav", tmp_path / "in" / name / "a take.wav")
    soundfile.write(tmp_path / "in" / "short.wav", np.zeros(160), 16000)
    se.predict(frame_run / "model.onnx", [tmp_path / "in"], tmp_path / "out.ark")
    matrices, model = (
        kaldiio.load_scp(str(tmp_path / "out.scp")),
        se.Model(frame_run / "model.onnx"),
    )
    assert list(matrices) == ["short", "talker01_a_take", "talker02_a_take"]
    audio, rate = soundfile.read(talkers.parent / "talker02.wav")
    assert (len(matrices["short"]), len(matrices["talker02_a_take"])) == (
        0,
        1 + (len(audio) - 400) // 160,
    )
    np.testing.assert_allclose(
        matrices["talker02_a_take"], model.classify_frames(audio, rate)["log_likelihood"], atol=1e-3
    )
    assert (tmp_path / "out.phones.txt").read_text(encoding="utf-8").split()[::2] == [
        "<eps>",
        *model.labels,
    ]
    se.predict(frame_run / "model.onnx", [tmp_path / "in"], tmp_path / "grids.TextGrid")
    assert len(list((tmp_path / "grids").iterdir())) == 3


def test_praat_opens_the_textgrid_which_agrees_with_the_ctm(frame_run, talkers, tmp_path):
    audio = talkers.parent / "talker02.wav"
    for name in ("out.TextGrid", "out.ctm"):
        se.predict(frame_run / "model.onnx", [audio], tmp_path / name)
    ends, labels = zip(*praat_intervals(tmp_path / "out.TextGrid"), strict=True)
    ctm = pd.read_csv(tmp_path / "out.ctm", sep=" ", header=None)
    assert list(labels) == ctm[4].tolist() and labels.count("sil") > 20
    np.testing.assert_allclose(ends, ctm[2] + ctm[3], atol=1e-3)
    assert ends[-1] == pytest.approx(soundfile.info(audio).duration)


def test_quotes_newlines_and_overlaps_survive_in_a_textgrid(tmp_path):
    text = se.toolkit.textgrid_text([se.Tier("phones", [(0.0, 1.0, 'ɐ̃"\n'), (0.5, 1.5, "b")])], 2.0)
    (tmp_path / "x.TextGrid").write_text(text, encoding="utf-8")
    assert praat_intervals(tmp_path / "x.TextGrid") == [(1.0, 'ɐ̃"\n'), (2.0, "")]
    assert praat_intervals(tmp_path / "x.TextGrid", 2)[1] == (1.5, "b")


def test_chunks_of_a_long_recording_equal_the_whole(frame_run, talkers, tmp_path, monkeypatch):
    audio = [talkers.parent / "talker02.wav"]
    whole = predicted(frame_run, audio, tmp_path / "whole.csv")
    monkeypatch.setattr(frames, "CHUNK_FRAMES", 70)
    pd.testing.assert_frame_equal(
        predicted(frame_run, audio, tmp_path / "parts.csv"), whole, atol=1e-4
    )


@pytest.mark.parametrize("recipe", ["frames", "normalised"])
def test_input_with_nothing_usable_is_refused_with_its_cause(
    recipe, frame_run, quick_recipe, talkers, tmp_path
):
    if recipe == "normalised":
        se.run(quick_recipe, talkers, settings={"transforms.speaker_normalize": {}}, out=tmp_path)
    soundfile.write(tmp_path / "phone.wav", np.zeros(8000), 8000)
    model = (frame_run if recipe == "frames" else tmp_path) / "model.onnx"
    with pytest.raises(se.InputError, match=r"nothing could be classified\n  phone\.wav: sampled"):
        se.predict(model, [tmp_path / "phone.wav"], tmp_path / "out.ctm")


def test_a_model_is_not_mistaken_for_another_of_its_name_size_and_time(
    segment_run, talkers, tmp_path, monkeypatch
):
    content = (segment_run / "model.onnx").read_bytes()
    for name, written in (("good", content), ("bad", bytes(len(content)))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.onnx").write_bytes(written)
        os.utime(tmp_path / name / "model.onnx", (0, 0))  # As some archives leave it.
    monkeypatch.chdir(tmp_path / "good")
    se.predict("model.onnx", [talkers], "out.csv")
    monkeypatch.chdir(tmp_path / "bad")
    with pytest.raises(se.InputError, match="damaged"):
        se.predict("model.onnx", [talkers], "out.csv")


def test_worker_processes_write_the_same_file(
    segment_run, frame_run, talkers, tmp_path, monkeypatch
):
    monkeypatch.setattr(pieces, "TASK_SECONDS", (1, 1))
    monkeypatch.setattr(parallel, "TASKS_AHEAD", 1)
    monkeypatch.setattr(parallel, "SLOW_READING_SECONDS", 0)
    for run, module in ((segment_run, classifying), (frame_run, scoring)):
        monkeypatch.setattr(module, "repays_processes", lambda *work: True)
        for jobs in (1, 2):
            out = tmp_path / f"{jobs}.ctm"
            se.predict(run / "model.onnx", [talkers], out, jobs=jobs, overwrite=True)
        assert (tmp_path / "1.ctm").read_bytes() == (tmp_path / "2.ctm").read_bytes()
