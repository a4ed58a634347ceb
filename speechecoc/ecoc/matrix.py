"""The checks that every code matrix must pass."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Bools, CodeMatrix, Floats
from ..base.errors import InputError
from ..base.limits import MAX_CLASSES, MAX_COLUMNS
from ..host.examples import Examples
from ..host.protocols import Code
from ..host.protocols import GivenCode as GivenCode  # Pickled classifiers look for it here.


def build_code(code: Code, classes: Sequence[str], examples: Examples) -> CodeMatrix:
    """The code's matrix for these classes as int8, or an error that says what is wrong with it."""
    require_classes(classes)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{len(classes)} classes are more than the limit of {MAX_CLASSES}")
    matrix = np.asarray(code.matrix(classes, examples))
    if matrix.ndim != 2 or len(matrix) != len(classes):
        raise InputError(f"the code has shape {matrix.shape}, but there are {len(classes)} classes")
    if matrix.shape[1] > MAX_COLUMNS:
        raise InputError(f"{matrix.shape[1]} code columns are more than the limit of {MAX_COLUMNS}")
    if not np.isin(matrix, (-1, 0, 1)).all():
        raise InputError("a code may hold only -1, 0 and +1")
    matrix = matrix.astype(np.int8)
    if (one_sided := np.flatnonzero(~two_sided(matrix))).size:
        raise InputError(f"column {one_sided[0]} of the code needs both a +1 and a -1")
    if (unused := np.flatnonzero(~matrix.any(axis=1))).size:
        raise InputError(f"class '{classes[unused[0]]}' is in no column of the code")
    seen: dict[bytes, str] = {}
    for name, row in zip(classes, matrix, strict=True):
        if (other := seen.setdefault(row.tobytes(), name)) != name:
            raise InputError(f"classes '{other}' and '{name}' have the same codeword")
    return matrix


def two_sided(code: CodeMatrix) -> Bools:
    """Which columns have both signs."""
    return np.logical_and((code > 0).any(axis=0), (code < 0).any(axis=0))


def row_pairs(code: CodeMatrix) -> Floats:
    """``[3, kinds]``: for each kind of pair of rows, the number of columns in which the two have
    opposite signs, and the number of nonzero entries of the first and of the second."""
    positive, negative = (code > 0).astype(np.float32), (code < 0).astype(np.float32)
    one_way, used = positive @ negative.T, np.count_nonzero(code, axis=1)
    i, j = np.triu_indices(len(code), 1)
    return np.unique([one_way[i, j] + one_way[j, i], used[i], used[j]], axis=1)


def is_all_pairs(code: CodeMatrix) -> bool:
    """Whether each pair of classes has one column to itself, in any order and either way round."""
    classes, columns = code.shape
    if columns != classes * (classes - 1) // 2 or np.any(np.count_nonzero(code, axis=0) != 2):
        return False
    pairs = np.sort([code.argmax(axis=0), code.argmin(axis=0)], axis=0)
    return bool(np.unique(pairs, axis=1).shape[1] == columns)


def is_one_vs_all(code: CodeMatrix) -> bool:
    """Whether each class has one column against all others. Two classes may share a column."""
    if code.shape == (2, 1):
        return True
    own = code > 0
    return bool(code.all() and np.all(own.sum(axis=0) == 1) and np.all(own.sum(axis=1) == 1))


def require_classes(labels: Sequence[str]) -> None:
    if len(set(labels)) == 1:
        raise InputError(f"there is only one class, '{labels[0]}'; a classifier needs two or more")
