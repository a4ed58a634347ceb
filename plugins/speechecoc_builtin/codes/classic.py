"""The two codes that everyone knows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se


class AllPairs(se.Code):
    """A column for each pair of classes."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        first, second = np.triu_indices(len(classes), 1)
        identity = np.eye(len(classes), dtype=np.int8)
        return identity[:, first] - identity[:, second]


class OneVsAll(se.Code):
    """A column for each class against all others."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        matrix = 2 * np.eye(len(classes), dtype=np.int8) - 1
        return matrix[:, :1] if len(classes) == 2 else matrix
