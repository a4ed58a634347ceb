"""A corpus as rows of features, whatever the task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..base.arrays import Ints
from ..export.front import Front
from ..features.augmenting import Copy
from ..host.examples import Examples
from .rows import Rows


class Retaken(NamedTuple):
    """Examples that were extracted once more, and the item that each comes from."""

    examples: Examples
    item: Ints


@dataclass
class Dataset:
    rows: Rows
    front: Front
    examples: Examples
    """Those of ``rows``, then their augmented copies."""
    item: Ints
    """The item that each example comes from."""
    on_disk: bool = False
    """Whether the features are in a file that only this process can read."""
    outsiders: Examples | None = None
    """Examples of none of the classes, if the model is to know them."""
    retake: Callable[[Ints, Copy | None], Retaken | None] | None = None
    """The audio of a fixed sample of the given rows, as it is or in a changed copy."""

    @property
    def recorded(self) -> int:
        """How many examples are not copies."""
        return len(self.rows)
