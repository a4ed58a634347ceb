"""Columns that would flatter a model: recodings of the label, and speakers under another name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .delimited import column_key
from .table_roles import EVIDENCE_ROWS, PEOPLE

_CODE_WORDS = {"id", "code", "no", "nr", "num", "number", "index", "idx", "item", "stimulus"}
# A code is a value that recurs; a measurement's values recur only by rounding.
REPEATS = 4
# One rounded measurement can separate a few classes, but not this many.
MANY_CLASSES = 5
# A copy of the label with a few slips is still a copy.
SLIP_SHARE = 0.02


def as_codes(cells: Sequence[str]) -> NDArray[np.int64]:
    index: dict[str, int] = {}
    return np.array([index.setdefault(cell, len(index)) for cell in cells], np.int64)


def leaks(
    columns: Mapping[str, tuple[NDArray[np.float64], bool]],
    labels: Sequence[str],
    speakers: Sequence[str] | None,
    tokens: Sequence[str] | None,
) -> list[str]:
    """What is wrong with which columns. Each is its numbers or codes, and whether it is nominal."""
    # A token's other rows repeat its duration, and are no further evidence.
    rows = np.unique(as_codes(tokens), return_index=True)[1] if tokens else slice(None)
    judge = _Judge(as_codes(labels)[rows], as_codes(speakers)[rows] if speakers else None)
    doubts = [
        f"'{name}' {doubt}"
        for name, (values, nominal) in columns.items()
        if (doubt := judge.suspicion(name, np.ascontiguousarray(values[rows]), nominal))
    ]
    if doubts:
        return doubts
    names = judge.together({name: values[rows] for name, (values, _) in columns.items()})
    return [f"{', '.join(map(repr, names))} give the label away between them"] if names else []


@dataclass
class _Judge:
    labels: NDArray[np.int64]
    speakers: NDArray[np.int64] | None

    @cached_property
    def _first_rows(self) -> NDArray[np.int64]:
        """For each row, the first one with its label."""
        _, first, inverse = np.unique(self.labels, return_index=True, return_inverse=True)
        return first[inverse]

    def suspicion(self, name: str, values: NDArray[np.float64], nominal: bool) -> str | None:
        words = set(column_key(name).split("_"))
        if nominal and self.speakers is None and words & set(PEOPLE):
            return "may be the speaker"
        coded = bool(words & _CODE_WORDS)
        if len(values) < EVIDENCE_ROWS and not coded:
            return None
        if self._gives_label(values, nominal, coded):
            return "gives the label away"
        if self.speakers is None and self._groups_rows(values, nominal):
            return "groups the rows as a speaker would"
        return None

    def together(self, columns: dict[str, NDArray[np.float64]]) -> list[str]:
        """The columns that only describe the class, if between them they identify it."""
        classes = np.unique(self._first_rows)
        if len(self.labels) < max(EVIDENCE_ROWS, REPEATS * len(classes)):
            return []
        described = {
            name: np.unique(values[classes], return_inverse=True)[1]
            for name, values in columns.items()
            if np.array_equal(values, values[self._first_rows], equal_nan=True)
        }
        described = {name: codes for name, codes in described.items() if codes.any()}
        descriptions = set(zip(*described.values(), strict=True))
        return list(described) if len(descriptions) == len(classes) else []

    def _gives_label(self, values: NDArray[np.float64], nominal: bool, coded: bool) -> bool:
        present = ~np.isnan(values)
        if 2 * present.sum() < len(values):
            return False
        distinct, codes = np.unique(values[present], return_inverse=True)
        labels = self.labels[present]
        sizes = np.bincount(labels)
        classes = np.count_nonzero(sizes)
        if classes < 2 or not classes <= len(distinct) <= len(labels) // 2:
            return False
        pairs, counts = np.unique(codes * len(sizes) + labels, return_counts=True)
        commonest = np.zeros(len(distinct), np.int64)
        np.maximum.at(commonest, pairs // len(sizes), counts)
        slips = SLIP_SHARE * (len(labels) - sizes.max()) if classes > 2 else 0
        if len(labels) - commonest.sum() > slips:
            return False
        if nominal or coded or len(distinct) == classes:
            return True
        # Several numbers to a class: the codes of words or stimuli, or a good measurement.
        if (distinct % 1).any() or len(labels) < REPEATS * len(distinct):
            return False
        if self.speakers is not None:
            by_speaker = np.unique(self.speakers[present] * len(distinct) + codes)
            if len(by_speaker) == len(distinct):
                return False  # Such as an age, which tells nothing about an unheard speaker.
        stretches = 1 + np.count_nonzero(np.diff(pairs % len(sizes)))
        return bool(classes >= MANY_CLASSES or stretches > classes)

    def _groups_rows(self, values: NDArray[np.float64], nominal: bool) -> bool:
        starts = np.r_[0, 1 + np.flatnonzero(values[1:] != values[:-1])]
        if len(values) < EVIDENCE_ROWS or not 2 < len(starts) == len(np.unique(values[starts])):
            return False
        if nominal:
            return True
        # A table may be sorted by a measurement, but that does not count 1, 2, 3 in long blocks.
        counted = bool((np.diff(np.sort(values[starts])) == 1).all())
        mixed = np.minimum.reduceat(self.labels, starts) < np.maximum.reduceat(self.labels, starts)
        return counted and bool(mixed.all()) and len(values) >= REPEATS * len(starts)
