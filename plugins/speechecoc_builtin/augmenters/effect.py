"""What the augmenters that draw their settings by chance have in common."""

from abc import abstractmethod
from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

Decibels = Annotated[float, Field(ge=-100, le=100)]


def draw(setting: float | tuple[float, float], rng: np.random.Generator) -> float:
    """A number stands for itself, and a pair for any value between the two."""
    return rng.uniform(np.min(setting), np.max(setting))


class Effect(se.Augmenter):
    """An augmenter whose copies differ only by chance."""

    copies: Annotated[int, Field(ge=0, le=100)] = 1
    probability: Annotated[float, Field(ge=0, le=1)] = 1.0
    """The share of recordings that it changes."""

    def count(self) -> int:
        return self.copies

    def augment(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        if len(audio) == 0 or rng.random() >= self.probability:
            return se.Augmented(audio)
        return self.change(audio, rate, copy, rng)

    @abstractmethod
    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        """Like ``augment``, once chance has decided for a change. The audio is not empty."""
