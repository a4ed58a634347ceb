"""No speaker, sentence or sound is on both sides of a test, and a figure says what it covers."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import speechecoc as se
from speechecoc.pipeline import Trained

QUICK_FRAMES = {"learner": {"name": "linear", "epochs": 1}, "augment": {}, "known": False}


@pytest.fixture
def tokens(talkers):
    table = pd.read_csv(talkers)
    return table.assign(audio=[talkers.parent / name for name in table.audio])


@pytest.fixture
def run(quick_recipe, tmp_path):
    def on(table, **settings):
        table.to_csv(tmp_path / "manifest.csv", index=False)
        settings = {f"evaluation.{key}": value for key, value in settings.items()}
        return se.run(quick_recipe, tmp_path / "manifest.csv", settings=settings)

    return on


@pytest.fixture
def sentences(tokens):
    """Each talker says the same three sentences, and each sentence has every vowel."""
    return tokens.assign(
        text=[f"Sentence {n}." for n in tokens.groupby(["speaker", "label"]).cumcount()]
    )


def sides(result, column):
    """For each model, the values of this column in its training and in its test."""
    splits, values = result.splits, np.asarray(column)
    return [({*values[splits.train(c)]}, {*values[splits.test(c)]}) for c in splits.cells]


def test_repeated_sentences_are_held_out_with_the_speakers(run, sentences):
    result = run(sentences)
    for column in (sentences.speaker, sentences.text):
        assert all(train and test and not train & test for train, test in sides(result, column))
    metrics = result.metrics
    assert (metrics["tested"], metrics["hold_out"]) == (144, ["speaker", "text"])
    assert metrics["heard_text"] == 0 and 0 <= metrics["heard_error"] < 0.5
    assert len(result.splits.final()) == 144


def test_holding_out_speakers_alone_is_as_if_there_were_no_text(run, sentences, tokens):
    result = run(sentences, hold_out=["speaker"])
    pd.testing.assert_frame_equal(result.predictions, run(tokens).predictions)
    assert result.metrics["heard_text"] == 1 and "100% of the test" in result.metrics["caveats"][0]


def test_a_given_split_is_honoured_and_says_how_much_was_heard(run, sentences):
    unique = sentences.text.where(sentences.text != "Sentence 0.", sentences.speaker + " alone")
    result = run(sentences.assign(text=unique), test_speakers="talker02")
    assert (result.metrics["tested"], len(result.splits.train(result.splits.cells[0]))) == (24, 120)
    assert result.metrics["heard_text"] == pytest.approx(2 / 3)
    crossed = run(sentences, test_speakers="talker02", hold_out=["speaker", "text"])
    assert (crossed.metrics["tested"], crossed.metrics["heard_text"]) == (24, 0)
    assert {*sentences.speaker[crossed.splits.final()]} == {*sentences.speaker} - {"talker02"}


def test_a_search_holds_out_sentences_too(quick_recipe, sentences, tmp_path, monkeypatch):
    seen, original = [], Trained.fit
    monkeypatch.setattr(Trained, "fit", lambda *given: seen.append(given[2]) or original(*given))
    sentences.to_csv(tmp_path / "manifest.csv", index=False)
    settings = {"search.learner.C": [1, 10], "evaluation.test_speakers": "talker02"}
    se.run(quick_recipe, tmp_path / "manifest.csv", settings=settings)
    assert [len(set(examples.texts)) for examples in seen] == [2] * 6 + [3]


def test_words_that_each_have_their_own_vowel_are_not_held_out(run, tokens):
    result = run(tokens.assign(text="say h" + tokens.label + "d again"))
    assert result.metrics["hold_out"] == ["speaker"]
    pd.testing.assert_frame_equal(result.predictions, run(tokens).predictions)


def test_the_model_of_a_one_fold_test_is_trained_on_everything(run, tokens):
    result = run(tokens, cross_validate=False)
    assert result.metrics["tested"] == 48
    np.testing.assert_array_equal(result.splits.final(), np.arange(144))
    assert len(result.evaluation.final.training_scores) == 144


def test_a_speaker_in_two_letter_cases_is_one(run, tokens):
    mixed = tokens.speaker.where(tokens.index % 3 > 0, tokens.speaker.str.upper())
    result = run(tokens.assign(speaker=mixed), test_speakers="Talker02")
    assert result.metrics["speakers"].keys() == {"talker02"} and result.metrics["tested"] == 24


@pytest.mark.parametrize("copied", [None, "copy.wav", "copy.flac"])
def test_a_copy_of_a_speaker_stays_with_them(run, tokens, tmp_path, copied):
    copy = tokens[tokens.speaker == "talker01"].assign(speaker="talker01 - Copy")
    if copied:
        soundfile.write(tmp_path / copied, *soundfile.read(copy.audio[0], dtype="int16"))
        copy = copy.assign(audio=tmp_path / copied)
    result = run(pd.concat([tokens, copy]), folds=7)
    folds = result.predictions.groupby("speaker").fold.first()
    assert folds["talker01"] == folds["talker01 - Copy"] and folds.nunique() == 6
    assert any("talker01 and talker01 - Copy" in note for note in result.metrics["notes"])


def test_a_copy_of_test_audio_does_not_train_even_in_a_given_split(run, tokens, tmp_path):
    stray = tokens.head(2).assign(speaker="talker02", audio=shutil.copy(tokens.audio[0], tmp_path))
    result = run(pd.concat([tokens, stray]), test_speakers="talker01")
    assert len(result.splits.final()) == 120
    assert any(note.startswith("2 segments were kept out") for note in result.metrics["notes"])


def test_the_figure_says_what_it_covers(run, tokens):
    tested = tokens.speaker == "talker01"
    table = tokens[np.where(tested, tokens.label.isin([*"aeiu"]), tokens.label != "u")]
    caveats = " ".join(run(table, test_speakers="talker01").metrics["caveats"])
    assert "covers 4 of the 8 classes" in caveats and "one speaker, talker01" in caveats
    assert "3 tested segments count as errors because their class was not in training: u" in caveats
    assert "only 12 segments" in caveats


def test_four_tokens_are_refused(run, tokens):
    with pytest.raises(se.InputError, match=r"manifest\.csv.*only 4 segments"):
        run(tokens[tokens.label.isin([*"ai"])].groupby(["speaker", "label"]).head(1).head(4))


def test_the_rows_of_a_token_stay_together(tmp_path, talkers):
    se.measure(talkers, out=tmp_path / "all.csv", report=False)
    table = pd.read_csv(tmp_path / "all.csv").drop(columns="speaker")
    table.to_csv(tmp_path / "t.csv", index=False)
    folds = table.assign(fold=se.run("table", tmp_path / "t.csv").predictions.fold)
    assert len(table) == 3 * 144 and (folds.groupby(["audio", "start"]).fold.nunique() == 1).all()


def test_labels_left_out_of_frame_and_table_runs_are_counted(talkers, tmp_path):
    settings = QUICK_FRAMES | {"labels.map": {"a": ""}}
    metrics = se.run("phone-frames-streaming", talkers, settings=settings).metrics
    assert metrics["not_selected"] == {"a": 18} and "a (18)" in " ".join(metrics["notes"])
    table = pd.DataFrame({"label": [*"abc"] * 20, "x": np.arange(60) % 3 + np.arange(60) / 99})
    table.to_csv(tmp_path / "t.csv", index=False)
    metrics = se.run("table", tmp_path / "t.csv", settings={"labels.select": ["a", "b"]}).metrics
    assert (metrics["tested"], metrics["not_selected"]) == (40, {"c": 20})


@pytest.mark.parametrize(
    ("recipe", "settings", "message"),
    [
        ("table", {"augment.speeds": [0.9]}, "a table recipe takes no 'augment'"),
        ("vowels", {"frames.offsets": [0]}, "a segments recipe takes no 'frames'"),
        ("vowels", {"augment.speds": [0.9]}, "Did you mean 'speeds'"),
        ("vowels", {"evaluation.hold_out": ["text"]}, "hold_out: should be"),
        (
            "vowels",
            {"learner": "parallel_networks", "code": "one_vs_all", "decoder": "hamming"},
            "hamming",
        ),
    ],
)
def test_keys_that_would_do_nothing_or_harm_are_refused(talkers, recipe, settings, message):
    with pytest.raises(se.InputError, match=f"(?i){message}"):
        se.run(recipe, talkers, settings=settings)
