"""Mozilla's Common Voice."""

from pathlib import Path

import speechecoc as se

from .delimited import peek_header
from .manifest import Manifest
from .parts import joined, label_single_words

COLUMNS = ("client_id", "path", "sentence")
SPLIT_TABLES = ("train", "dev", "test")
ALL_VALIDATED = "validated"


class CommonVoice(Manifest):
    """A language's folder of Common Voice, with clips/ and its tables; or one of those tables."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if (path / f"{ALL_VALIDATED}.tsv").is_file():
            return True
        headers = (peek_header(table, COLUMNS) or () for table in _tables(path))
        return any(set(COLUMNS) <= set(header) for header in headers)

    def read(self, path: Path) -> se.Corpus:
        tables = _tables(path)
        if not tables:
            raise se.InputError(f"{path}: no {ALL_VALIDATED}.tsv, train.tsv or test.tsv with rows")
        root = tables[0].parent
        folder = "clips" if (root / "clips").is_dir() else ""
        parts = {table.stem: self.read_table(table, root, folder) for table in tables}
        return label_single_words(joined(path, parts))


def _is_bare(table: Path) -> bool:
    start = se.reading.peek(table).strip()
    return bool(start) and "\n" not in start


def _tables(path: Path) -> list[Path]:
    """The corpus's own split if it has one, and otherwise all its validated clips."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in (".tsv", ".csv", ".txt") else []
    languages = (
        [path] if any(path.glob("*.tsv")) else [clips.parent for clips in path.glob("*/clips")]
    )
    if len(languages) != 1:
        return []
    found = {name: languages[0] / f"{name}.tsv" for name in (*SPLIT_TABLES, ALL_VALIDATED)}
    # A small language's tables may have nothing below the header.
    found = {name: file for name, file in found.items() if file.is_file() and not _is_bare(file)}
    if ALL_VALIDATED in found and not {"train", "test"} <= set(found):
        return [found[ALL_VALIDATED]]
    return [found[name] for name in SPLIT_TABLES if name in found]
