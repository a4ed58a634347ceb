"""Training on each split, testing on the rest, and fitting the model that is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.threads import single_threaded_blas
from ..ecoc.training import CROSS_VALIDATION_ROWS, HELD_OUT_ROWS
from ..host.parallel import map_tasks
from ..pipeline import REFUSED, Pipeline, Trained
from ..recipe.schema import Recipe
from .search import Candidate, choose
from .splits import Splits


@dataclass(frozen=True)
class Fit:
    """The outcome of training with one code on one split."""

    settings: dict[str, Any]
    recipe: Recipe
    pipeline: Pipeline
    """With the first decoder."""
    candidate: int
    predicted: list[NDArray[Any]]
    """For each decoder, the labels of the split's test rows."""
    probabilities: NDArray[Any]
    column_errors: NDArray[Any] | None
    """Each binary classifier's error on the test rows, for the first fold."""
    training_scores: Any
    """Binary scores of training rows, for the model that is kept; else ``None``."""


@dataclass(frozen=True)
class Evaluation:
    rows: NDArray[Any]
    """The tested rows, in the corpus's order."""
    predicted: NDArray[Any]
    """``[codes * decoders, rows]``. The first is the recipe's own result."""
    probabilities: NDArray[Any]
    refused: NDArray[Any]
    """Rows that were not tested, because their speaker could not be normalised."""
    folds: list[Fit]
    final: Fit


def evaluate(
    candidates: Sequence[Candidate], splits: Splits, classes: list[str], jobs: int
) -> Evaluation:
    folds, codes = len(splits.names), len(candidates[0].recipe.code)
    tasks: list[tuple[int | None, int]] = [(f, code) for code in range(codes) for f in range(folds)]
    if folds > 1:
        tasks.append((None, 0))
    # Small fits keep the cores busier side by side; large ones would multiply the memory.
    outer = jobs if len(splits.fold) <= CROSS_VALIDATION_ROWS and len(tasks) >= jobs else 1
    fit = partial(_fit, candidates, splits, classes, jobs // outer)
    fits = list(map_tasks(fit, tasks, outer, "Training"))

    rows = np.concatenate([splits.test(fold) for fold in range(folds)])
    by_code = [fits[code * folds : (code + 1) * folds] for code in range(codes)]
    predicted = np.vstack([np.hstack([fit.predicted for fit in row]) for row in by_code])
    probabilities = np.concatenate([fit.probabilities for fit in by_code[0]])
    order = np.argsort(rows)
    accepted = (predicted != REFUSED).all(axis=0)[order]
    kept = order[accepted]
    final = fits[-1] if tasks[-1][0] is None else fits[0]
    return Evaluation(
        rows[kept],
        predicted[:, kept],
        probabilities[kept],
        rows[order[~accepted]],
        by_code[0],
        final,
    )


@single_threaded_blas()
def _fit(
    candidates: Sequence[Candidate],
    splits: Splits,
    classes: list[str],
    jobs: int,
    task: tuple[int | None, int],
) -> Fit:
    held, code = task
    train = splits.train(held)
    chosen = choose(candidates, code, train, splits.recorded, classes, jobs)
    recipe = chosen.recipe
    trained = Trained.fit(recipe, recipe.code[code], chosen.examples.take(train), classes, jobs)
    pipeline = trained.pipeline(recipe.decoder[0], recipe.calibrate and code == 0)
    predicted, probabilities = [], np.empty((0, len(classes)), np.float32)
    column_errors = None
    if held is not None:
        test = chosen.examples.take(splits.test(held))
        labels, probabilities = pipeline.predict(test.x, test.voices, len(classes), jobs)
        predicted.append(labels)
        if task == (0, 0):
            column_errors = pipeline.column_errors(test.sample(HELD_OUT_ROWS))
        for decoder in recipe.decoder[1:]:
            other = trained.pipeline(decoder, calibrate=False)
            predicted.append(other.predict(test.x, test.voices, len(classes), jobs)[0])
    kept = code == 0 and (held is None or len(splits.names) == 1)
    scores = trained.columns.training_scores() if kept else None
    index = next(i for i, candidate in enumerate(candidates) if candidate is chosen)
    return Fit(
        chosen.settings, recipe, pipeline, index, predicted, probabilities, column_errors, scores
    )
