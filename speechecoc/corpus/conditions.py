"""Conditions on a token: its word, neighbours, stress, duration, speaker or any other column."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeAlias

from ..base.errors import InputError

Wanted: TypeAlias = str | int | float | list[str | int]
Conditions: TypeAlias = dict[str, Wanted]
Test: TypeAlias = Callable[[str], bool]

PREFIXES = ("not_", "min_", "max_")
SPELLINGS = {"previous_phone": "previous", "next_phone": "next"}
"""As in the tables of ``measure``."""
PHONES = ("label", "previous", "next")


def column_of(key: str) -> str:
    """What a condition is about: ``word`` for ``not_word``."""
    name = key[len(PREFIXES[0]) :] if key.startswith(PREFIXES) else key
    return SPELLINGS.get(name, name)


def check(conditions: Mapping[str, Wanted]) -> None:
    for key, wanted in conditions.items():
        test_for(key, wanted, lambda phone: (phone,))


def test_for(key: str, wanted: Wanted, spellings: Callable[[str], tuple[str, ...]]) -> Test:
    """Whether a cell meets the condition. A phone does if one of its ``spellings`` does."""
    if key.startswith(("min_", "max_")):
        return _bound(key, wanted)
    column = column_of(key)
    if column == "duration":
        raise InputError(f"{key}: give min_duration or max_duration, in seconds")
    if isinstance(wanted, str):
        pattern = wanted
    else:
        each = wanted if isinstance(wanted, list) else [wanted]
        pattern = "|".join(re.escape(str(value)) for value in each)
    try:
        flags = re.NOFLAG if column in PHONES else re.IGNORECASE
        expression = re.compile(unicodedata.normalize("NFC", pattern), flags)
    except re.error as error:
        raise InputError(
            f"{key}: '{wanted}' is not a regular expression ({error}); "
            "give values that hold such signs as a list"
        ) from None

    @cache
    def test(cell: str) -> bool:
        texts = spellings(cell) if column in PHONES else (cell,)
        found = cell == wanted or any(map(expression.fullmatch, texts))
        return found != key.startswith("not_")

    return test


def _bound(key: str, wanted: Wanted) -> Test:
    try:
        limit = float(str(wanted))
    except ValueError:
        raise InputError(f"{key} must be a number, not {wanted!r}") from None

    def test(cell: str) -> bool:
        if cell in ("", "NA"):
            return False
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            raise InputError(f"{key}: '{cell}' is not a number") from None
        return value >= limit if key.startswith("min_") else value <= limit

    return test
