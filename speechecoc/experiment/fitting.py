"""Training for each cell of the splits, testing there, and fitting the model that is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.threads import single_threaded_blas
from ..ecoc.training import CROSS_VALIDATION_ROWS, HELD_OUT_ROWS
from ..host.examples import Examples
from ..host.parallel import map_tasks
from ..pipeline import REFUSED, Pipeline, Trained
from ..recipe.schema import Recipe
from .search import Candidate, choose
from .splits import Cell, Splits


@dataclass
class Fit:
    """The outcome of training with one code on one set of examples."""

    settings: dict[str, Any]
    recipe: Recipe
    pipeline: Pipeline
    """With the first decoder."""
    candidate: int
    predicted: list[Ints] = field(default_factory=list)
    """For each decoder, the labels of the cell's test rows."""
    probabilities: Floats = field(default_factory=lambda: np.empty((0, 0)))
    known: Floats = field(default_factory=lambda: np.empty(0))
    heard_wrong: list[bool] = field(default_factory=list)
    """For the cell's speakers saying sentences that training heard."""
    column_errors: Floats | None = None
    """Each binary classifier's error on the test rows, for the first cell."""
    training_scores: Examples | None = None
    """Binary scores of training rows, for the model that is kept."""


@dataclass(frozen=True)
class Evaluation:
    rows: Ints
    """The tested rows, in the corpus's order."""
    cell: Ints
    """Which cell tested each."""
    predicted: Ints
    """``[codes * decoders, rows]``. The first is the recipe's own result."""
    probabilities: Floats
    known: Floats
    refused: Ints
    """Rows that were not tested, because their speaker could not be normalised."""
    cells: list[Fit]
    final: Fit


@dataclass(frozen=True)
class Trainer:
    candidates: Sequence[Candidate]
    splits: Splits
    classes: list[str]
    jobs: int

    def evaluate(self, in_this_process: bool) -> Evaluation:
        cells, codes = self.splits.cells, len(self.candidates[0].recipe.code)
        tasks: list[tuple[Cell | None, int]] = [(c, code) for code in range(codes) for c in cells]
        if len(cells) > 1:
            tasks.append((None, 0))
        # Small fits keep the cores busier side by side; large ones would multiply the memory.
        small = len(self.splits.folds.fold) <= CROSS_VALIDATION_ROWS and not in_this_process
        outer = self.jobs if small and len(tasks) >= self.jobs else 1
        fit = replace(self, jobs=self.jobs // outer).fit
        fits = list(
            map(fit, tasks) if in_this_process else map_tasks(fit, tasks, outer, "Training")
        )
        final = fits[-1] if len(cells) > 1 else fits[0]
        if final.training_scores is None:
            final = self.fit((None, 0), like=fits[0])
        by_code = [fits[code * len(cells) : (code + 1) * len(cells)] for code in range(codes)]
        return _gathered(self.splits, by_code, final)

    @single_threaded_blas()
    def fit(self, task: tuple[Cell | None, int], like: Fit | None = None) -> Fit:
        """For a cell, or the kept model. That may take the calibration of the only tested one."""
        (cell, code), splits = task, self.splits
        train = splits.final() if cell is None else splits.train(cell)
        index = choose(self.candidates, code, train, splits.recorded, self.classes, self.jobs)
        settings, recipe, examples, outsiders = self.candidates[index]
        trained = Trained.fit(
            recipe, recipe.code[code], examples.take(train), self.classes, self.jobs
        )
        if like is not None and like.candidate == index and trained.can_borrow(like.pipeline):
            pipeline = trained.calibrated_like(like.pipeline, recipe.decoder[0])
        else:
            pipeline = trained.pipeline(recipe.decoder[0], recipe.calibrate and code == 0)
        if code == 0 and recipe.gate_learner and outsiders and not pipeline.gate:
            pipeline = pipeline.gated(recipe.gate_learner, examples.take(train), outsiders)
        fit = Fit(settings, recipe, pipeline, index)
        if cell is not None:
            self._test(fit, trained, cell, examples)
        if cell is not None and task == (splits.cells[0], 0):
            sample = examples.take(splits.test(cell)).sample(HELD_OUT_ROWS)
            fit.column_errors = pipeline.column_errors(sample)
        is_only = len(splits.cells) == 1 and np.array_equal(train, splits.final())
        if code == 0 and (cell is None or is_only):
            fit.training_scores = trained.columns.training_scores()
        return fit

    def _test(self, fit: Fit, trained: Trained, cell: Cell, examples: Examples) -> None:
        test, heard = self.splits.test(cell), self.splits.heard(cell)
        # A speaker is normalised by all that they say.
        normalised = trained.preparation.speaker is not None
        rows = self.splits.speakers_of(cell) if normalised else np.union1d(test, heard)
        given = examples.take(rows)
        predict = partial(
            Pipeline.predict, x=given.x, voices=given.voices, classes=len(self.classes)
        )
        test, heard = np.searchsorted(rows, test), np.searchsorted(rows, heard)
        labels, probabilities, known = predict(fit.pipeline, jobs=self.jobs)
        fit.predicted, fit.probabilities = [labels[test]], probabilities[test]
        fit.known = known[test]
        heard = heard[labels[heard] != REFUSED]
        fit.heard_wrong = (labels[heard] != given.y[heard]).tolist()
        for decoder in fit.recipe.decoder[1:]:
            other = trained.pipeline(decoder, calibrate=False)
            fit.predicted.append(predict(other, jobs=self.jobs).labels[test])


def _gathered(splits: Splits, by_code: list[list[Fit]], final: Fit) -> Evaluation:
    tests = [splits.test(cell) for cell in splits.cells]
    rows, cell = np.concatenate(tests), np.repeat(np.arange(len(tests)), list(map(len, tests)))
    predicted = np.vstack([np.hstack([fit.predicted for fit in row]) for row in by_code])
    probabilities = np.concatenate([fit.probabilities for fit in by_code[0]])
    order = np.argsort(rows)
    accepted = (predicted != REFUSED).all(axis=0)[order]
    kept = order[accepted]
    return Evaluation(
        rows=rows[kept],
        cell=cell[kept],
        predicted=predicted[:, kept],
        probabilities=probabilities[kept],
        known=np.concatenate([fit.known for fit in by_code[0]])[kept],
        refused=rows[order[~accepted]],
        cells=by_code[0],
        final=final,
    )
