"""The xlabel files of ESPS, Festival and Buckeye."""

import re
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .lines import TIME, is_time, malformed, numbered_lines, to_time

_HEADER_END = re.compile(r"^[ \t]*#[ \t]*$", re.MULTILINE)
_ROW = re.compile(rf"\s*{TIME}\s+-?\d+(\s|$)")


class Xlabel(se.reading.AlignedReader):
    """Festival and ESPS xlabel files (end, colour, label) and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".lab", ".segs", ".phones", ".il")

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return super().recognises(path) if path.is_dir() else cls.fits(se.reading.peek(path))

    @classmethod
    def fits(cls, start: str) -> bool:
        end = _HEADER_END.search(start)
        return bool(end and _ROW.match(start, end.end()))

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        text = se.reading.read_text(file)
        header = _HEADER_END.search(text)
        if header is None:
            raise se.InputError(f"{file}: no line with '#' ends the header")
        separator = re.search(r"^\s*separator\s+(\S)", text[: header.start()], re.MULTILINE)
        header_lines = text.count("\n", 0, header.end()) + 1
        intervals, start = [], 0.0
        for number, line in numbered_lines(text):
            if number <= header_lines:
                continue
            time, _, fields = [*line.split(None, 2), "", ""][:3]
            if not (_ROW.match(line) and is_time(time)):
                raise malformed(file, number, line, "end colour label")
            if label := fields.split(separator[1] if separator else ";")[0].strip():
                intervals.append(se.Interval(start, to_time(time), label))
            start = to_time(time)
        return [se.reading.Annotation(file, [se.Tier("labels", intervals)])]
