"""What the codes do with sets of columns."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se


def refuse_past_limit(columns: int, code: str, classes: int) -> None:
    """Called before a matrix is built, since it might not fit in memory."""
    if columns > se.toolkit.MAX_COLUMNS:
        raise se.InputError(
            f"the {code} code for {classes} classes has more than the limit of "
            f"{se.toolkit.MAX_COLUMNS} columns; dense_random, sparse_random and hadamard are "
            "shorter"
        )


def count_columns(classes: int, zeros: bool) -> int:
    """How many columns have both signs, counting a column and its mirror image as one."""
    return (3**classes + 1) // 2 - 2**classes if zeros else 2 ** (classes - 1) - 1


def useful_columns(matrix: NDArray[Any]) -> NDArray[Any]:
    """The columns with both signs, in order, less any that repeats or mirrors an earlier one."""
    matrix = matrix[:, se.toolkit.two_sided(matrix)]
    leading = matrix[(matrix != 0).argmax(axis=0), np.arange(matrix.shape[1])]
    _, first = np.unique(matrix * leading, axis=1, return_index=True)
    return matrix[:, np.sort(first)]


def pair_columns(classes: int, first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """A column for each class of ``first`` against the matching one of ``second``."""
    identity = np.eye(classes, dtype=np.int8)
    return identity[:, first] - identity[:, second]


def refuse_unknown(names: Iterable[str], known: Sequence[str], problem: str) -> None:
    for name in names:
        if name not in known:
            raise se.InputError(f"'{name}' {problem}. {se.toolkit.did_you_mean(name, known)}")
