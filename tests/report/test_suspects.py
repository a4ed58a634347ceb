import numpy as np
import pandas as pd
import pytest

import speechecoc as se
from speechecoc.experiment.feature_names import feature_groups
from speechecoc.report.suspects import shrunk


def test_a_run_finds_swapped_labels_and_the_features_that_matter(tmp_path):
    random, y = np.random.default_rng(0), np.tile([0, 0, 1, 2], 75)
    table = pd.DataFrame(random.normal(size=(300, 3)), columns=["height", "front", "noise"])
    table["height"] += 6 * (y == 1)
    table["front"] += 6 * (y == 2)
    y[[2, 7]] = y[[7, 2]]
    table["label"] = np.array(list("abc"))[y]
    table.to_csv(tmp_path / "rows.csv", index=False)
    result = se.run("table", tmp_path / "rows.csv", out=tmp_path / "run", jobs=1)
    assert result.metrics["majority_error"] == 0.5
    assert set(pd.read_csv(tmp_path / "run" / "suspects.csv").row[:2]) == {3, 8}
    (section,) = (each for each in result.sections if each.title == "Features")
    overall, pairs = section.tables.values()
    assert overall[-1][0] == "noise"
    assert [row[2].split()[0] for row in pairs[1:3]] == ["height", "front"]


def test_tracks_are_named_by_their_values(talkers):
    settings = {"evaluation.folds": 2, "calibrate": False}
    result = se.run("vowels-formants", talkers, settings=settings, jobs=1)
    groups = feature_groups(result.recipe, result.dataset)
    x = np.asarray(result.dataset.examples.x)
    assert list(groups) == ["F1", "F2", "F3", "F0", "duration"]
    assert sorted(np.concatenate([*groups.values()])) == list(range(x.shape[1]))
    means = [x[:, groups[name][0]].mean() for name in ("F0", "F1", "F2", "F3")]
    assert means == sorted(means)


def test_one_error_in_two_tokens_ranks_below_forty_in_a_hundred():
    likely = shrunk(np.array([0.5, 0.4, 0.1, 0.1, 0.05]), np.array([2, 100, 100, 100, 100]))
    assert likely.argmax() == 1 and likely[1] == pytest.approx(0.4, abs=0.03)
