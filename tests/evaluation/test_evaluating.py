import json

import numpy as np
import pandas as pd
import pytest

import speechecoc as se

SAME = ("error", "tested", "log_loss", "calibration_error", "balanced_error", "phone_error")


@pytest.fixture
def manifest(talkers, tmp_path):
    def written(change):
        table = pd.read_csv(talkers)
        table["audio"] = [talkers.parent / name for name in table.audio]
        change(table).to_csv(tmp_path / "other.csv", index=False)
        return tmp_path / "other.csv"

    return written


@pytest.mark.parametrize("task", ["segments", "frames", "table"])
def test_a_stored_model_gets_the_figures_of_the_run_that_tested_it(
    task, quick_recipe, talkers, manifest, tmp_path, cli
):
    recipe, data, settings = quick_recipe, talkers, {"evaluation.test_speakers": "talker02"}
    other = manifest(lambda table: table[table.speaker == "talker02"])
    if task == "frames":
        recipe, settings = "phone-frames-streaming", settings | {"learner": "linear", "augment": {}}
    if task == "table":
        table = pd.read_csv(talkers)[["label", "speaker"]]
        noise = np.random.default_rng(0).normal(0, 0.5, len(table))
        table["x"] = table.label.factorize()[0] + noise
        table.to_csv(data := tmp_path / "table.csv", index=False)
        table[table.speaker == "talker02"].to_csv(other, index=False)
        recipe = "table"
    run = se.run(recipe, data, settings=settings, out=tmp_path / "run")
    assert cli("evaluate", tmp_path / "run" / "model.onnx", other, "--out", tmp_path / "test").ok
    metrics = json.loads((tmp_path / "test" / "metrics.json").read_text(encoding="utf-8"))
    expected = {key: run.metrics[key] for key in SAME if key in run.metrics}
    assert {key: metrics[key] for key in expected} == pytest.approx(expected, abs=1e-3)
    assert metrics["confusion"] == run.metrics["confusion"]
    found = pd.read_csv(tmp_path / "test" / "predictions.csv")
    assert list(found.columns) == list(run.predictions.columns)
    assert found.predicted.tolist() == run.predictions.predicted.tolist()
    assert "Confusion matrix" in (tmp_path / "test" / "report.html").read_text(encoding="utf-8")


def test_labels_that_the_model_lacks_are_listed_and_can_be_mapped(
    segment_run, talkers, manifest, cli, tmp_path
):
    model, other = segment_run / "model.onnx", manifest(lambda t: t.replace({"label": {"a": "ɑ"}}))
    metrics = se.evaluate(model, other).metrics
    assert (metrics["tested"], metrics["unknown_labels"]) == (126, {"ɑ": 18})
    assert "ɑ (18)" in metrics["caveats"][0]
    mapped = se.evaluate(model, other, map={"ɑ": "a"}).metrics
    assert mapped["confusion"] == se.evaluate(model, talkers).metrics["confusion"]
    done = cli("evaluate", model, other, "--map", "ɑ=a", "--select", "a,i", "--out", tmp_path / "t")
    assert "of 36 segments" in done.out and "Not selected: 108 segments" in done.out


def test_a_corpus_with_none_of_the_models_labels_is_refused(segment_run, manifest):
    other = manifest(lambda table: table.assign(label=["AA1", "IY0"] * 72))
    with pytest.raises(se.InputError, match=r"other\.csv: the model has none of.*AA1.*--map"):
        se.evaluate(segment_run / "model.onnx", other)


def test_a_named_folding_joins_the_models_classes_too(quick_recipe, manifest, tmp_path):
    names = dict(zip("aeiouøɔɛ", ["aa", "ey", "iy", "ow", "uw", "ix", "ao", "ih"], strict=True))
    corpus = manifest(lambda table: table.assign(label=table.label.map(names)))
    se.run(quick_recipe, corpus, out=tmp_path / "run")
    plain = se.evaluate(tmp_path / "run" / "model.onnx", corpus).predictions
    folded = se.evaluate(tmp_path / "run" / "model.onnx", corpus, map="timit39").predictions
    assert set(folded.label) == {"aa", "ey", "iy", "ow", "uw", "ih"}
    np.testing.assert_allclose(folded.p_aa, plain.p_aa + plain.p_ao, atol=1e-5)


def test_a_named_folding_leaves_another_alphabets_classes_apart(quick_recipe, manifest, tmp_path):
    corpus = manifest(lambda table: table.replace({"label": {"ɛ": "E", "ɔ": "O", "ø": "2"}}))
    se.run(quick_recipe, corpus, out=tmp_path / "run")
    result = se.evaluate(tmp_path / "run" / "model.onnx", corpus, map="timit39", select="all")
    assert {"E", "e"} < set(result.metrics["classes"])


def test_a_frame_model_takes_another_corpus_s_name_for_silence(frame_run, manifest):
    def with_pauses(table):
        gaps = table.assign(start=table.end, end=table.end + 0.03, label="pau")
        return pd.concat([table, gaps])

    result = se.evaluate(frame_run / "model.onnx", manifest(with_pauses))
    assert not result.metrics["unknown_labels"] and (result.predictions.label == "sil").sum() > 400
