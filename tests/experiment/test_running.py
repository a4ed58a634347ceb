import json
import shutil

import numpy as np
import pandas as pd
import psutil
import pytest
import soundfile
import soxr

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.pipeline import Trained

SVM = type(se.make("learner", "svm"))


@pytest.fixture
def edited(talkers, tmp_path):
    """A copy of the corpus, with its manifest passed through a function."""
    folder = shutil.copytree(talkers.parent, tmp_path / "corpus")

    def edit(change=lambda table: table):
        change(pd.read_csv(talkers)).to_csv(folder / talkers.name, index=False)
        return folder / talkers.name

    return edit


@pytest.fixture
def fits(monkeypatch):
    """The examples given to each fit of a pipeline."""
    seen, original = [], Trained.fit

    def spy(recipe, code, examples, *rest):
        seen.append(examples)
        return original(recipe, code, examples, *rest)

    monkeypatch.setattr(Trained, "fit", spy)
    return seen


def test_a_run_writes_consistent_files(segment_run):
    metrics = json.loads((segment_run / "metrics.json").read_text(encoding="utf-8"))
    table = pd.read_csv(segment_run / "predictions.csv")
    assert (metrics["tested"], metrics["skipped"], len(table)) == (144, 0, 144)
    assert metrics["error"] == pytest.approx((table.label != table.predicted).mean())
    assert metrics["error"] < 0.5 and metrics["export_difference"] < 1e-3
    assert (table.groupby("speaker").fold.nunique() == 1).all()
    assert (table.filter(like="p_").idxmax(axis=1) == "p_" + table.predicted).all()
    assert se.run(segment_run / "recipe.toml").metrics["error"] == metrics["error"]


def test_no_search_or_augmented_copy_sees_a_test_speaker(quick_recipe, talkers, fits):
    settings = {
        "augment.speeds": [0.9],
        "search.learner.C": [1e-3, 10],
        "evaluation.test_speakers": "talker03",
    }
    result = se.run(quick_recipe, talkers, settings=settings)
    [held] = np.unique(result.dataset.examples.groups[result.evaluation.rows])
    assert len(fits) == 2 * 3 + 1 and not any(held in examples.groups for examples in fits)
    assert (len(fits[-1]), result.metrics["tested"]) == (2 * 5 * 24, 24)
    assert result.metrics["search"]["model"] == {"learner.C": 10}


def test_searching_decoders_fits_no_more_learners(quick_recipe, talkers, fits):
    settings = {
        "search.decoder": ["hamming", "hinge", "linear"],
        "evaluation.test_speakers": "talker03",
    }
    se.run(quick_recipe, talkers, settings=settings)
    assert len(fits) == 3 + 1


def test_a_search_may_vary_the_features(quick_recipe, talkers):
    settings = {"search.features.mfcc.coefficients": [1, 8], "evaluation.cross_validate": False}
    result = se.run(quick_recipe, talkers, settings=settings)
    assert se.Model(result.model).metadata["recipe"]["features"]["mfcc"]["coefficients"] == 8


def test_listed_codes_and_decoders_are_compared(quick_recipe, talkers):
    settings = {"code": ["all_pairs", "one_vs_all"], "decoder": ["hinge", "hamming"]}
    rows = se.run(quick_recipe, talkers, settings=settings).metrics["comparison"]
    alone = se.run(quick_recipe, talkers, settings={"code": "one_vs_all", "decoder": "hamming"})
    assert (rows[3]["code"], rows[3]["decoder"]) == ("one_vs_all", "hamming")
    assert rows[3]["error"] == alone.metrics["error"]
    assert rows[0]["p_mcnemar"] is None and 0 < rows[3]["p_mcnemar"] <= 1


def test_costs_steer_labels_and_are_checked(quick_recipe, talkers):
    others = ["e", "ɛ", "a", "ɔ", "o", "u", "ø"]
    result = se.run(quick_recipe, talkers, settings={"costs.i": dict.fromkeys(others, 1e9)})
    assert (result.predictions.predicted == "i").mean() > 0.5
    with pytest.raises(se.InputError, match="no class 'ii'"):
        se.run(quick_recipe, talkers, settings={"priors.ii": 1})


