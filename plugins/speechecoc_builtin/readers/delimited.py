"""Delimited text as people save it: any common separator, titles, padding and decimal commas."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .numerals import MISSING, DecimalMark, decimal_marks, is_number, parse_number

DELIMITERS = ("\t", ";", ",", "|", " ")
# Programs that write these, such as Common Voice and Praat, put no quotes around cells.
NEVER_QUOTED = ("\t", "|")
SAMPLE_ROWS = 200
BLOCK_ROWS = 500
# A row is one string with this between its cells: a tenth of the memory of a list of strings.
# Python counts it as white space, so a row of empty cells strips to nothing.
JOIN = "\x1f"
# How spreadsheets, and this program's own output, keep a cell from becoming a number or formula.
_KEPT_AS_TEXT = re.compile(r"""^(?:="(.*)"|'([-=+@].*|\d[\d.,]*))$""", re.DOTALL)
_QUOTED_CELL = re.compile(r'(?<![^\s;,|=])"(?:[^"]|"")*+"(?![^\s;,|])')
_TOTAL = re.compile(r"[ \x1f]*(grand )?(totals?|sum)\b:? *\x1f", re.IGNORECASE)
_UNIT = re.compile(r"m?s|m?sec|(milli)?seconds|samples|k?hz|db|bark|mel|erb|%", re.IGNORECASE)


@dataclass
class Sheet:
    """A rectangle of cells. Columns are counted from 0."""

    path: Path
    header: list[str] | None
    """As written, with ``""`` for an unnamed column; ``None`` if the file has no header."""
    width: int
    records: list[str]
    lines: list[int]
    """The line on which each row starts, from 1."""
    delimiter: str
    decimal: DecimalMark | None = None
    units: dict[int, str] = field(default_factory=dict)
    """By column, from a row of them below the header."""
    skipped: list[se.Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.records)

    def find(self, *names: str) -> list[int]:
        """The columns with one of these names, whatever their case, spacing and unit."""
        keys = {column_key(name) for name in names}
        return [i for i, name in enumerate(self.header or ()) if column_key(name) in keys]

    def text(self, column: int) -> list[str]:
        """The cells of one column, without padding."""
        clean = cache(_clean)  # Most cells repeat, and can then share one string.
        if column > self.width // 2:
            after = self.width - column
            return [clean(record.rsplit(JOIN, after)[1]) for record in self.records]
        return [clean(record.split(JOIN, column + 1)[column]) for record in self.records]

    def numbers(self, columns: Sequence[int]) -> tuple[NDArray[Any], NDArray[Any]]:
        """float64 ``[rows, columns]``, and a mask of the cells that hold text.

        Missing cells and text are NaN. Infinities count as text.
        """
        decimal = self.decimal or self._decimal_mark(columns)
        parse = lru_cache(2**16)(lambda cell: parse_number(_clean(cell), decimal))
        values = np.empty((len(self), len(columns)))
        is_text = np.zeros(values.shape, bool)
        first = self.records[0].split(JOIN)
        plain = [i for i, c in enumerate(columns) if decimal == "." and is_number(first[c])]
        for start in range(0, len(self), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            rest = list(range(len(columns)))
            block = _plain_numbers(self.records[rows], [columns[i] for i in plain])
            if block is not None:
                values[rows, plain] = block
                rest = sorted(set(rest) - set(plain))
            if rest:
                last = max(columns[i] for i in rest) + 1
                cells = (record.split(JOIN, last) for record in self.records[rows])
                parsed = [[parse(row[columns[i]]) for i in rest] for row in cells]
                values[rows, rest] = np.array(parsed, float)
                is_text[rows, rest] = [[value is None for value in row] for row in parsed]
        overflowed = np.isinf(values)
        values[overflowed] = np.nan
        return values, is_text | overflowed

    def _decimal_mark(self, columns: Sequence[int]) -> DecimalMark:
        if self.delimiter != ";" and not any("," in record for record in self.records):
            return "."
        proven: set[DecimalMark] = set()
        doubtful = None
        for line, record in zip(self.lines, self.records, strict=True):
            cells = record.split(JOIN)
            marks, cell = decimal_marks(_clean(cells[column]) for column in columns)
            proven |= marks
            if cell and not doubtful:
                doubtful = f"line {line}: '{cell}' has a decimal mark or a thousands separator"
            if len(proven) > 1:
                raise se.InputError(
                    f"{self.path}, line {line}: the file mixes decimal points and decimal commas"
                )
            if proven and line > self.lines[0] + SAMPLE_ROWS:
                break
        if doubtful and not proven:
            raise se.InputError(
                f"{self.path}, {doubtful}; say which mark is decimal with the reader's option "
                'decimal = "." or decimal = ","'
            )
        return proven.pop() if proven else "."


def column_key(name: str) -> str:
    """``Start time (s)`` as ``start_time``."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", name).casefold()))


def read_delimited(
    path: Path,
    *,
    header: bool | None = None,
    names: Collection[str] = (),
    decimal: DecimalMark | None = None,
) -> Sheet:
    """The table in a text file, which may be gzipped.

    ``header`` and ``decimal`` are worked out unless given. ``names`` are column names that
    would mark a row as the header. A row that does not fit is listed in ``skipped``.
    """
    try:
        return _parse(
            path, se.reading.read_text(path, se.toolkit.MAX_TABLE_BYTES), header, names, decimal
        )
    except csv.Error as error:
        raise se.InputError(
            f"{path}: a quote is not closed ({error}); put a cell that holds a quote in quotes, "
            "and double the one inside"
        ) from None


def peek_header(path: Path, names: Collection[str] = ()) -> list[str] | None:
    """The header's keys from the start of the file: ``[]`` if it has none, ``None`` if no table."""
    text = se.reading.peek(path, 2**16)
    try:
        sheet = _parse(path, text, None, names, None, whole=False)
    except (se.InputError, csv.Error):
        return None
    return [column_key(name) for name in sheet.header or ()]


def _parse(
    path: Path,
    text: str,
    header: bool | None,
    names: Collection[str],
    decimal: DecimalMark | None,
    whole: bool = True,
) -> Sheet:
    declared = re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text)
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text)
    found = (row for row in _records(text, delimiter, whole) if row[1].strip())
    rows = list(found if whole else islice(found, SAMPLE_ROWS))
    sample = [_cells(record) for _, record in rows[:SAMPLE_ROWS]]
    if not sample:
        raise se.InputError(f"{path}: the file is empty")
    top, named = _top_row(sample, {column_key(name) for name in names})
    sheet = Sheet(path, None, 0, [], [], delimiter, decimal)
    if top:
        sheet.notes.append(f"{path.name}: the table starts on line {rows[top][0]}.")
    body = sample[top + 1 :]
    if header or (header is None and (named or _is_header(sample[top], body))):
        sheet.header = sample[top][: _extent(sample[top])]
        sheet.header[0] = sheet.header[0].lstrip("# ") or sheet.header[0]
        if body and all(len(cells) == len(sample[top]) + 1 and cells[-1] for cells in body):
            sheet.header.insert(0, "")  # R leaves the column of row names out of the header.
        sheet.width = len(sheet.header)
    else:
        sheet.width = _usual_full_width(sample[top:])
    if sheet.width > se.toolkit.MAX_COLUMNS:
        raise se.InputError(
            f"{path}: {sheet.width:,} columns; the limit is {se.toolkit.MAX_COLUMNS:,}"
        )
    _fill(sheet, rows[top + bool(sheet.header) :], rows[top][1] if sheet.header else None)
    if whole and not sheet.records:
        cause = f" ({sheet.skipped[0].cause})" if sheet.skipped else ""
        raise se.InputError(f"{path}: the table has no rows{cause}")
    return sheet


