"""HTK label files and master label files, with HTS's full-context labels."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import ClassVar

import speechecoc as se

from .lines import TIME, first_line, is_time, malformed, numbered_lines, timed_fields

TICKS_PER_SECOND = 10_000_000
MLF_HEADER = "#!MLF!#"
_IN_CONTEXT = re.compile(r"[^-+]+-([^+]+)\+.+")
_STATE = re.compile(r"(.+)\[(\d+)\]|s(\d+)")


class Htk(se.reading.AlignedReader):
    """HTK or HTS label files (start, end, label) and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".lab", ".rec")

    units_per_second: float | None = None
    """By default, whole numbers are HTK's 100 ns and times with a fraction are seconds."""

    @classmethod
    def fits(cls, start: str) -> bool:
        return bool(re.match(rf"{TIME}\s+{TIME}\s+\S", first_line(start))) and not re.search(
            r"^\s*#\s*$", start, re.MULTILINE
        )

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        return [self.annotation(file, file, numbered_lines(se.reading.read_text(file)), corpus)]

    def annotation(
        self, file: Path, path: Path, lines: Iterable[tuple[int, str]], corpus: se.Corpus
    ) -> se.reading.Annotation:
        rows = []
        for number, line in lines:
            if line == "///":
                corpus.notes.append("Of alternative transcriptions, only the first is used.")
                break
            start, end, rest = timed_fields(file, number, line)
            if rest:
                first, *more = re.findall(r'"(?:[^"\\]|\\.)+"(?!\S)|\S+', rest)
                # After the label come its score, then higher levels' labels with theirs.
                names = [first, *(name for name in more if not is_time(name))]
                rows.append((start, end, [_unescaped(name) for name in names]))
        unit = self._units(file, [(start, end) for start, end, _ in rows])
        lowest = [se.Interval(start / unit, end / unit, names[0]) for start, end, names in rows]
        phones, word_level = lowest, 1
        if lowest and all(_STATE.fullmatch(state.label) for state in lowest):
            named_above = len(rows[0][2]) > 1
            if named_above and (len(rows[0][2]) > 2 or len(rows[:2][-1][2]) == 1):
                phones, word_level = _level(lowest, [names[1:2] for *_, names in rows]), 2
            elif "[" in lowest[0].label:
                phones = _joined_states(lowest)
        words = _level(lowest, [names[word_level:][:1] for *_, names in rows])
        tier = se.Tier("labels" if phones is lowest else "states", _centres(lowest))
        return se.reading.Annotation(path, [tier], [se.reading.Voice(_centres(phones), words)])

    def _units(self, file: Path, times: list[tuple[float, float]]) -> float:
        if self.units_per_second is not None:
            if self.units_per_second <= 0:
                raise se.InputError("units_per_second must be above 0")
            return self.units_per_second
        typical = median([end - start for start, end in times if end > start] or [0])
        if typical < 1_000 and any(time % 1 for pair in times for time in pair):
            if typical > 20:
                raise se.InputError(_unit_question(file, typical))
            return 1
        if 0 < typical < TICKS_PER_SECOND / 1_000:
            raise se.InputError(_unit_question(file, typical))
        return TICKS_PER_SECOND


class MasterLabels(Htk):
    """An HTK master label file and the audio that it names."""

    suffixes: ClassVar[tuple[str, ...]] = (".mlf",)
    many_recordings: ClassVar[bool] = True

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return super().recognises(path) if path.is_dir() else cls.fits(se.reading.peek(path))

    @classmethod
    def fits(cls, start: str) -> bool:
        return first_line(start) == MLF_HEADER

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        entries: list[tuple[str, list[tuple[int, str]]]] = []
        for number, line in numbered_lines(se.reading.read_text(file), (MLF_HEADER,)):
            if name := re.fullmatch(r'"([^"]+)"\s*([-=]>.*)?', line):
                entries.append((name[1], [(number, line)] if name[2] else []))
            elif not entries:
                raise malformed(file, number, line, '"*/name.lab"')
            elif line != ".":
                entries[-1][1].append((number, line))
        annotations: dict[Path, se.reading.Annotation] = {}
        for pattern, lines in entries:
            path = file.parent / re.sub(r"^(\*/|\*|/)+", "", pattern.replace("\\", "/"))
            try:
                if path in annotations:
                    raise se.InputError(f"{file}: listed twice; the first entry is used")
                annotations[path] = self.annotation(file, path, lines, corpus)
            except se.InputError as error:
                corpus.skipped.append(se.Skipped(pattern, str(error)))
        if not annotations:
            raise se.InputError(corpus.skipped[-1].cause if entries else f"{file}: no labels")
        return list(annotations.values())


def _unit_question(file: Path, typical: float) -> str:
    return (
        f"{file}: intervals of about {typical:g} are neither seconds nor HTK's 100 ns; set the "
        "option units_per_second, to 1000 for milliseconds or to the rate for samples"
    )


def _unescaped(name: str) -> str:
    """Without HTK's quotes and octal bytes. Other backslashes stay, as X-SAMPA uses them."""
    if len(name) > 2 and name[0] == name[-1] and name[0] in "\"'":
        name = re.sub(r"""\\(["'\\])""", r"\1", name[1:-1])
    if "\\" not in name:
        return name
    data = re.sub(rb"\\([0-3][0-7]{2})", lambda octal: bytes([int(octal[1], 8)]), name.encode())
    return unicodedata.normalize("NFC", data.decode(errors="backslashreplace"))


def _level(lowest: list[se.Interval], names: list[list[str]]) -> list[se.Interval]:
    """A higher level, whose name stands only on the first line of each of its intervals."""
    level: list[se.Interval] = []
    for interval, name in zip(lowest, names, strict=True):
        if name:
            level.append(interval._replace(label=name[0]))
        elif level:
            level[-1] = level[-1]._replace(end=interval.end)
    return level


def _joined_states(states: list[se.Interval]) -> list[se.Interval]:
    """``a[2]``, ``a[3]``, ``a[4]`` as one ``a``."""
    starts, last = [], ("", 0)
    for state in states:
        name, _, number = state.label.rstrip("]").rpartition("[")
        position = int(number) if name else 0
        starts.append([] if name == last[0] and position > last[1] else [name or state.label])
        last = (name, position)
    return _level(states, starts)


def _centres(phones: list[se.Interval]) -> list[se.Interval]:
    """The ``b`` of ``a-b+c``. A file without triphones keeps hyphens, as in ``ax-h``."""
    if not any(_IN_CONTEXT.fullmatch(phone.label) for phone in phones):
        return phones
    centres = []
    for phone in phones:
        found = _IN_CONTEXT.fullmatch(phone.label) or re.fullmatch(
            r"(?:[^-+]+-)?([^+]+)(?:\+.+)?", phone.label
        )
        centres.append(phone._replace(label=found[1]) if found else phone)
    return centres
