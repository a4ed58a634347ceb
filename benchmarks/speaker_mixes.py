"""`vowels-normalized` when a test speaker's statistics come from a skewed mix of vowels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import speechecoc as se
from speechecoc.pipeline import REFUSED, Trained

from . import vowel_scripts as scripts
from .timing import data_folder, print_table

ALL = "iy ih ei eh ae ah aw oa oo uw uh er"
MIXES = {
    "all twelve": ALL,
    "all, with `iy` and `ih` ten times each": ALL + " iy ih" * 9,
    "all but `iy`": ALL.removeprefix("iy"),
    "all but `iy` and `ih`": ALL.removeprefix("iy ih"),
    "every other one": " ".join(ALL.split()[::2]),
    "the six back vowels": "ah aw oa oo uw uh",
    "the five front vowels, twice each": "iy ih ei eh ae " * 2,
    "`iy`, `ah` and `uw`, four times each": "iy ah uw " * 4,
    "four vowels, once each": "iy ae ah uw",
}


def mix_rows(experiment: Any) -> Iterator[list[object]]:
    dataset, recipe, splits = experiment.dataset, experiment.recipe, experiment.splits
    x, y, voices = dataset.examples.x, dataset.examples.y, dataset.examples.voices
    folds = []
    for cell in splits.cells:
        train = dataset.examples.take(splits.train(cell))
        trained = Trained.fit(recipe, recipe.code[0], train, dataset.rows.classes, jobs=1)
        script = scripts.classifier(3).fit(scripts.z_scores(train.x, train.voices), train.y)
        test = splits.test(cell)
        folds.append((test, trained.pipeline(recipe.decoder[0], calibrate=False), script))
    for name, mix in MIXES.items():
        repeats = np.array([mix.split().count(label) for label in dataset.rows.classes])
        outcomes = []
        for test, pipeline, script in folds:
            rows = np.repeat(test, repeats[y[test]])
            ours = pipeline.predict(x[rows], voices[rows], len(repeats), jobs=1).labels
            theirs = script.predict(scripts.z_scores(x[rows], voices[rows]))
            outcomes.append([ours == REFUSED, ours != y[rows], theirs != y[rows]])
        refused, wrong, script_wrong = np.concatenate(outcomes, axis=1)
        error = "" if refused.all() else f"{wrong[~refused].mean():.1%}"
        yield [name, f"{refused.mean():.0%}", error, f"{script_wrong.mean():.1%}"]


def main() -> None:
    experiment = se.run("vowels-normalized", data_folder() / "hillenbrand" / "segments.csv")
    header = ["the speaker's tokens", "refused", "error on the rest", "error with z-scores"]
    print_table(header, mix_rows(experiment))
