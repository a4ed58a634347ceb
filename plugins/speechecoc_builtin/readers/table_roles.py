"""Which columns of a table are the label, the speaker, the split and the fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .delimited import JOIN, Sheet

PEOPLE = ("speaker", "talker", "subject", "participant", "spk", "spkr")
# Of two groups of names, the first that any column has decides.
USUAL_NAMES = {
    "label": (["label", "class"], ["target", "vowel", "phone", "phoneme", "category"]),
    "speaker": (
        [f"{who}{end}" for who in PEOPLE for end in ("", "id", "_id", "_number", "_no", "_name")],
    ),
    "split": (["split"],),
    "fold": (["fold"],),
}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
# Fewer rows than this show any pattern by chance.
EVIDENCE_ROWS = 20


@dataclass
class Columns:
    """A sheet's columns by name, each with its numbers."""

    sheet: Sheet
    declared: dict[str, list[str]]
    """The values of the columns that the file itself calls nominal."""

    @cached_property
    def names(self) -> list[str]:
        header = self.sheet.header or [""] * self.sheet.width
        return [name or f"column {index}" for index, name in enumerate(header, 1)]

    def locate(self, column: str | int, option: str) -> int:
        """The index of a column given by name, or by position from 1 or from the end."""
        where, width = f"{self.sheet.path}: {option}", self.sheet.width
        if isinstance(column, int):
            if not 0 < abs(column) <= width:
                raise se.InputError(f"{where}: columns count from 1 to {width}, not {column}")
            return column - 1 if column > 0 else width + column
        found = [i for i, name in enumerate(self.names) if name == column]
        found = found or self.sheet.find(column)
        if len(found) > 1:
            raise se.InputError(f"{where}: {len(found)} columns are called '{column}'")
        if not found:
            hint = se.toolkit.did_you_mean(column, self.names[:50])
            hint = hint if self.sheet.header else "The file has no header: give a position, from 1."
            raise se.InputError(f"{where}: there is no column '{column}'. {hint}")
        return found[0]

    def usual(self, role: str, free: Sequence[int]) -> int | None:
        """The one column among ``free`` that has a usual name, or usual values, for ``role``."""
        groups = [[i for i in self.sheet.find(*names) if i in free] for names in USUAL_NAMES[role]]
        if role == "split":
            groups.append(self.splits(free))
        found = next((group for group in groups if group), [])
        if len(found) > 1:
            raise self.ambiguous(role, found)
        return found[0] if found else None

    def sole_label(self, free: Sequence[int]) -> int:
        """The label when no name gives it away: the only column that does not hold numbers."""
        values, is_text = self.sheet.numbers(free)
        nominal = mostly_text(values, is_text)
        texts = [i for k, i in enumerate(free) if nominal[k] or self.names[i] in self.declared]
        if len(texts) == 1:
            return texts[0]
        by_variety = sorted(range(len(free)), key=lambda k: len(np.unique(values[:, k])))
        raise self.ambiguous("label", texts or [free[k] for k in by_variety[:3]])

    def ambiguous(self, role: str, candidates: Sequence[int]) -> se.InputError:
        shown = ", ".join(
            f"{role} = " + (f'"{self.names[i]}"' if self.sheet.header else str(i + 1))
            + f" ({len(set(self.sheet.text(i)))} values)"
            for i in (candidates if len(candidates) <= 8 else [*candidates[:4], *candidates[-4:]])
        )  # fmt: skip
        return se.InputError(
            f"{self.sheet.path}: say which column is the {role}, with the reader's option. "
            f"Candidates: {shown or 'none'}."
        )

    def splits(self, among: Sequence[int]) -> list[int]:
        """The columns that mostly say train or test."""
        start = [record.lower().split(JOIN) for record in self.sheet.records[:EVIDENCE_ROWS]]
        return [
            i
            for i in among
            if any(row[i].strip() in SPLITS for row in start)
            and 2 * sum(cell.lower() in SPLITS for cell in self.sheet.text(i)) > len(self.sheet)
        ]


def mostly_text(values: NDArray[np.float64], is_text: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each column, whether it has more words than numbers."""
    return is_text.sum(axis=0) > np.isfinite(values).sum(axis=0)


def counts_rows(values: NDArray[np.float64]) -> bool:
    return len(values) >= EVIDENCE_ROWS and bool((np.diff(values) == 1).all())


def names_rows(cells: Sequence[str]) -> bool:
    return len(cells) >= EVIDENCE_ROWS and 2 * len(set(cells)) > len(cells)
