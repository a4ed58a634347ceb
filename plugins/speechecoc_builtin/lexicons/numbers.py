"""The words that digits may stand for."""

import re
from collections.abc import Container
from contextlib import suppress

from num2words import CONVERTER_CLASSES, num2words

LONGEST_NUMBER = 12
"""More digits than these are read one by one."""
YEARS = range(1100, 2100)
_TRIAL_NUMBERS = (*range(13), 20, 30, 40, 50)


def language_of(words: Container[str]) -> str | None:
    """The language whose numbers are most among these words, if more than a chance few are."""

    def found(language: str) -> int:
        return sum(" ".join(_spoken(n, language, "cardinal")) in words for n in _TRIAL_NUMBERS)

    best: str = max(sorted(CONVERTER_CLASSES, key=lambda name: name != "en"), key=found)
    return best if found(best) >= 3 else None


def readings(token: str, language: str) -> list[list[str]]:
    """The usual ways to say a word with digits in it."""
    if re.fullmatch(r"\d{1,3}([,.]\d{3})+", token):
        token = re.sub("[,.]", "", token)
    if ordinal := re.fullmatch(r"(\d{1,9})(st|nd|rd|th|e|er|re|ème|º|ª)", token):
        found = [_spoken(int(ordinal[1]), language, "ordinal")]
    elif re.fullmatch(r"\d{1,9}[.,]\d{1,9}", token):
        found = [_spoken(float(token.replace(",", ".")), language, "cardinal")]
    elif token.isdecimal():
        found = _whole_number(token, language)
    else:
        parts = re.findall(r"\d+|[^\W\d_]+", token)
        said = [_whole_number(p, language)[0] if p.isdecimal() else [p] for p in parts]
        found = [[word for part in said for word in part]]
    return [words for words in found if words]


def _whole_number(digits: str, language: str) -> list[list[str]]:
    singly = [word for digit in digits for word in _spoken(int(digit), language, "cardinal")]
    if len(digits) > LONGEST_NUMBER or digits.startswith("0"):
        return [singly]
    cardinal = _spoken(int(digits), language, "cardinal")
    year = [_spoken(int(digits), language, "year")] if int(digits) in YEARS else []
    return [cardinal, *year, [word for word in cardinal if word != "and"], singly]


def _spoken(number: float, language: str, form: str) -> list[str]:
    with suppress(NotImplementedError, OverflowError, TypeError):  # Not every language has each.
        return re.findall(r"[^\s,-]+", num2words(number, lang=language, to=form).lower())
    return []
