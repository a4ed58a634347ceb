"""Tables of results, held as blocks of columns, as CSV or a data frame."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import orjson
from numpy.typing import NDArray

from .outputs import atomic
from .text import encodable

if TYPE_CHECKING:
    import pandas

Block: TypeAlias = Sequence[Sequence[str | None] | NDArray[np.number]]
"""Some rows: a list for each column of text, and arrays ``[n]`` or ``[n, columns]`` of numbers."""

BLOCK_ROWS = 4096
# What a spreadsheet would evaluate. SAMPA's "@" and "@U", a lone "-" and numbers are safe, and
# must reach R and pandas unchanged.
_FORMULA = re.compile(r"\s*(=.|[+-](?!\d*\.?\d+(e[+-]?\d+)?\Z).|@.*[(|!])", re.DOTALL)


def blocks_of(count: int) -> Iterator[slice]:
    return (slice(first, first + BLOCK_ROWS) for first in range(0, count, BLOCK_ROWS))


def named(names: Sequence[str | None], indices: NDArray[np.integer]) -> list[str | None]:
    return [names[index] for index in indices.tolist()]


def write_csv(path: Path | None, header: Sequence[str], blocks: Iterable[Block]) -> None:
    """Print the table, or write it in UTF-8 with the mark by which a spreadsheet knows that.

    ``None`` and NaN are empty cells.
    """
    if path is None:
        for lines in _lines(header, blocks):
            print("\n".join(lines))
        return
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines("\r\n".join([*lines, ""]) for lines in _lines(header, blocks))


def data_frame(header: Sequence[str], blocks: Iterable[Block]) -> "pandas.DataFrame":
    import pandas

    parts = [
        np.concatenate(pieces) if isinstance(pieces[0], np.ndarray) else _texts(pieces)
        for pieces in zip(*blocks, strict=True)
    ]
    return pandas.concat(map(pandas.DataFrame, parts), axis=1).set_axis(_texts([header]), axis=1)


def _texts(pieces: Iterable[Sequence[str | None]]) -> list[str | None]:
    """As in the file: pandas may keep its strings in UTF-8."""
    return [cell and encodable(cell) for cell in chain(*pieces)]


def _lines(header: Sequence[str], blocks: Iterable[Block]) -> Iterator[Iterable[str]]:
    yield [",".join(map(_text, header))]
    for block in blocks:
        if len(block[0]):
            cells = (_numbers(c) if isinstance(c, np.ndarray) else map(_text, c) for c in block)
            yield map(",".join, zip(*cells, strict=True))


@lru_cache(2**12)
def _text(cell: str | None) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([f"'{cell}" if cell and _FORMULA.match(cell) else cell, ""])
    return encodable(line.getvalue().removesuffix(",\r\n"))


def _numbers(values: NDArray[np.number]) -> list[str]:
    """Each row's cells. A JSON array has the same digits, ten times sooner than ``csv``."""
    rows = np.ascontiguousarray(values.reshape(len(values), -1))
    text = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text[2:-2].replace("null", "").split("],[")
