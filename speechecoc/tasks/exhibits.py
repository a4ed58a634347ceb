"""What a task offers for the picture at the top of a report."""

from dataclasses import dataclass
from typing import TypeAlias

from ..base.arrays import Floats, Ints


@dataclass(frozen=True)
class Tokens:
    """Some tested rows, to be drawn in a plane."""

    shown: Ints
    """Indices among the tested rows."""
    values: Floats
    are_formants: bool
    """Whether the values are F1 and F2, or any number of features."""


@dataclass(frozen=True)
class Posteriors:
    """The start of one tested utterance."""

    name: str
    audio: Floats
    rate: int
    probabilities: Floats
    truth: Ints
    """Each frame's class, or -1."""


Exhibit: TypeAlias = Tokens | Posteriors
