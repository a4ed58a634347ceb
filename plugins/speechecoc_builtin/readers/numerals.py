"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from typing import Literal

DecimalMark = Literal[".", ","]

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "--undefined--"})
"""Spellings of a missing number, in lower case."""

_SPACES = "[ '’\u00a0\u202f\u2009]"
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:{_SPACES}|[{group}])\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def parse_number(cell: str, decimal: DecimalMark = ".") -> float | None:
    """The value, with any thousands separators; NaN if it is missing, ``None`` if it is text."""
    cell = cell.strip().replace("−", "-")
    if not _NUMBER[decimal].fullmatch(cell):
        return float("nan") if cell.lower() in MISSING else None
    return float(re.sub(rf"[^-+\deE{decimal}]", "", cell).replace(",", "."))


def is_number(cell: str) -> bool:
    """Whether it is a number under either decimal mark."""
    return any(pattern.fullmatch(cell.strip().replace("−", "-")) for pattern in _NUMBER.values())


def decimal_marks(cells: Iterable[str]) -> tuple[set[DecimalMark], str | None]:
    """The marks that some cell proves, and a cell such as ``1,234`` that either could explain."""
    proven: set[DecimalMark] = set()
    doubtful = None
    for cell in cells:
        if "," in cell or "." in cell:
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if point is not None and comma is not None:
                doubtful = doubtful or cell
            elif point is not None or comma is not None:
                proven.add("," if point is None else ".")
    return proven, doubtful
