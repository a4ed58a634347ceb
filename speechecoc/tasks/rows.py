"""Labelled rows, where they lie, and what a model said of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.columns import Block
from ..corpus.selection import Selection
from ..host.records import Segment, Skipped
from .exhibits import Exhibit
from .items import Items

PLOTTED_ROWS = 1500


@dataclass(kw_only=True)
class Rows(ABC):
    """The segments, frames or table rows of a corpus that have a class."""

    unit: ClassVar[str]
    """What they are called, in the plural."""
    place_header: ClassVar[tuple[str, ...]]

    classes: list[str]
    y: Ints
    item: Ints
    """The item that each row comes from."""
    items: Items
    selection: Selection
    skipped: list[Skipped]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.y)

    @abstractmethod
    def places(self, rows: Ints) -> Block:
        """The columns of ``place_header``."""

    @abstractmethod
    def left_out(self, item: int, cause: str) -> Skipped: ...

    @abstractmethod
    def exhibit(self, tested: Tested, jobs: int | None) -> Exhibit:
        """What best shows this test."""

    def sound(self, row: int) -> Segment | None:
        """The audio of a row, if it has any."""
        return None

    def probability_columns(self, probabilities: Floats) -> tuple[list[str], Floats]:
        """What ``predictions.csv`` holds of them."""
        return [f"p_{name}" for name in self.classes], probabilities

    def own_metrics(self, tested: Tested) -> dict[str, float]:
        """Those that only this task has."""
        return {}


class Answers(NamedTuple):
    """A stored model's class and probabilities for each row, in the model's own numbering."""

    rows: Rows
    predicted: Ints
    probabilities: Floats
    known: Floats | None = None


@dataclass(frozen=True, kw_only=True)
class Tested:
    """Some of the rows, each judged by a model that was not trained on it."""

    corpus: Rows
    rows: Ints
    """Ascending."""
    predicted: Ints
    probabilities: Floats
    known: Floats | None
    """``None`` if the model does not say."""
    fold: Ints
    fold_names: Sequence[str]
    model: Ints
    """Which of ``models`` judged each row."""
    models: Sequence[Mapping[str, Any]]
    """Each one's metadata."""
    x: Any = None
    """The features of all the corpus's rows, if they are known."""

    @property
    def y(self) -> Ints:
        return self.corpus.y[self.rows]

    @property
    def item(self) -> Ints:
        return self.corpus.item[self.rows]

    @property
    def groups(self) -> Ints:
        return self.corpus.items.groups.numbers[self.item]

    def plotted(self) -> Ints:
        """A seeded sample of the tested rows, as indices into ``rows``."""
        return np.sort(np.random.default_rng(0).permutation(len(self.rows))[:PLOTTED_ROWS])

    def descriptions(self, shown: Ints) -> Floats:
        """The features of these, or failing that their log probabilities."""
        if self.x is None:
            return np.log(self.probabilities[shown] + 1e-12)
        return np.nan_to_num(self.x[self.rows[shown]])


def class_indices(labels: Sequence[str]) -> tuple[list[str], Ints]:
    classes = sorted(set(labels))
    numbers = {name: index for index, name in enumerate(classes)}
    return classes, np.array([numbers[label] for label in labels], np.int64)
