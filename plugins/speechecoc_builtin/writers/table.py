"""Predictions as a table."""

from collections.abc import Mapping
from pathlib import Path

import speechecoc as se


class Csv(se.Writer):
    """A row for each segment, frame or table row, with every class's probability."""

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        se.toolkit.write_csv(files[out], *predictions.table())
