"""What is known of a corpus's tokens beside their labels, and the rules that ask for it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..base.errors import InputError, listed
from ..host.records import Segment
from .alphabets import without_stress
from .conditions import Test, Wanted, column_of, test_for
from .keyed_tables import read_rows
from .labels import Labels
from .preparing import speaker_key

SHOWN_NAMES = 20
_PRIMARY = re.compile(r"""ˈ|^["']""")


class Context:
    """``labels.where``, ``labels.classes`` and ``labels.speakers``, for one corpus.

    A ``stored`` model also meets corpora that lack a column, and then does without its conditions.
    """

    def __init__(self, rules: Labels, segments: Sequence[Segment], stored: bool) -> None:
        self.notes: list[str] = []
        self._rules, self._stored = rules, stored
        self._stress = stresses(rules, {s.label for s in segments if s.label})
        self._spellings = cache(rules.spellings)
        self._columns = {"label", "duration", "overlap"}
        self._columns |= {key for segment in segments for key in segment.extra or ()}
        if any(self._stress.values()):
            self._columns.add("stress")
        if any(segment.speaker for segment in segments):
            self._columns.add("speaker")
        self._speakers: dict[str | None, dict[str, str]] = {}
        if rules.speakers is not None and (not stored or Path(rules.speakers).is_file()):
            self._join(Path(rules.speakers), {segment.speaker for segment in segments})
        self._where = self._tests(rules.where or {})
        self._classes = {
            name: tests
            for name, conditions in (rules.classes or {}).items()
            if len(tests := self._tests(conditions)) == len(conditions)
        }

    def class_of(self, segment: Segment, name: str) -> str | None:
        """For a token whose label alone would give it the class ``name``."""
        if not self._meets(segment, self._where):
            return None
        fitting = (own for own, tests in self._classes.items() if self._meets(segment, tests))
        return next(fitting, name) or None

    def joined(self, segment: Segment) -> Segment:
        """With its speaker's columns. A stored model's table is no part of the user's output."""
        if self._stored or segment.speaker not in self._speakers:
            return segment
        return replace(segment, extra={**self._speakers[segment.speaker], **(segment.extra or {})})

    def _meets(self, segment: Segment, tests: list[tuple[str, Test]]) -> bool:
        return all(test(self._cell(segment, column)) for column, test in tests)

    def _cell(self, segment: Segment, column: str) -> str:
        if column == "label":
            return segment.label or ""
        if column == "speaker":
            return segment.speaker or ""
        if column == "duration":
            return f"{segment.seconds:.6f}"
        for cells in segment.extra, self._speakers.get(segment.speaker):
            if cells and column in cells:
                return cells[column]
        if column == "stress":
            return self._stress[segment.label or ""]
        return "0" if column == "overlap" else ""

    def _tests(self, conditions: Mapping[str, Wanted]) -> list[tuple[str, Test]]:
        tests = []
        known = {name.casefold(): name for name in sorted(self._columns)}
        for key, wanted in conditions.items():
            if (column := known.get(column_of(key).casefold())) is not None:
                tests.append((column, test_for(key, wanted, self._spellings)))
            elif self._stored:
                self.notes.append(
                    f"The model's condition {key} is not applied: the input has no "
                    f"'{column_of(key)}'."
                )
            else:
                raise InputError(
                    f"the condition {key} needs '{column_of(key)}', which the corpus does not "
                    f"have. It has: {', '.join(known.values())}"
                )
        return tests

    def _join(self, path: Path, speakers: Collection[str | None]) -> None:
        rows: dict[str, dict[str, str]] = {}
        for line, cells in read_rows(path, ["speaker"]):
            name = cells.pop("speaker")
            if name and rows.setdefault(_key(name), cells) != cells:
                raise InputError(f"{path}, line {line}: {name} has two rows that differ; keep one")
        names = sorted(filter(None, speakers))
        self._speakers = {name: rows[_key(name)] for name in names if _key(name) in rows}
        if not self._speakers and not self._stored:
            known = listed(names, SHOWN_NAMES) or "it names none"
            raise InputError(f"{path} has none of the corpus's speakers: {known}")
        self._columns |= {column for cells in self._speakers.values() for column in cells}
        if absent := [name for name in names if name not in self._speakers]:
            self.notes.append(f"{path.name} has no row for {listed(absent, SHOWN_NAMES)}.")


def _key(speaker: str) -> str:
    """A spreadsheet saves 03 as 3."""
    return speaker.lstrip("0") if speaker.isdecimal() else speaker_key(speaker)


def stresses(rules: Labels, labels: Collection[str]) -> dict[str, str]:
    """``1`` (primary), ``2`` or ``0`` for each label; empty where the corpus marks no stress."""
    alphabet = "none" if rules.alphabet == "auto" else rules.alphabet
    found = {}
    for label in labels:
        spelled = rules.spellings(label)[1]
        if without_stress(spelled, alphabet) == spelled:
            found[label] = ""
        elif alphabet == "arpabet":
            found[label] = spelled[-1]
        else:
            found[label] = "1" if _PRIMARY.search(spelled) else "2"
    if alphabet != "arpabet" and any(found.values()):
        return {label: stress or "0" for label, stress in found.items()}
    return found
