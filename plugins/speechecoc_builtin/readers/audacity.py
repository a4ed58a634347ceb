"""Audacity's exported label tracks, also after a spreadsheet has saved them."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .lines import TIME, first_line, is_time, malformed, numbered_lines, timed_fields, to_time

# A line that starts with a backslash gives the frequency range of the label above it.
COMMENT = ("\\",)
TITLE_LINES = 5
_SEPARATORS = "\t;,"
_SPACED = re.compile(rf"{TIME} +{TIME}( .*)?")


class Audacity(se.reading.AlignedReader):
    """Audacity label files (start, end, label) and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".txt",)

    @classmethod
    def recognises(cls, path: Path) -> bool:
        # Sentence files such as TIMIT's, and tables, also have lines that start with two numbers.
        if path.is_dir():
            return super().recognises(path) and not se.reading.first_files(
                path, (".phn", ".textgrid"), 1
            )
        rows = [line.split() for _, line in _rows(se.reading.peek(path))[1][:5]]
        return super().recognises(path) and not all(
            len(row) > 3 and is_time(row[2]) for row in rows
        )

    @classmethod
    def fits(cls, start: str) -> bool:
        tabbed = rf'"?{TIME}"? *\t *"?{TIME}"? *(\t[^\t]*)?'
        spaced = r"\d+[.,]\d+\s+\d+[.,]\d+( .*)?"
        if re.fullmatch(f"{tabbed}|{spaced}", first_line(start)):
            return True
        # In any other form, only times in order tell it from a table of two features.
        rows = [line.split("\t")[:2] for _, line in _rows(start)[1][:20]]
        times = [list(map(to_time, row)) for row in rows if sum(map(is_time, row)) == 2]
        fractions = any(time % 1 for pair in times for time in pair)
        return fractions and times == sorted(times) and all(a <= b for a, b in times)

    def label_files(self, path: Path, corpus: se.Corpus) -> list[Path]:
        files = super().label_files(path, corpus)
        return [file for file in files if file == path or file.stem.lower() != "readme"]

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        titles, rows = _rows(se.reading.read_text(file))
        for number, line in titles:
            if sum(map(is_time, re.split(r'[\t;"]|, *(?=\d+\.|\D)', line)[:5])):
                raise malformed(file, number, line, "start end label")
            corpus.notes.append("Lines above the first label are taken for titles.")
        intervals = [se.Interval(*timed_fields(file, *row)) for row in rows]
        return [
            se.reading.Annotation(
                file, [se.Tier("labels", [item for item in intervals if item.label])]
            )
        ]


def _rows(text: str) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """The numbered lines above the first one with two times; and the rest, with tabs."""
    lines = [row for row in numbered_lines(text, COMMENT) if row[1].strip(_SEPARATORS + '"')]
    for first, (_, line) in enumerate(islice(lines, TITLE_LINES + 1)):
        for separator in _SEPARATORS:
            times = _tabbed(line, separator).split("\t")[:2]
            if _SPACED.fullmatch(line) or sum(is_time(time.strip()) for time in times) == 2:
                return lines[:first], [(n, _tabbed(row, separator)) for n, row in lines[first:]]
    return [], lines


def _tabbed(line: str, separator: str) -> str:
    """Audacity never quotes. A spreadsheet quotes every cell, or a label with the separator."""
    if (separator == "\t" and line[0] != '"') or len(line) > csv.field_size_limit():
        return line
    start, end, *label = [*next(csv.reader([line], delimiter=separator, skipinitialspace=True)), ""]
    return f"{start}\t{end}\t{separator.join(label).rstrip(separator)}"
