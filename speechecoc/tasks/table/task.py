"""The task of classifying rows of ready-made features."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...corpus.opening import open_corpus
from ...corpus.preparing import prepare_table
from ...host import defaults
from ...host.records import Table
from ...host.registry import make
from ..task import Task

if TYPE_CHECKING:
    from ...host.protocols import Predictions, Reader
    from ...recipe.schema import Recipe
    from ..dataset import Dataset
    from ..job import Job
    from ..rows import Answers


class TableTask(Task[dict[Path, Table]]):
    def read_for_training(self, path: Path, reader: Reader | None) -> dict[Path, Table]:
        table = open_corpus(path, reader)
        if not isinstance(table, Table):
            raise InputError(
                f"{path} holds recordings, which a table recipe cannot use; try 'vowels'"
            )
        return {path: prepare_table(table)}

    def read_for_model(
        self, job: Job, paths: Sequence[Path], reader: str | None, options: Mapping[str, object]
    ) -> dict[Path, Table]:
        layout = {"unlabelled": True} | {key: job.facts[key] for key in ("columns", "categories")}
        chosen = make("reader", reader or defaults.TABLE_READER, **layout | dict(options))
        tables: dict[Path, Table] = {}
        for path in paths:
            tables |= self.read_for_training(path, chosen)
            job.skipped += tables[path].skipped
        return tables

    def files(self, source: dict[Path, Table]) -> list[Path]:
        return [file for path, table in source.items() for file in (path, *table.files)]

    def dataset(self, recipe: Recipe, source: dict[Path, Table], jobs: int) -> Dataset:
        from .training import table_dataset

        [table] = source.values()
        return table_dataset(recipe, table)

    def predictions(self, job: Job, source: dict[Path, Table]) -> Predictions:
        from .predicting import TablePredictions

        return TablePredictions(job.model.labels, {}, job, source)

    def answers(self, job: Job, source: dict[Path, Table]) -> Answers:
        from .rows import table_answers

        [table] = source.values()
        return table_answers(job, table)
