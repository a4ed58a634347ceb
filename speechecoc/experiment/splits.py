"""What trains and tests each model, so that no speaker, sentence or sound is on both sides."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.errors import InputError
from ..recipe.sections import EvaluationSection
from ..tasks.dataset import Dataset
from .folds import LEFT_OUT, Folds, make_folds

# With fewer, the 95% interval of any error rate is over 30 points wide.
FEWEST_TESTED = 10
# If holding out sentences leaves this share of the test without its class in training, then the
# sentences are what tells the classes apart, as in a list of words with one vowel each.
MOST_ORPHANED = 0.1
SAID_ONCE = -1


class Cell(NamedTuple):
    """One model's test: a fold of the speakers, saying a part of the sentences."""

    fold: int
    part: int = 0


@dataclass(frozen=True)
class Splits:
    folds: Folds
    recorded: int
    cells: list[Cell]
    twins: Ints | None
    """For each example, as ``Items`` numbers them."""
    texts: Ints | None
    """Likewise, if sentences repeat and training holds them out for its search and calibration."""
    part: Ints | None = None
    """Each example's part of the sentences or ``SAID_ONCE``, if the test holds them out too."""

    @property
    def parts(self) -> int:
        return 1 if self.part is None else int(self.part.max()) + 1

    @property
    def method(self) -> str:
        if self.part is None:
            return self.folds.method
        return f"{self.folds.method}, on sentences that training did not hear"

    def speakers_of(self, cell: Cell) -> Ints:
        """All the recorded examples of the cell's speakers."""
        return np.flatnonzero(self.folds.fold[: self.recorded] == cell.fold)

    def test(self, cell: Cell) -> Ints:
        rows = self.speakers_of(cell)
        return rows if self.part is None else rows[np.maximum(self.part[rows], 0) == cell.part]

    def train(self, cell: Cell) -> Ints:
        usable = (self.folds.fold != cell.fold) & (self.folds.fold != LEFT_OUT)
        if self.part is not None and self.texts is not None:
            usable &= ~np.isin(self.texts, self.texts[self.test(cell)])
        return np.flatnonzero(usable & ~self.copies_of_test(cell))

    def heard(self, cell: Cell) -> Ints:
        """The cell's speakers saying sentences that its model has heard. Each is in one cell."""
        rows = self.speakers_of(cell)
        if self.part is None or self.texts is None:
            return rows[:0]
        rows = rows[np.isin(self.texts[rows], self.texts[self.train(cell)])]
        if len({each.part for each in self.cells}) > 1:
            return rows[self.part[rows] == (cell.part + 1) % self.parts]
        return rows

    def copies_of_test(self, cell: Cell) -> Bools:
        """Which examples of other folds have the same audio as one of the cell's speakers."""
        if self.twins is None:
            return np.zeros(len(self.folds.fold), bool)
        same = np.isin(self.twins, self.twins[self.speakers_of(cell)])
        return same & (self.folds.fold != cell.fold)

    def final(self) -> Ints:
        """What the kept model is trained on: all the data, unless one test set was given."""
        if self.folds.given and len(self.folds.names) == 1:
            return replace(self, part=None).train(Cell(0))
        return np.flatnonzero(self.folds.fold != LEFT_OUT)


def make_splits(dataset: Dataset, options: EvaluationSection) -> Splits:
    folds, items = make_folds(dataset, options), dataset.rows.items
    twins = None if items.twins is None else items.twins[dataset.item]
    cells = [Cell(fold) for fold in range(len(folds.names))]
    splits = Splits(folds, dataset.recorded, cells, twins, None)
    if options.holds_texts and (crossed := _crossed(splits, dataset, options)):
        honoured = folds.given and options.hold_out == "auto"
        splits = replace(splits, texts=crossed.texts) if honoured else crossed
    _require_enough(splits, dataset)
    return splits


def heard_share(splits: Splits, dataset: Dataset) -> float | None:
    """How much of the test is in sentences that its model heard; ``None`` if none repeat."""
    if not repeated_texts(dataset).any():
        return None
    texts = np.asarray(dataset.rows.items.texts)[dataset.item]
    heard = [np.isin(texts[splits.test(cell)], texts[splits.train(cell)]) for cell in splits.cells]
    return float(np.concatenate(heard).mean())


def repeated_texts(dataset: Dataset) -> Bools:
    """For each sentence, whether several speakers say it."""
    items = dataset.rows.items
    if items.texts is None:
        return np.zeros(0, bool)
    speakers = items.groups.numbers.max() + 1
    return np.bincount(np.unique(items.texts * speakers + items.groups.numbers) // speakers) > 1


def _crossed(splits: Splits, dataset: Dataset, options: EvaluationSection) -> Splits | None:
    """The same folds with sentences held out too, if some repeat and the classes allow it."""
    if not (repeated := repeated_texts(dataset)).any():
        return None
    texts = np.asarray(dataset.rows.items.texts)[dataset.item]
    sizes = np.bincount(texts[: dataset.recorded], minlength=len(repeated)) * repeated
    # No model then loses more of its training data to the sentences than to the speakers.
    parts = min(math.ceil(options.folds * sizes.sum() / dataset.recorded), repeated.sum())
    largest_first = np.argsort(-sizes, kind="stable")
    part = np.where(
        repeated, _dealt_evenly(max(parts, 1), len(sizes))[np.argsort(largest_first)], SAID_ONCE
    )
    crossed = replace(splits, texts=texts, part=part[texts])
    cells = [Cell(cell.fold, part) for cell in splits.cells for part in range(crossed.parts)]
    cells = [cell for cell in cells if len(crossed.test(cell))]
    crossed = replace(crossed, cells=cells if options.cross_validate else cells[:1])
    y = dataset.examples.y
    return None if _orphaned(crossed, y) > _orphaned(splits, y) + MOST_ORPHANED else crossed


def _dealt_evenly(parts: int, count: int) -> Ints:
    """0, 1, 2, 2, 1, 0 and so on, which evens out the totals of sizes in descending order."""
    return np.resize(np.r_[:parts, parts - 1 : -1 : -1], count)


def _orphaned(splits: Splits, y: Ints) -> float:
    """The share of the test whose class its model lacks; 1 if a model has nothing to tell apart."""
    lacking = []
    for cell in splits.cells:
        known = np.bincount(y[splits.train(cell)], minlength=y.max() + 1) > 0
        if known.sum() < 2:
            return 1.0
        lacking.append(~known[y[splits.test(cell)]])
    return float(np.concatenate(lacking).mean()) if lacking else 1.0


def _require_enough(splits: Splits, dataset: Dataset) -> None:
    tested = np.concatenate([splits.test(cell) for cell in splits.cells])
    tokens = len(np.unique(dataset.item[tested]))
    if tokens < FEWEST_TESTED:
        raise InputError(
            f"with {splits.method}, only {tokens} {dataset.rows.items.words[1]}s would be tested, "
            f"which says nothing of the error; at least {FEWEST_TESTED} are needed"
        )
    if not all(len(splits.train(cell)) for cell in splits.cells):
        raise InputError(f"with {splits.method}, all the audio to train on is in the test too")
