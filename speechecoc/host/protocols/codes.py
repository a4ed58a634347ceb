"""What codes and decoders must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import CodeMatrix
from ...base.errors import InputError
from ..plugin import Plugin

if TYPE_CHECKING:
    from ...xp import Array, Namespace
    from ..examples import Examples


class Code(Plugin, ABC):
    """Which classes each binary classifier tells apart."""

    kind: ClassVar[str] = "code"

    @abstractmethod
    def matrix(self, classes: Sequence[str], examples: Examples) -> NDArray[np.number[Any]]:
        """``[classes, columns]`` of -1, 0 and +1. Class ``k`` is ``examples.y == k``."""

    @classmethod
    def coerce(cls, value: Any) -> Self:
        """Also take a matrix."""
        if isinstance(value, list | tuple) or hasattr(value, "shape"):
            value = GivenCode(rows=value)
        return super().coerce(value)


class GivenCode(Code):
    """A matrix written out, with a row per class in sorted order."""

    rows: Any

    def matrix(self, classes: Sequence[str], examples: Examples) -> NDArray[np.number[Any]]:
        try:
            return np.asarray(self.rows, dtype=float)
        except ValueError:
            raise InputError("a code matrix needs rows of equal length, of -1, 0 and +1") from None


class Decoder(Plugin, ABC):
    """Turns binary scores into a score for each class."""

    kind: ClassVar[str] = "decoder"
    probabilistic: ClassVar[bool] = False
    """Whether ``decode`` gives log probabilities, up to a constant in each row."""
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "nothing"
    """Which scores ``fit`` needs: those of the training rows, or out-of-fold ones."""
    folds: ClassVar[int] = 5
    """How many folds the out-of-fold scores should come from."""

    @abstractmethod
    def decode(self, xp: Namespace, scores: Array, code: CodeMatrix) -> Array:
        """``[n, columns]`` to finite ``[n, classes]``. The highest wins; of equals, the first."""

    def fit(self, scored: Examples, code: CodeMatrix) -> Decoder:
        """A decoder that has learned from ``scored``, whose ``x`` holds binary scores."""
        return self

    def check(self, code: CodeMatrix) -> None:
        """Raise ``InputError`` if this decoder makes no sense with ``code``."""

    def reads_only_signs(self) -> bool:
        """Whether it goes by each column's hard decision, whatever the size of the score."""
        return False
