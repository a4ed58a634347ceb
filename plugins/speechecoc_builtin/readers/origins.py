"""Where the TextGrids that ``align`` wrote have their audio, from its table above them."""

import csv
import io
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import speechecoc as se

TABLE = "alignment.csv"
FIELDS = ("speaker", "split", "fold")


def origin_of(textgrid: Path) -> tuple[Path | None, dict[str, str]]:
    """Its audio, if that is still there; and whichever fields all its utterances share."""
    textgrid = textgrid.absolute()
    for folder in textgrid.parents:
        if (table := folder / TABLE).is_file():
            listed = _rows(table, table.stat().st_mtime_ns)
            if rows := listed.get(textgrid.relative_to(folder).as_posix()):
                values = {key: {row.get(key) for row in rows} for key in FIELDS}
                shared = {key: own.pop() for key, own in values.items() if len(own) == 1}
                audio = Path(rows[0]["source"])
                return audio if audio.is_file() else None, {k: v for k, v in shared.items() if v}
    return None, {}


@lru_cache(4)
def _rows(table: Path, version: int) -> dict[str, list[dict[str, str]]]:
    """By TextGrid. A file of the same name from another program has none."""
    rows = defaultdict(list)
    start = se.reading.peek(table).partition("\n")[0]
    if "textgrid" in start and "source" in start:
        delimiter = next((mark for mark in ",;\t" if mark in start), ",")
        for row in csv.DictReader(io.StringIO(se.reading.read_text(table)), delimiter=delimiter):
            if row.get("textgrid") and row.get("source"):
                rows[row["textgrid"]].append(row)
    return rows
