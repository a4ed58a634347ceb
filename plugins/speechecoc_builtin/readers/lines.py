"""Label files with one interval to a line."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import speechecoc as se

TIME = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_TIME = re.compile(TIME, re.ASCII)


def numbered_lines(text: str, comment: tuple[str, ...] = ()) -> Iterator[tuple[int, str]]:
    """The lines that hold something, stripped, with their numbers from 1."""
    for number, padded in enumerate(text.split("\n"), 1):
        line = padded.strip()
        if line and not line.startswith(comment):
            yield number, line


def first_line(text: str, comment: tuple[str, ...] = ()) -> str:
    return next(numbered_lines(text, comment), (0, ""))[1]


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text)) and math.isfinite(to_time(text))


def to_time(text: str) -> float:
    """These formats never group digits, so a comma is a decimal mark."""
    return float(text.replace(",", "."))


def malformed(file: Path, number: int, line: str, form: str) -> se.InputError:
    return se.InputError(f"{file}, line {number}: expected '{form}', found {line[:60]!r}")


def timed_fields(file: Path, number: int, line: str) -> tuple[float, float, str]:
    """The start, the end and the rest of a line."""
    start, end, rest = [*line.split(None, 2), "", ""][:3]
    if not (is_time(start) and is_time(end)):
        raise malformed(file, number, line, "start end label")
    return to_time(start), to_time(end), rest
