"""From a table to its dataset, and a table model's inputs and outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...corpus.selection import Selection
from ...ecoc.matrix import require_classes
from ...export.front import Front, classified
from ...host.examples import Examples
from ...host.records import Table
from ...pipeline import Pipeline
from ...recipe.schema import Recipe
from ...xp import Array, Namespace
from ..dataset import Dataset
from .rows import TableRows, labels_of, selected

if TYPE_CHECKING:
    from ...xp.graph import Signature

PARITY_ROWS = 100


def table_dataset(recipe: Recipe, table: Table) -> Dataset:
    selection, skipped = Selection.of(recipe.labels, labels_of(table)), list(table.skipped)
    rows = TableRows.of(table, selection, selected(table, selection, skipped), skipped)
    require_classes(rows.classes)
    levels = tuple(len(table.categories.get(column, ())) for column in table.columns)
    # Rounded as the exported model's input will be.
    x = table.x[rows.kept].astype(np.float32).astype(np.float64)
    groups = rows.items.groups.numbers
    examples = Examples(x, rows.y, None, groups, groups, levels)
    return Dataset(rows, TableFront(table.columns, table.categories, x), examples, rows.item)


@dataclass(frozen=True)
class TableFront(Front):
    columns: list[str]
    categories: dict[str, list[str]]
    x: Floats

    def inputs(self, pipeline: Pipeline) -> "Signature":
        return {"features": (np.float32, ("n", len(self.columns)))}

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]:
        def block(x: Array) -> tuple[Array, Array, Array]:
            return pipeline.decide(xp, xp.astype(x, xp.float64))

        outputs = classified(xp, *xp.map_blocks(block, *inputs))
        del outputs["known"]  # A table has no examples of anything else.
        return outputs

    def own_facts(self, pipeline: Pipeline, train: Ints) -> dict[str, Any]:
        layout = {"columns": self.columns, "categories": self.categories}
        return {"task": "table", "sample_rate": None, **layout}

    def real_inputs(self, pipeline: Pipeline) -> dict[str, Floats | Ints]:
        rows = np.unique(np.linspace(0, len(self.x) - 1, PARITY_ROWS).astype(int))
        incomplete = np.flatnonzero(np.isnan(self.x).any(axis=1))[:PARITY_ROWS]
        return {"features": self.x[np.union1d(rows, incomplete)].astype(np.float32)}
