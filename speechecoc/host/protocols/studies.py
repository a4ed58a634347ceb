"""What a study must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from ..plugin import Plugin

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class StudyResult:
    """What a study found. The host prints it and writes the report and ``metrics.json``."""

    title: str
    metrics: dict[str, Any]
    tables: dict[str, list[list[str]]] = field(default_factory=dict)
    """By caption; the first row is the header."""
    figures: dict[str, Figure] = field(default_factory=dict)
    """By caption."""
    notes: list[str] = field(default_factory=list)


class Study(Plugin, ABC):
    """An experiment with its own protocol, such as a paper's."""

    kind: ClassVar[str] = "study"

    @abstractmethod
    def run(self, data: Path | None, jobs: int) -> StudyResult: ...
