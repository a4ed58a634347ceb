"""Choosing among a recipe's candidates, within the training data."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import joblib
import numpy as np

from ..base.arrays import Ints
from ..base.threads import map_threads
from ..ecoc.training import CROSS_VALIDATION_ROWS, inner_splits
from ..host.examples import Examples
from ..pipeline import Trained
from ..recipe.schema import Recipe


class Candidate(NamedTuple):
    settings: dict[str, Any]
    recipe: Recipe
    examples: Examples
    """Shared by all candidates with the same features."""
    outsiders: Examples | None


def choose(
    candidates: Sequence[Candidate],
    code: int,
    train: Ints,
    recorded: int,
    classes: Sequence[str],
    jobs: int,
) -> int:
    """The candidate with the fewest errors in folds of the ``train`` rows; of equals, the first."""
    if len(candidates) == 1:
        return 0
    sharing: dict[str, list[int]] = {}
    for index, candidate in enumerate(candidates):
        before_decoding = {
            k: v for k, v in candidate.settings.items() if not k.startswith("decoder")
        }
        sharing.setdefault(joblib.hash(before_decoding), []).append(index)
    folds = candidates[0].recipe.evaluation.search_folds
    trials = [
        (indices, train[fit], train[held][train[held] < recorded])
        for fit, held in inner_splits(candidates[0].examples.take(train), folds)
        for indices in sharing.values()
    ]
    outer = jobs if len(train) <= CROSS_VALIDATION_ROWS else 1
    errors = np.zeros(len(candidates))
    trial = partial(_errors, candidates, code, classes, jobs // outer)
    for (indices, *_), counts in zip(trials, map_threads(trial, trials, outer), strict=True):
        errors[indices] += counts
    return int(errors.argmin())


def _errors(
    candidates: Sequence[Candidate],
    code: int,
    classes: Sequence[str],
    jobs: int,
    trial: tuple[list[int], Ints, Ints],
) -> list[int]:
    """The errors of candidates that differ only in their decoder, from one fit of the learner."""
    indices, fit, held = trial
    first = candidates[indices[0]]
    trained = Trained.fit(
        first.recipe, first.recipe.code[code], first.examples.take(fit), classes, jobs
    )
    test = first.examples.take(held)
    counts = []
    for index in indices:
        pipeline = trained.pipeline(candidates[index].recipe.decoder[0], calibrate=False)
        predicted = pipeline.predict(test.x, test.voices, len(classes), jobs).labels
        counts.append(int((predicted != test.y).sum()))
    return counts
