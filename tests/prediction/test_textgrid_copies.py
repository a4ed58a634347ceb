"""Choosing by context in a recipe and in ``predict``, and the copy of the user's TextGrid."""

import shutil

import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call

import speechecoc as se


def labels(grid, tier):
    numbers = range(1, call(grid, "Get number of intervals", tier) + 1)
    return [call(grid, "Get label of interval", tier, number) for number in numbers]


@pytest.mark.parametrize("form", ["text", "short text", "chronological text", "binary"])
def test_the_copy_keeps_the_users_tiers_and_adds_one_for_each_speaker(
    cli, segment_run, talkers, tmp_path, form
):
    (folder := tmp_path / "mine").mkdir()
    shutil.copy(talkers.parent / "talker01.wav", folder / "talk.wav")
    rows = pd.read_csv(talkers).query("speaker == 'talker01'").drop_duplicates("label").head(4)
    sound = parselmouth.Sound(str(folder / "talk.wav"))
    grid = call(sound, "To TextGrid", "tones anna-phones ben-phones notes none", "tones none")
    for index, row in enumerate(rows.itertuples()):
        tier = 2 + index // 2
        call(grid, "Set tier name", tier, ["anna - phones", "ben - phones"][index // 2])
        for time in (row.start, row.end):
            call(grid, "Insert boundary", tier, time)
        call(grid, "Set interval text", tier, 2 + index % 2 * 2, row.label)
    call(grid, "Insert point", 1, 0.2, ' H* "é"')
    call(grid, "Insert boundary", 4, 0.3)
    call(grid, f"Save as {form} file", str(folder / "talk.TextGrid"))
    out, where = tmp_path / "out.TextGrid", f"not_label={rows.label.iloc[0]}"
    model = segment_run / "model.onnx"
    result = cli("predict", model, folder, "--out", out, "--tier", "heard", "--where", where)
    assert result.ok, result
    copy = parselmouth.read(str(out))
    assert [call(copy, "Get tier name", k) for k in (6, 7)] == ["anna - heard", "ben - heard"]
    assert labels(copy, 6) == ["", rows.label.iloc[1], ""]
    assert labels(copy, 7) == labels(grid, 3)
    call(copy, "Remove tier", 7)
    call(copy, "Remove tier", 6)
    for name, each in {"a": grid, "b": copy}.items():
        each.save(str(tmp_path / name))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_recipe_predict_and_measure_choose_the_same_tokens(quick_recipe, talkers, tmp_path):
    rules = {"where": {"not_label": ["a", "e"]}, "classes": {"high": {"label": ["i", "u"]}}}
    settings = {f"labels.{key}": value for key, value in rules.items()}
    tested = se.run(quick_recipe, talkers, settings=settings, out=tmp_path / "run").predictions
    se.predict(tmp_path / "run" / "model.onnx", [talkers], tmp_path / "out.csv")
    wanted = pd.read_csv(talkers).query("label not in ['a', 'e']")
    expected = wanted.label.replace({"i": "high", "u": "high"}).tolist()
    for table in tested, pd.read_csv(tmp_path / "out.csv"), se.measure(talkers, **rules).tokens():
        assert table.label.tolist() == expected
