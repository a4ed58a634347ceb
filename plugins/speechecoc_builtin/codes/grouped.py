"""Codes from what is known about the classes."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .columns import pair_columns, refuse_past_limit, refuse_unknown, useful_columns
from .phones import phone_features


class Grouped(se.Code):
    """Columns from your own groupings of the labels."""

    trial_options: ClassVar[dict[str, Any]] = {"groups": {"front": ["eh", "iy"]}}

    groups: dict[str, list[str] | list[list[str]]]
    """By any name: labels to set against all others, or several lists to set against each other."""
    skip_absent: bool = False
    """Pass over labels that are not among the classes, rather than refuse them as misspelled."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        groupings = []
        for name, given in self.groups.items():
            groups = [[each] if isinstance(each, str) else each for each in given]
            labels = [label for group in groups for label in group]
            if not self.skip_absent:
                refuse_unknown(labels, classes, f"in the grouping '{name}' is not a class")
            if twice := [label for label in labels if labels.count(label) > 1]:
                raise se.InputError(f"'{twice[0]}' is in the grouping '{name}' twice")
            if len(given) == 1 or all(isinstance(each, str) for each in given):
                groups = [labels, [label for label in classes if label not in labels]]
            groupings.append(groups)
        return _contrast(classes, groupings)


class Phonetic(se.Code):
    """Columns that contrast height, backness, rounding, length, place, manner and voicing."""

    alphabet: Literal["arpabet", "hillenbrand", "ipa", "sampa"] | None = None
    """How the labels are written. By default the first of these that has them all."""

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        groupings: dict[str, dict[str, list[str]]] = {}
        for label, features in zip(classes, phone_features(classes, self.alphabet), strict=True):
            for feature, value in features.items():
                groupings.setdefault(feature, {}).setdefault(value, []).append(label)
        return _contrast(classes, (list(groups.values()) for groups in groupings.values()))


def _contrast(classes: Sequence[str], groupings: Iterable[list[list[str]]]) -> NDArray[Any]:
    """A column for each two groups of a grouping, then one for each pair of classes still alike."""
    pairs = [pair for groups in groupings for pair in combinations(groups, 2)]
    refuse_past_limit(len(pairs), "grouped", len(classes))
    code = np.zeros((len(classes), len(pairs)), np.int8)
    for column, (first, second) in zip(code.T, pairs, strict=True):
        column[np.isin(classes, first)], column[np.isin(classes, second)] = 1, -1
    opposed = (code > 0).astype(np.float32) @ (code < 0).T
    alike = np.nonzero(np.triu(opposed + opposed.T == 0, 1))
    refuse_past_limit(len(pairs) + len(alike[0]), "grouped", len(classes))
    return useful_columns(np.hstack([code, pair_columns(len(classes), *alike)]))
