"""Small tables with a row for each speaker or token, as a spreadsheet saves them."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ..base.errors import InputError
from ..base.limits import MAX_LABEL_FILE_BYTES

DELIMITERS = ",;\t"


def read_rows(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """The line and cells of each row below the header, which has the ``required`` columns.

    Those are found in any letter case. Titles above the header and empty rows are passed over.
    """
    text = _text(path)
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        header: list[str] = []
        rows = []
        try:
            for record in reader:
                cells = [cell.strip() for cell in record]
                if header and any(cells):
                    named = zip(header, cells + [""] * len(header), strict=False)
                    rows.append((reader.line_num, {name: cell for name, cell in named if name}))
                elif not header and {*required} <= {cell.casefold() for cell in cells}:
                    header = [c.casefold() if c.casefold() in required else c for c in cells]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        if header:
            return rows
    columns = " and ".join(f"'{name}'" for name in required)
    raise InputError(f"{path}: no row names the columns; it must be a CSV file with {columns}")


def _text(path: Path) -> str:
    from ftfy import guess_bytes

    try:
        if path.stat().st_size > MAX_LABEL_FILE_BYTES:
            raise InputError(f"{path}: larger than {MAX_LABEL_FILE_BYTES / 2**20:,.0f} MB")
        text, _ = guess_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: damaged text; save it as CSV, in UTF-8") from None
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))
