"""HTK label files and master label files, with HTS's full-context labels."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import ClassVar

import speechecoc as se

from .htk_names import centres, names_in
from .lines import TIME, first_line, malformed, numbered_lines, timed_fields

TICKS_PER_SECOND = 10_000_000
MLF_HEADER = "#!MLF!#"
_STATE = re.compile(r"(.+)\[(\d+)\]|s(\d+)")


class Htk(se.reading.AlignedReader):
    """HTK or HTS label files (start, end, label) and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".lab", ".rec")

    units_per_second: float | None = None
    """By default, whole numbers are HTK's 100 ns and times with a fraction are seconds."""

    @classmethod
    def fits(cls, start: str) -> bool:
        if re.fullmatch(r"\s*\d\d?(\s+\d\d?)+\s*", start):
            return False  # A transcript of spoken digits.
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
                # After the label come its score, then higher levels' labels with theirs.
                rows.append((start, end, names_in(rest)))
        unit = self._units(file, [(start, end) for start, end, _ in rows])
        lowest = [se.Interval(start / unit, end / unit, names[0]) for start, end, names in rows]
        phones, above = _phones(lowest, [names[1:] for *_, names in rows])
        words = _level(lowest, [names[:1] for names in above])
        tier = se.Tier("labels" if phones is lowest else "states", centres(lowest))
        return se.reading.Annotation(path, [tier], [se.reading.Voice(centres(phones), words)])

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
            if name := re.fullmatch(r"""(["'])((?:(?!\1).)+)\1\s*([-=]>.*)?""", line):
                entries.append((name[2], [(number, line)] if name[3] else []))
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


def _phones(
    lowest: list[se.Interval], above: list[list[str]]
) -> tuple[list[se.Interval], list[list[str]]]:
    """The phones, which may be made of states, and each line's names above the phone."""
    if not lowest or not all(_STATE.fullmatch(state.label) for state in lowest):
        return lowest, above
    if "[" in lowest[0].label:
        # With -f alone, HVite names the word after a state such as ih[2]; with -m, the model too.
        starts = _phone_starts(lowest)
        pairs = zip(starts, above, strict=True)
        has_models = all(names[:1] == phone for phone, names in pairs if phone)
        return _level(lowest, starts), [names[1:] for names in above] if has_models else above
    if above[0] and (len(above[0]) > 1 or not above[:2][-1]):
        return _level(lowest, [names[:1] for names in above]), [names[1:] for names in above]
    return lowest, above


def _level(lowest: list[se.Interval], names: list[list[str]]) -> list[se.Interval]:
    """A higher level, whose name stands only on the first line of each of its intervals."""
    level: list[se.Interval] = []
    for interval, name in zip(lowest, names, strict=True):
        if name:
            level.append(interval._replace(label=name[0]))
        elif level:
            level[-1] = level[-1]._replace(end=interval.end)
    return level


def _phone_starts(states: list[se.Interval]) -> list[list[str]]:
    """Of ``a[2]``, ``a[3]``, ``a[4]``, only the first starts an ``a``."""
    starts, last = [], ("", 0)
    for state in states:
        name, _, number = state.label.rstrip("]").rpartition("[")
        position = int(number) if name else 0
        starts.append([] if name == last[0] and position > last[1] else [name or state.label])
        last = (name, position)
    return starts
