"""What a reader must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from ..plugin import Plugin

if TYPE_CHECKING:
    from ..records import Corpus, Table


class Reader(Plugin, ABC):
    """One corpus layout or file format."""

    kind: ClassVar[str] = "reader"
    generates: ClassVar[bool] = False
    """Whether ``read`` makes a corpus in the new folder that it is given, needing no data."""
    last_resort: ClassVar[bool] = False
    """Whether it gives way to any other reader that recognises the path.

    Of several such readers, the one that was registered last is taken.
    """

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether ``path`` looks like this layout. Quick, and never raises."""
        return False

    @classmethod
    def gives_way(cls, path: Path) -> bool:
        """``last_resort`` for this path. A reader may be sure of some paths and guess at others."""
        return cls.last_resort

    @abstractmethod
    def read(self, path: Path) -> Corpus | Table:
        """Raise ``InputError`` if nothing is usable; list what is left out in ``skipped``."""
