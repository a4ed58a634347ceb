"""A table model over tables of features."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..base.columns import Block, blocks_of, named, write_csv
from ..corpus.opening import open_corpus
from ..host.records import Skipped
from ..host.registry import make
from ..runtime import Model


def predict_tables(
    model: Model, paths: list[Path], out: Path | None, reader: str, options: Mapping[str, Any]
) -> list[Skipped]:
    layout = {key: model.metadata[key] for key in ("columns", "categories")}
    chosen = make("reader", reader, **{"unlabelled": True, **layout, **options})
    tables: list[Any] = [open_corpus(path, chosen) for path in paths]
    labelled = any(table.labels for table in tables)

    def blocks() -> Iterator[Block]:
        for path, table in zip(paths, tables, strict=True):
            labels = table.labels or [None] * len(table.x)
            for part in blocks_of(len(table.x)):
                outputs = model.classify_rows(table.x[part])
                known = ~np.isnan(outputs["probabilities"][:, 0])
                rows = part.start + np.arange(len(known))
                table.skipped += [
                    Skipped(f"{path}, row {row + 1}", "a value is missing") for row in rows[~known]
                ]
                yield [
                    [path.as_posix()] * known.sum(),
                    rows[known] + 1,
                    named(model.labels, outputs["label"][known]),
                    outputs["probabilities"][known].astype(float).round(6),
                    *[named(labels, rows[known])] * labelled,
                ]

    header = ["table", "row", "predicted", *(f"p_{name}" for name in model.labels)]
    write_csv(out, header + ["label"] * labelled, blocks())
    return [entry for table in tables for entry in table.skipped]
