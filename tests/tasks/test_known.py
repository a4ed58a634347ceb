"""A model says when its input is none of its classes, and finds the vowel of a bare syllable."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import speechecoc as se

SECONDS = np.arange(16000) / 16000
NON_SPEECH = {
    "silence": 0 * SECONDS,
    "noise": np.random.default_rng(1).normal(0, 0.05, 16000),
    "hum": 0.1 * np.sin(2 * np.pi * 50 * SECONDS) + 0.03 * np.sin(2 * np.pi * 150 * SECONDS),
    "tone": 0.3 * np.sin(2 * np.pi * 1000 * SECONDS),
    "clicks": 0.8 * (np.arange(16000) % 1500 == 0),
}


@pytest.mark.parametrize("name", NON_SPEECH)
def test_non_speech_is_none_of_the_vowels(segment_run, name):
    outputs = se.Model(segment_run / "model.onnx").classify_segments(
        NON_SPEECH[name], 16000, [[0.2, 0.4]]
    )
    assert outputs["known"].dtype == np.float32 and outputs["known"][0] < 0.5
    assert outputs["probabilities"].max() < 0.6 and outputs["probabilities"].sum() == pytest.approx(
        1
    )


def test_non_speech_is_silence_or_unknown_to_a_frame_model(talkers):
    settings = {"learner.hidden": [64], "augment": {"speeds": [0.9, 0.95, 1.05, 1.1]}}
    model = se.Model(se.run("phone-frames-streaming", talkers, settings=settings, jobs=1).model)
    outputs = [model.classify_frames(sound, 16000) for sound in NON_SPEECH.values()]
    speech = [
        (each["known"] >= 0.5) & (each["label"] != model.labels.index("sil")) for each in outputs
    ]
    assert np.mean(speech) < 0.05


def test_few_tokens_of_new_speakers_are_lost(segment_run, frame_run):
    for run in (segment_run, frame_run):
        assert (pd.read_csv(run / "predictions.csv").known < 0.5).mean() <= 0.03


def test_predict_leaves_an_unknown_token_empty_and_counts_it(segment_run, talkers, tmp_path, cli):
    audio = soundfile.read(talkers.parent / "talker01.wav")[0]
    soundfile.write(tmp_path / "a.wav", np.r_[NON_SPEECH["tone"], audio], 16000)
    vowel = pd.read_csv(talkers).iloc[0]
    rows = {"audio": "a.wav", "start": [0.2, 1 + vowel.start], "end": [0.4, 1 + vowel.end]}
    pd.DataFrame(rows).to_csv(tmp_path / "in.csv", index=False)
    for suffix in ("csv", "ctm"):
        done = cli(
            "predict",
            segment_run / "model.onnx",
            tmp_path / "in.csv",
            "--out",
            tmp_path / f"o.{suffix}",
        )
        assert "none of the model's classes: 1." in done.err
    assert pd.read_csv(tmp_path / "o.csv").predicted.fillna("").tolist() == ["", vowel.label]
    assert len((tmp_path / "o.ctm").read_text(encoding="utf-8").splitlines()) == 1


def test_labels_that_were_not_selected_are_unknown(quick_recipe, talkers, tmp_path):
    settings = {
        "labels.select": ["a", "o", "ɔ"],
        "evaluation.test_speakers": ["talker01", "talker02"],
    }
    se.run(quick_recipe, talkers, settings=settings, out=tmp_path)
    se.predict(tmp_path / "model.onnx", [talkers], tmp_path / "o.csv", select="all")
    found = pd.read_csv(tmp_path / "o.csv").query("speaker < 'talker03'")
    assert found.predicted[found.label.isin(["i", "e"])].isna().mean() > 0.9
    assert found.predicted[found.label == "a"].notna().all()


def test_without_a_gate_everything_is_known(quick_recipe, talkers):
    model = se.Model(se.run(quick_recipe, talkers, settings={"known": False}).model)
    assert model.classify_segments(NON_SPEECH["tone"], 16000, [[0.2, 0.4]])["known"] == [1]


def test_a_vowel_model_finds_the_vowel_of_a_bare_syllable(segment_run, talkers, tmp_path):
    audio = soundfile.read(talkers.parent / "talker01.wav")[0]
    vowel = pd.read_csv(talkers).iloc[3]
    hiss = np.random.default_rng(0).normal(0, 0.002, 8000)
    cut = audio[round(16000 * vowel.start) : round(16000 * vowel.end)]
    soundfile.write(tmp_path / "a.wav", np.r_[hiss, cut, hiss, hiss], 16000)
    se.predict(segment_run / "model.onnx", [tmp_path / "a.wav"], tmp_path / "o.csv")
    [found] = pd.read_csv(tmp_path / "o.csv").itertuples()
    assert found.predicted == vowel.label
    assert (found.start, found.end) == pytest.approx((0.5, 0.5 + len(cut) / 16000), abs=0.03)


def test_a_vowel_model_stops_at_a_bare_recording_of_several_syllables(segment_run, talkers):
    with pytest.raises(se.InputError, match=r"talker01\.wav: it has more than one syllable.*align"):
        se.predict(segment_run / "model.onnx", [talkers.parent / "talker01.wav"])


class Drowning(se.Augmenter):
    """Leaves training as it is, and stands for one harmless and one hopeless condition."""

    noise: float = 0.0

    def conditions(self):
        return {"quiet": Drowning(), "drowned": Drowning(noise=0.5)}

    def augment(self, audio, rate, copy, rng):
        return se.Augmented(audio + self.noise * rng.normal(size=len(audio)))


@pytest.mark.parametrize("frames", [False, True])
def test_the_report_has_the_error_under_each_condition(quick_recipe, talkers, frames):
    settings = {"augment": {"drowning": Drowning()}, "learner": "linear"}
    result = se.run(
        "phone-frames-streaming" if frames else quick_recipe, talkers, settings=settings
    )
    errors = {name: row["error"] for name, row in result.metrics["conditions"].items()}
    assert errors["as recorded"] == pytest.approx(result.metrics["error"], abs=0.02)
    assert errors["quiet"] == pytest.approx(errors["as recorded"], abs=0.01)
    assert errors["drowned"] > 0.5
    assert [row[0] for row in next(iter(result.summary.tables.values()))[1:]] == list(errors)