def _fill(sheet: Sheet, rows: list[tuple[int, str]], header: str | None) -> None:
    """Add the rows that fit. Short ones are padded, as some programs leave out empty last cells."""
    for line, record in rows:
        if record == header:
            continue
        excess = record.count(JOIN) + 1 - sheet.width
        cause = None
        if excess > 0:
            record, *beyond = record.rsplit(JOIN, excess)
            if any(cell.strip() for cell in beyond):
                cause = f"{sheet.width + excess} cells where the table has {sheet.width}"
        elif excess < 0 and record.startswith("#"):
            continue
        elif excess < 0 and (header is None or JOIN not in record):
            cause = f"{sheet.width + excess} of the table's {sheet.width} cells"
        if cause:
            sheet.skipped.append(se.Skipped(sheet.path.name, f"line {line}: {cause}"))
        else:
            sheet.records.append(record + JOIN * -excess)
            sheet.lines.append(line)
    if len(sheet) > 2 and _TOTAL.match(sheet.records[-1]) and not _TOTAL.match(sheet.records[-2]):
        sheet.records.pop()
        sheet.skipped.append(se.Skipped(sheet.path.name, f"line {sheet.lines.pop()}: totals"))
    if len(sheet) > 1 and header is not None:
        units = [cell.strip("()[]") for cell in _cells(sheet.records[0])]
        below = _cells(sheet.records[1])
        given = [(unit, cell) for unit, cell in zip(units, below, strict=True) if unit.strip("-")]
        if given and all(_UNIT.fullmatch(unit) and is_number(cell) for unit, cell in given):
            sheet.units = dict(enumerate(units))
            sheet.records.pop(0)
            sheet.notes.append(f"{sheet.path.name}: line {sheet.lines.pop(0)} is read as units.")
    if sheet.records:
        # A table that starts at cell B2 has an empty margin.
        while not (sheet.header and sheet.header[0]) and all(r[0] == JOIN for r in sheet.records):
            sheet.records = [record[1:] for record in sheet.records]
            sheet.header = sheet.header and sheet.header[1:]
            sheet.units = {column - 1: unit for column, unit in sheet.units.items()}
            sheet.width -= 1


