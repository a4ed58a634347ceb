"""Audacity's exported label tracks."""

import csv
import re
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .aligned import AlignedReader, Annotation
from .folders import first_files
from .lines import TIME, first_line, numbered_lines, timed_fields
from .text import peek, read_text


class Audacity(AlignedReader):
    """Audacity label files (start, end, label) and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt",)

    @classmethod
    def recognises(cls, path: Path) -> bool:
        # Sentence files such as TIMIT's, and headerless tables, also start with two numbers.
        if path.is_dir():
            return super().recognises(path) and not first_files(path, (".phn", ".textgrid"), 1)
        rows = [line.split() for _, line in numbered_lines(peek(path), ("\\",))]
        return super().recognises(path) and not all(
            len(row) > 3 and re.fullmatch(TIME, row[2]) for row in rows[:5]
        )

    @classmethod
    def fits(cls, start: str) -> bool:
        tabbed = rf'"?{TIME}"? *\t *"?{TIME}"? *(\t[^\t]*)?'
        spaced = r"\d+[.,]\d+\s+\d+[.,]\d+( .*)?"
        return bool(re.fullmatch(f"{tabbed}|{spaced}", first_line(start)))

    def label_files(self, path: Path, corpus: se.Corpus) -> list[Path]:
        files = super().label_files(path, corpus)
        return [file for file in files if file == path or file.stem.lower() != "readme"]

    def parse(self, file: Path, corpus: se.Corpus) -> list[Annotation]:
        # A line that starts with a backslash gives the frequency range of the label above it.
        lines = numbered_lines(read_text(file), ("\\",))
        intervals = [se.Interval(*timed_fields(file, n, _unquoted(line))) for n, line in lines]
        return [Annotation(file, [se.Tier("labels", [item for item in intervals if item.label])])]


def _unquoted(line: str) -> str:
    """Audacity never quotes, but a spreadsheet that has quoted the times has quoted the label."""
    quoted = line[0] == '"' and len(line) < csv.field_size_limit()
    return "\t".join(next(csv.reader([line], delimiter="\t"))) if quoted else line
