"""A run loses nothing: not its inputs, an earlier result, or its own metrics."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import speechecoc as se
from speechecoc.experiment import result as results
from speechecoc.experiment.running import Run
from speechecoc.pipeline import Trained
from speechecoc.xp import size


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(segment_run, tmp_path):
    return shutil.copytree(segment_run, tmp_path / "earlier")


def test_a_run_never_replaces_its_own_recipe(earlier):
    before = contents(earlier)
    with pytest.raises(se.InputError, match=r"recipe\.toml is an input"):
        se.run(earlier / "recipe.toml", out=earlier, overwrite=True)
    assert contents(earlier) == before


def test_a_run_never_replaces_its_manifest(quick_recipe, talkers, tmp_path):
    corpus = shutil.copytree(talkers.parent, tmp_path / "corpus")
    manifest = (corpus / talkers.name).rename(corpus / "predictions.csv")
    with pytest.raises(se.InputError, match=r"predictions\.csv is an input"):
        se.run(quick_recipe, manifest, out=corpus, overwrite=True)
    with pytest.raises(se.InputError, match=r"predictions\.csv is an input"):
        se.run(quick_recipe, manifest).save(corpus, overwrite=True)


def test_two_runs_at_once_each_have_a_folder(quick_recipe, talkers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plans = [Run(quick_recipe, talkers, None, 1, None) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda plan: plan.saved(None, False), plans))
    assert {each.folder.name for each in done} == {"quick", "quick-2"}
    assert all((each.folder / "model.onnx").read_bytes() == each.model for each in done)


def test_a_failed_write_leaves_the_earlier_result_whole(
    quick_recipe, talkers, earlier, monkeypatch
):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = contents(earlier)
    monkeypatch.setattr("speechecoc.report.result.write_page", full)
    with pytest.raises(OSError, match="No space"):
        se.run(quick_recipe, talkers, settings={"learner.C": 9}, out=earlier, overwrite=True)
    assert contents(earlier) == before


def test_an_unwritable_folder_is_found_before_training(
    quick_recipe, talkers, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setattr(Trained, "fit", lambda *_: pytest.fail("it trained"))
    with pytest.raises(se.InputError, match="cannot be written"):
        se.run(quick_recipe, talkers, out=tmp_path / "file" / "run")


def test_an_estimator_that_cannot_export_is_found_first_and_costs_no_metrics(
    quick_recipe, talkers, tmp_path, monkeypatch, caplog
):
    from sklearn.semi_supervised import LabelSpreading

    warned, original = [], Trained.fit
    monkeypatch.setattr(Trained, "fit", lambda *a: warned.append(caplog.text) or original(*a))
    learner = LabelSpreading(gamma=0.01)
    se.run(quick_recipe, talkers, settings={"learner": learner}, out=tmp_path, jobs=1)
    assert "There will be no model file" in warned[0]
    assert (tmp_path / "metrics.json").exists() and not (tmp_path / "model.onnx").exists()


@pytest.mark.parametrize("fault", ["too large", "unforeseen"])
def test_a_failed_export_keeps_the_metrics_and_no_stale_model(
    quick_recipe, talkers, earlier, monkeypatch, fault
):
    if fault == "too large":
        monkeypatch.setattr(size, "MAX_MODEL_BYTES", 100)
    else:
        monkeypatch.setattr(results, "export_model", lambda *_: np.zeros(1)[2])
    with pytest.raises(se.InputError if fault == "too large" else IndexError):
        se.run(quick_recipe, talkers, settings={"evaluation.folds": 2}, out=earlier, overwrite=True)
    metrics = json.loads((earlier / "metrics.json").read_text(encoding="utf-8"))
    assert metrics["method"] == "2 folds by speaker" and "no model file" in metrics["notes"][-1]
    assert (earlier / "report.html").exists() and not (earlier / "model.onnx").exists()


def test_the_report_itself_holds_no_voices(segment_run):
    assert "data:audio" not in (segment_run / "report.html").read_text(encoding="utf-8")
    assert len(list((segment_run / "report-audio").glob("*.wav"))) > 0


def test_a_reports_sounds_are_not_read_as_part_of_the_corpus_around_them(earlier, talkers):
    shutil.copy(talkers.parent / "talker01.wav", earlier.parent)
    corpus = se.open_corpus(earlier.parent, "audio")
    assert [segment.recording.name for segment in corpus.segments] == ["talker01.wav"]