def _records(text: str, delimiter: str, whole: bool) -> Iterator[tuple[int, str]]:
    """Each row, with the line on which it starts."""
    if '"' in text:
        return _quoted_records(text, delimiter, whole)
    if delimiter == " ":
        return enumerate((JOIN.join(line.split()) for line in text.split("\n")), 1)
    return enumerate(text.replace(delimiter, JOIN).split("\n"), 1)


def _quoted_records(text: str, delimiter: str, whole: bool) -> Iterator[tuple[int, str]]:
    lines = [f"{line}\n" for line in text.split("\n")]
    # Quotes that are only text, such as speech marks or SAMPA's stress, would swallow the rows up
    # to the next one. Those rows give themselves away by each having all their separators.
    separators = None if '"' in lines[0] else _usual(_counts(lines[:SAMPLE_ROWS], delimiter))
    if separators and delimiter in NEVER_QUOTED:
        _escape_stray_quotes(lines, delimiter, separators)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    for cells in reader:
        if whole and (reader.line_num > number or (cells and cells[-1].endswith("\n"))):
            row = lines[number - 1 : reader.line_num]
            try:
                next(csv.reader(row, delimiter=delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                raise csv.Error(f"on line {number}") from None
            if separators and set(_counts(row, delimiter)) == {separators}:
                raise csv.Error(f"on line {number}")
        yield number, JOIN.join(cells)
        number = reader.line_num + 1


def _counts(lines: list[str], delimiter: str) -> Iterator[int]:
    """How many separators each line has that is not blank."""
    return (line.count(delimiter) for line in lines if line != "\n")


def _escape_stray_quotes(lines: list[str], delimiter: str, separators: int) -> None:
    """Quote the cells of each whole row in which a cell opens a quote and does not end with it."""
    mark = re.escape(delimiter)
    stray = re.compile(rf'(?:^|{mark}) *"(?!(?:[^"{mark}]|"")*+" *(?:{mark}|$))')
    for index, line in enumerate(lines):
        is_stray = '"' in line and stray.search(line)
        if is_stray and set(_counts(lines[index : index + 2], delimiter)) == {separators}:
            cells = line[:-1].replace('"', '""').split(delimiter)
            lines[index] = delimiter.join(f'"{cell}"' for cell in cells) + "\n"


def _delimiter(text: str) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    start = _QUOTED_CELL.sub("q", text[: 2**20]).split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    lines = [line for line in start if line.strip()]

    def agreement(delimiter: str) -> float:
        split = str.split if delimiter == " " else partial(str.split, sep=delimiter)
        counts = Counter(len(split(line)) for line in lines)
        share = max((n for cells, n in counts.items() if cells > 1), default=0) / max(len(lines), 1)
        # Spaces and commas also occur inside cells, so the others win a near tie.
        return share * {" ": 0.4, ",": 0.9, "|": 0.8}.get(delimiter, 1.0)

    return max(DELIMITERS, key=agreement)


def _top_row(sample: list[list[str]], keys: set[str]) -> tuple[int, bool]:
    """Where the table starts, below any titles, and whether that row has a known name."""
    extent = _usual(_extent(cells) for cells in sample)
    for index, cells in enumerate(sample):
        known = sum(column_key(cell) in keys for cell in cells) if keys else 0
        filled = sum(map(bool, cells))
        comment = cells[0].startswith(("#", "%", "//")) and len(cells) != len(sample[-1])
        title = _extent(cells) < extent and filled <= max(2, extent // 2)
        if known > 1 or not (title or comment):
            return index, known > 0
    return 0, False


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    counted = [int(cell) for cell in first if cell.isdecimal()]
    if len(counted) > 3 and counted == list(range(len(counted))):
        return True  # The column names that pandas makes up.
    numeric = False
    for column, name in enumerate(first[:SAMPLE_ROWS]):
        cells = [row[column] for row in body[:20] if column < len(row)]
        cells = [cell for cell in cells if cell.lower() not in MISSING]
        if 2 * sum(map(is_number, cells)) > len(cells):
            if not is_number(name) and name.lower() not in MISSING:
                return True
            numeric = True
    repeated = any(a == b != "" for row in body for a, b in zip(first, row, strict=False))
    return not numeric and not repeated


def _plain_numbers(records: list[str], columns: list[int]) -> NDArray[Any] | None:
    """The quick way, for a block in which these columns hold nothing but ordinary numbers."""
    try:
        if columns:
            return np.loadtxt(records, delimiter=JOIN, usecols=columns, comments=None, ndmin=2)
    except ValueError:
        pass
    return None


def _usual_full_width(sample: list[list[str]]) -> int:
    """The last column in use among rows of the usual length."""
    length = _usual(len(cells) for cells in sample)
    return max(_extent(cells) for cells in sample if len(cells) == length)


def _usual(counts: Iterator[int]) -> int:
    return max(Counter(counts).items(), key=lambda item: item[::-1], default=(0, 0))[0]


def _extent(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _cells(record: str) -> list[str]:
    return [_clean(cell) for cell in record.split(JOIN)]


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\u200b")
    return _KEPT_AS_TEXT.sub(r"\1\2", cell) if cell[:1] in ("=", "'") else cell
