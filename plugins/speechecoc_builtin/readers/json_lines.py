"""Files with one JSON object to a line."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import speechecoc as se

from .delimited import JOIN, Sheet
from .lines import first_line, numbered_lines


def is_json_lines(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith((".jsonl", ".ndjson")):
        return True
    return name.endswith(".json") and bool(re.match(r'\s*(\[\s*)?\{\s*"', se.reading.peek(path)))


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with its line. In a file that is one array, that is its place in the array."""
    text = se.reading.read_text(path, se.toolkit.MAX_TABLE_BYTES)
    if not text.strip():
        raise se.InputError(f"{path}: the file is empty")
    if first_line(text[:100]).startswith("["):
        values: Iterable[tuple[int, Any]] = enumerate(parse_json(path, text), 1)
    else:
        values = ((number, parse_json(path, line, number)) for number, line in numbered_lines(text))
    for number, value in values:
        if not isinstance(value, dict):
            raise se.InputError(f"{path}, line {number}: expected an object in braces")
        yield number, value


def parse_json(path: Path, text: str, first_line_number: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line_number + error.lineno - 1
        raise se.InputError(f"{path}, line {line}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise se.InputError(
            f"{path}: the JSON is nested too deeply, or has a huge number"
        ) from None


def json_sheet(path: Path) -> Sheet:
    """The objects as rows, with a column for each key."""
    rows = dict(json_objects(path))
    if not rows:
        raise se.InputError(f"{path}: the table has no rows")
    header = list(dict.fromkeys(key for row in rows.values() for key in row))
    if len(header) > se.toolkit.MAX_COLUMNS:
        raise se.InputError(
            f"{path}: {len(header):,} keys; the limit is {se.toolkit.MAX_COLUMNS:,}"
        )
    records = [JOIN.join(as_text(row.get(key)) for key in header) for row in rows.values()]
    return Sheet(path, header, len(header), records, list(rows), ",", ".")


def as_text(value: object) -> str:
    """A JSON value as a cell. Escapes in it were not composed when the file was read."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return unicodedata.normalize("NFC", text).replace(JOIN, " ").strip()
