"""What an augmenter must do."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from ...base.arrays import Floats
from ..plugin import Plugin


class Augmented(NamedTuple):
    """A changed copy of some audio. What was at ``t`` seconds is at ``t / speed + delay``."""

    audio: Floats
    speed: float = 1.0
    delay: float = 0.0


class Augmenter(Plugin, ABC):
    """Makes changed copies of the training audio. The host moves the labels with them."""

    kind: ClassVar[str] = "augmenter"

    def count(self) -> int:
        """How many copies it makes."""
        return 1

    def conditions(self) -> "dict[str, Augmenter]":
        """The fixed conditions that it stands for, by name. A model is tested under each."""
        return {}

    @property
    def lowest_band_hz(self) -> float | None:
        """The top of the narrowest band that training hears through it, if it narrows the band."""
        return None

    @abstractmethod
    def augment(self, audio: Floats, rate: int, copy: int, rng: np.random.Generator) -> Augmented:
        """Copy number ``copy``, from 0, of float32 ``[samples]``. All chance comes from ``rng``."""
