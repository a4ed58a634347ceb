"""What the commands ask of a task, whichever it is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from ..host.protocols import Predictions, Reader
    from ..recipe.schema import Recipe
    from .dataset import Dataset
    from .job import Job
    from .rows import Answers

Source = TypeVar("Source")
"""What the task reads: a corpus, or tables."""


class Task(ABC, Generic[Source]):
    """Each method imports what it needs when it is called, so that ``predict`` starts quickly."""

    @abstractmethod
    def read_for_training(self, path: Path, reader: Reader | None) -> Source: ...

    @abstractmethod
    def read_for_model(
        self, job: Job, paths: Sequence[Path], reader: str | None, options: Mapping[str, object]
    ) -> Source:
        """All of ``paths`` as one, without what the model cannot take, which ``job`` is told of."""

    @abstractmethod
    def files(self, source: Source) -> list[Path]:
        """Everything that was read, which no output may replace."""

    @abstractmethod
    def dataset(self, recipe: Recipe, source: Source, jobs: int) -> Dataset:
        """The rows to train and test on."""

    @abstractmethod
    def predictions(self, job: Job, source: Source) -> Predictions:
        """What a stored model says, for a writer."""

    @abstractmethod
    def answers(self, job: Job, source: Source) -> Answers:
        """The rows that training would make of a labelled source, and what a stored model says."""
