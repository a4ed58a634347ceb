"""A corpus as rows of features, whatever the task."""

from dataclasses import dataclass

from ..base.arrays import Ints
from ..export.front import Front
from ..host.examples import Examples
from .rows import Rows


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

    @property
    def recorded(self) -> int:
        """How many examples are not copies."""
        return len(self.rows)
