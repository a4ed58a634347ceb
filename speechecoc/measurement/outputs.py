"""The files that ``measure`` writes, all named after the table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..base.errors import InputError
from ..report.page import audio_folder

TITLE = "Vowel measurements"
"""Of the report."""
HEAD_BYTES = 1024
"""A report's title lies within this much of its start."""


@dataclass(frozen=True)
class Outputs:
    table: Path
    with_report: bool = True

    @classmethod
    def beside(cls, table: Path, report: bool) -> Self:
        """An old table's report goes with it, even if no new one comes."""
        if table.suffix.lower() != ".csv" or table.is_dir():
            raise InputError(f"{table}: the table is written as CSV, so name a .csv file")
        return cls(table, report or (table.exists() and _is_report(cls(table).page)))

    @property
    def files(self) -> list[Path]:
        tables = [self.table, self.tokens, self.summary]
        return [*tables, self.page] if self.with_report else tables

    @property
    def folders(self) -> list[Path]:
        return [self.charts, audio_folder(self.page)] if self.with_report else []

    @property
    def page(self) -> Path:
        return self.table.with_suffix(".html")

    @property
    def tokens(self) -> Path:
        return self._named("tokens.csv")

    @property
    def summary(self) -> Path:
        return self._named("summary.csv")

    @property
    def charts(self) -> Path:
        return self._named("charts")

    def _named(self, ending: str) -> Path:
        return self.table.with_name(f"{self.table.stem}-{ending}")


def _is_report(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return f"<title>{TITLE}</title>".encode() in file.read(HEAD_BYTES)
