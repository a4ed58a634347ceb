"""A table model's results, for writers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.columns import Block, blocks_of, named
from ...base.errors import InputError
from ...host.protocols import Predictions
from ...host.records import Skipped, Table, Utterance
from ..carried import result_header
from ..job import Job

CARRIED = {"label": "labels", "speaker": "speakers", "fold": "folds", "split": "splits"}
NO_TIMES = "a model of table rows has no times; write .csv"


@dataclass
class TablePredictions(Predictions):
    job: Job
    tables: dict[Path, Table]

    def table(self) -> tuple[list[str], Iterator[Block]]:
        carried = {
            name: field
            for name, field in CARRIED.items()
            if any(getattr(table, field) for table in self.tables.values())
        }

        def blocks() -> Iterator[Block]:
            for path, table in self.tables.items():
                own = [getattr(table, field) or [None] * len(table.x) for field in carried.values()]
                everything = np.arange(len(table.x))
                for rows, classes, shares in classify(self.job, table, everything, f"{path}, "):
                    yield [
                        [path.as_posix()] * len(rows),
                        rows + 1,
                        named(self.classes, classes),
                        shares.astype(float).round(6),
                        *(named(column, rows) for column in own),
                    ]

        return [*result_header(self.classes, "table", "row"), *carried], blocks()

    def utterances(self) -> Iterator[Utterance]:
        raise InputError(NO_TIMES)

    def log_likelihoods(self) -> Iterator[tuple[str, Floats]]:
        raise InputError(NO_TIMES)


def classify(
    job: Job, table: Table, wanted: Ints, where: str
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """In blocks: the wanted rows that have a result, their classes and their probabilities."""
    model = job.model
    for part in blocks_of(len(wanted)):
        rows = wanted[part]
        outputs = model.classify_rows(table.x[rows])
        known = ~np.isnan(outputs["probabilities"][:, 0])
        job.skipped += [Skipped(f"{where}row {r + 1}", "a value is missing") for r in rows[~known]]
        yield rows[known], outputs["label"][known], outputs["probabilities"][known]
