"""Which features drive the decisions: how many more errors there are when one is shuffled."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.groups import members
from ..host.examples import Examples
from ..pipeline import REFUSED, Pipeline
from ..report.page import Section
from ..tasks.dataset import Dataset
from .feature_names import feature_groups
from .fitting import Evaluation
from .splits import Splits

MOST_FEATURES = 40
MOST_PAIRED_CLASSES = 6
ENOUGH_ROWS = 1000
NAMED_FOR_A_PAIR = 3


class _Trial(NamedTuple):
    """A fold's model, and rows that it was not trained on."""

    pipeline: Pipeline
    examples: Examples


def drivers_section(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> Section | None:
    """``None`` unless the features fall into a few named groups."""
    groups, classes = feature_groups(evaluation.final.recipe, dataset), dataset.rows.classes
    if not 1 < len(groups) <= MOST_FEATURES or not (trials := _trials(dataset, splits, evaluation)):
        return None
    error, rises = _rises(trials, groups, range(len(classes)), len(classes))
    note = (
        "Each feature is shuffled in turn among tested rows, and the rise in error is given in "
        "percentage points. Features that can stand in for each other each seem to matter less."
    )
    section = Section("Features", [note])
    rows = [[name, f"{100 * rise:+.1f}"] for name, rise in rises.items()]
    section.tables[f"All classes, from an error of {error:.1%}"] = [["Feature", "Rise"], *rows]
    if 2 < len(classes) <= MOST_PAIRED_CLASSES:
        table = section.tables["Each pair of classes"] = [["Pair", "Error", "Features"]]
        for a, b in combinations(range(len(classes)), 2):
            error, rises = _rises(trials, groups, [a, b], len(classes))
            named = [f"{name} {100 * rise:+.1f}" for name, rise in rises.items() if rise > 0]
            pair = f"{classes[a]} and {classes[b]}"
            table.append([pair, f"{error:.1%}", ", ".join(named[:NAMED_FOR_A_PAIR])])
    return section


def _trials(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> list[_Trial]:
    trials: list[_Trial] = []
    for fit, cell in zip(evaluation.cells, splits.cells, strict=True):
        enough = sum(len(trial.examples) for trial in trials) >= ENOUGH_ROWS
        if not enough and fit.candidate == evaluation.final.candidate:
            examples = dataset.examples.take(splits.test(cell))
            whole = fit.pipeline.preparation.speaker is not None
            trials.append(_Trial(fit.pipeline, examples if whole else examples.sample(ENOUGH_ROWS)))
    return trials


def _rises(
    trials: Sequence[_Trial], groups: Mapping[str, Ints], among: Sequence[int], classes: int
) -> tuple[float, dict[str, float]]:
    """The error in choosing ``among`` these classes, and its rise for each group, largest first."""
    choices, counts, tested = np.array(among), np.zeros(len(groups) + 1), 0
    for pipeline, examples in trials:
        normalised = pipeline.preparation.speaker is not None
        if not normalised:  # Otherwise a speaker's other classes are needed too.
            examples = examples.take(np.flatnonzero(np.isin(examples.y, choices)))
        own = np.flatnonzero(np.isin(examples.y, choices))
        if not len(own):
            continue
        x, voices = np.asarray(examples.x), examples.voices
        donors = _shuffled(own, voices[own] if normalised and voices is not None else 0 * own)
        for index, columns in enumerate([np.empty(0, np.int64), *groups.values()]):
            changed: Floats = x.copy()
            changed[np.ix_(own, columns)] = x[np.ix_(donors, columns)]
            answer = pipeline.predict(changed, voices, classes, 1)
            judged = own[answer[0][own] != REFUSED]
            guess = choices[answer[1][np.ix_(judged, choices)].argmax(axis=1)]
            counts[index] += np.count_nonzero(guess != examples.y[judged])
        tested += len(judged)
    error, *shuffled = (counts / max(tested, 1)).tolist()
    rises = {name: value - error for name, value in zip(groups, shuffled, strict=True)}
    return error, dict(sorted(rises.items(), key=lambda item: -item[1]))


def _shuffled(rows: Ints, groups: Ints) -> Ints:
    """Within each group."""
    random, donors = np.random.default_rng(0), rows.copy()
    for own in members(groups):
        donors[own] = random.permutation(rows[own])
    return donors
