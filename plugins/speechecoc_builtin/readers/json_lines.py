"""Files with one JSON object to a line."""

import json
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import speechecoc as se

from .delimited import JOIN, Sheet
from .lines import first_line, numbered_lines


def is_json_lines(path: Path) -> bool:
    named = path.name.lower().removesuffix(".gz").endswith((".jsonl", ".json", ".ndjson"))
    return named and first_line(se.reading.peek(path)).startswith('{"')


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with its line."""
    for number, line in numbered_lines(se.reading.read_text(path, se.MAX_TABLE_BYTES)):
        try:
            found = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise se.InputError(f"{path}, line {number}: not valid JSON: {cause}") from None
        if not isinstance(found, dict):
            raise se.InputError(f"{path}, line {number}: expected an object in braces")
        yield number, found


def json_sheet(path: Path) -> Sheet:
    """The objects as rows, with a column for each key."""
    rows = dict(json_objects(path))
    header = list(dict.fromkeys(key for row in rows.values() for key in row))
    if len(header) > se.MAX_COLUMNS:
        raise se.InputError(f"{path}: {len(header):,} keys; the limit is {se.MAX_COLUMNS:,}")
    records = [JOIN.join(as_text(row.get(key)) for key in header) for row in rows.values()]
    return Sheet(path, header, len(header), records, list(rows), ",", ".")


def as_text(value: object) -> str:
    """A JSON value as a cell. Escapes in it were not composed when the file was read."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return unicodedata.normalize("NFC", text).replace(JOIN, " ").strip()
