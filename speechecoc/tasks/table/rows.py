"""The labelled rows of a table."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ...base.arrays import Ints
from ...base.columns import Block
from ...base.errors import InputError
from ...base.groups import numbered
from ...corpus.checking import nothing_usable
from ...corpus.selection import Selection
from ...host.records import Skipped, Table
from ..exhibits import Exhibit, Tokens
from ..items import Items
from ..job import Job
from ..rows import Answers, Rows, Tested, class_indices
from .predicting import classify


@dataclass(kw_only=True)
class TableRows(Rows):
    unit: ClassVar[str] = "rows"
    place_header: ClassVar[tuple[str, ...]] = ("row",)

    table: Table
    kept: Ints
    """Which row of the table each is."""

    @classmethod
    def of(cls, table: Table, selection: Selection, kept: Ints, skipped: list[Skipped]) -> Self:
        if not len(kept):
            raise nothing_usable("no row is usable", skipped)

        def column(values: list[str] | None) -> list[str | None]:
            return [values[row] or None for row in kept.tolist()] if values else [None] * len(kept)

        classes, y = class_indices([str(selection.classes[str(s)]) for s in column(table.labels)])
        items = Items(
            speakers=column(table.speakers),
            folds=column(table.folds),
            splits=column(table.splits),
            sources=numbered(column(table.tokens)) if table.tokens else np.arange(len(kept)),
            words=("token" if table.tokens else "row", "row"),
        )
        return cls(
            classes=classes,
            y=y,
            item=np.arange(len(y)),
            items=items,
            selection=selection,
            skipped=skipped,
            notes=table.notes + selection.notes(cls.unit),
            table=table,
            kept=kept,
        )

    def places(self, rows: Ints) -> Block:
        return [self.kept[rows] + 1]

    def left_out(self, item: int, cause: str) -> Skipped:
        return Skipped(f"row {self.kept[item] + 1}", cause)

    def exhibit(self, tested: Tested, jobs: int | None) -> Exhibit:
        shown, columns = tested.plotted(), self.table.columns
        x = self.table.x[self.kept[tested.rows[shown]]]
        if {"F1", "F2"} <= set(columns):
            return Tokens(
                shown, x[:, [columns.index("F1"), columns.index("F2")]], are_formants=True
            )
        return Tokens(shown, np.nan_to_num(x), are_formants=False)


def labels_of(table: Table) -> list[str]:
    if table.labels is None:
        raise InputError("the table has no labels")
    return table.labels


def selected(table: Table, selection: Selection, skipped: list[Skipped]) -> Ints:
    """The rows whose label is selected. Those without one are added to ``skipped``."""
    labels = labels_of(table)
    skipped += [Skipped(f"row {n}", "no label") for n, label in enumerate(labels, 1) if not label]
    return np.flatnonzero([bool(selection.classes.get(label)) for label in labels])


def table_answers(job: Job, table: Table) -> Answers:
    selection = job.selection(labels_of(table))
    blocks = job.at_least_one(classify(job, table, selected(table, selection, job.skipped), ""))
    kept, predicted, probabilities = map(np.concatenate, zip(*blocks, strict=True))
    return Answers(TableRows.of(table, selection, kept, job.skipped), predicted, probabilities)
