"""Other lengths of vocal tract, by playing the audio faster or slower."""

from typing import Annotated

import numpy as np
import soxr
from pydantic import Field

import speechecoc as se


class Speed(se.Augmenter):
    """Plays the audio faster or slower, which moves every frequency with it."""

    speeds: tuple[Annotated[float, Field(ge=0.5, le=2)], ...] = (0.9, 1.1)
    """A copy for each, other than 1."""

    def count(self) -> int:
        return len(self._others())

    def augment(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        fewer = round(rate / self._others()[copy])
        return se.Augmented(soxr.resample(audio, rate, fewer), speed=rate / fewer)

    def _others(self) -> list[float]:
        return [speed for speed in self.speeds if speed != 1]
