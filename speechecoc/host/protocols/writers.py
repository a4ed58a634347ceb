"""What a writer must do, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ...base.arrays import Floats
from ...base.columns import Block
from ..plugin import Plugin
from ..records import Recording, Utterance


@dataclass
class Predictions(ABC):
    """What a model says of its input. The model runs as a method's result is read.

    A method that makes no sense for the model raises ``InputError``.
    """

    classes: list[str]
    recordings: dict[Recording, str]
    """Each recording of the input, with a distinct name that suits a file."""
    files: list[Path] = field(default_factory=list, kw_only=True)
    """The files of the input, such as its TextGrids."""

    @abstractmethod
    def table(self) -> tuple[list[str], Iterator[Block]]:
        """The header of the CSV, and its rows in blocks of columns."""

    @abstractmethod
    def utterances(self) -> Iterator[Utterance]:
        """Each with an id and its predicted segments. Those of one recording come together."""

    @abstractmethod
    def log_likelihoods(self) -> Iterator[tuple[str, Floats]]:
        """Of a frame model: a distinct key for each utterance, and ``[frames, classes]``."""


class Writer(Plugin, ABC):
    """One output format of ``predict``. Its name is the format's suffix, in small letters."""

    kind: ClassVar[str] = "writer"

    def paths(self, out: Path, predictions: Predictions) -> list[Path]:
        """Every file that it may write when the user asks for ``out``."""
        return [out]

    @abstractmethod
    def write(self, predictions: Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        """Write each of ``paths`` to ``files[path]``. The host then puts all in place together."""