def test_without_speakers_the_split_is_by_recording_and_says_so(quick_recipe, edited):
    result = se.run(quick_recipe, edited(lambda table: table.drop(columns="speaker")))
    assert (result.predictions.groupby("audio").fold.nunique() == 1).all()
    assert "by recording" in result.metrics["caveats"][0]


def test_a_fold_column_is_honoured_and_its_leak_is_named(quick_recipe, edited):
    result = se.run(quick_recipe, edited(lambda table: table.assign(fold=table.index % 2)))
    assert result.predictions.fold.tolist() == ["0", "1"] * 72
    assert "both training and test" in result.metrics["caveats"][0]


def test_bad_files_times_and_rare_classes_are_listed(quick_recipe, edited):
    def spoil(table):
        table.loc[30, "end"] = 99
        table.loc[31, "end"] = table.start[31] - 0.01
        table.loc[32, "label"] = "y"
        return table

    manifest = edited(spoil)
    (manifest.parent / "talker01.wav").write_bytes(b"not audio")
    metrics = se.run(quick_recipe, manifest).metrics
    assert (metrics["tested"], metrics["skipped"], metrics["rare_classes"]) == (117, 27, ["y"])
    causes = " ".join(item["cause"] for item in metrics["skipped_items"])
    assert all(cause in causes for cause in ("past the end", "before it starts", "too rare"))


def test_a_telephone_corpus_gives_a_telephone_model(quick_recipe, edited):
    manifest = edited()
    for path in manifest.parent.glob("*.wav"):
        soundfile.write(path, soxr.resample(soundfile.read(path)[0], 16000, 8000), 8000)
    result = se.run(quick_recipe, manifest)
    assert result.dataset.rows.rate == 8000 and "8000 Hz" in result.metrics["notes"][0]


def test_a_job_too_large_for_memory_names_a_learner_that_would_do(
    quick_recipe, talkers, monkeypatch
):
    monkeypatch.setattr(SVM, "memory_bytes", lambda *_: 2 * psutil.virtual_memory().total)
    with pytest.raises(se.InputError, match=r"GB are free.*nystrom"):
        se.run(quick_recipe, talkers)


def test_frames_take_the_label_at_their_centre_and_gaps_are_silence(frame_run, talkers):
    table = pd.read_csv(frame_run / "predictions.csv")
    segments = open_corpus(talkers).segments
    for row in table.sample(200, random_state=0).itertuples():
        centre = (row.start + row.end) / 2
        own = [
            s.label for s in segments if s.recording.name == row.audio and s.start <= centre < s.end
        ]
        assert [row.label] == (own or ["sil"])


def test_a_table_with_gaps_and_nominal_values_runs_and_predicts(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.integers(1, 5, 200)
    table = pd.DataFrame(
        {"label": y, "a": 600 + y + rng.normal(0, 0.1, 200), "b": rng.choice(["x", "y", "z"], 200)}
    )
    table.loc[::40, "a"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    assert se.run("table", tmp_path / "t.csv", out=tmp_path).metrics["error"] < 0.1
    table[["b", "a"]].to_csv(tmp_path / "new.csv", index=False)
    se.predict(tmp_path / "model.onnx", [tmp_path / "new.csv"], tmp_path / "out.csv")
    assert (pd.read_csv(tmp_path / "out.csv").predicted == y).mean() > 0.9


def test_a_long_pause_is_silence_although_it_is_normalised_alone(talkers):
    settings = {"learner.hidden": [32], "augment": {}}
    model = se.Model(se.run("phone-frames", talkers, settings=settings).model)
    audio = soundfile.read(talkers.parent / "talker01.wav")[0]
    labels = model.classify_frames(np.r_[audio, np.zeros(240_000), audio], 16000)["label"]
    assert set(labels[len(audio) // 160 + 20 :][:1460]) == {model.labels.index("sil")}
