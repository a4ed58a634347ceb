"""The data on which the SVMs are compared."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from .emodb import load_frames
from .timing import data_folder

TABLES = {
    "vowel": "vowel.csv",
    "letter": "letter.csv",
    "ISOLET": "isolet.csv.gz",
    "MNIST": "mnist_20k_20k.csv.gz",
}
NAMES = (*TABLES, "EmoDB")


@dataclass(frozen=True)
class Task:
    """Standardised float64 features, and class indices."""

    name: str
    x: NDArray[Any]
    y: NDArray[Any]
    test_x: NDArray[Any]
    test_y: NDArray[Any]

    @property
    def options(self) -> dict[str, Any]:
        """The RBF machine that every contender fits."""
        return {"C": 10.0, "gamma": 1 / self.x.shape[1]}

    def cut(self, rows: int, test_rows: int) -> Self:
        """At most this many rows of each part, drawn with a fixed seed."""
        draw = np.random.default_rng(0).permutation
        train, test = np.sort(draw(len(self.y))[:rows]), np.sort(draw(len(self.test_y))[:test_rows])
        parts = self.x[train], self.y[train], self.test_x[test], self.test_y[test]
        return replace(self, **dict(zip(("x", "y", "test_x", "test_y"), parts, strict=True)))


@cache
def load(name: str) -> Task:
    if name == "EmoDB":
        frames = load_frames()
        x, labels, test = frames.plain.astype(float), frames.labels, frames.test
    else:
        table = pd.read_csv(data_folder() / "tables" / TABLES[name])
        labels, test = table.pop("label").to_numpy(), table.pop("split").to_numpy() == "test"
        x = table.drop(columns=["speaker", "sex"], errors="ignore").to_numpy(float)
    x = np.ascontiguousarray(StandardScaler().fit(x[~test]).transform(x))
    y = np.unique(labels, return_inverse=True)[1]
    return Task(name, x[~test], y[~test], x[test], y[test])
