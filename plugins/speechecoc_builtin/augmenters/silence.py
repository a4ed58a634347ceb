"""A recorder that was started early and stopped late."""

from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

from .effect import Decibels, Effect, draw
from .noise import synthetic_noise
from .signals import active_rms, with_rms

Seconds = Annotated[float, Field(ge=0, le=60)]


class Silence(Effect):
    """Puts room tone or digital silence before and after the audio."""

    seconds: Seconds | tuple[Seconds, Seconds] = (0.0, 1.0)
    """On each side."""
    zeros: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of recordings that get digital silence."""
    snr_db: Decibels | tuple[Decibels, Decibels] = (30.0, 60.0)
    """How far the speech is above the room tone."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"after digital silence": Silence(seconds=1, zeros=1)}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        before, after = (round(draw(self.seconds, rng) * rate) for _ in range(2))
        padded = np.zeros(before + len(audio) + after, np.float32)
        if rng.random() >= self.zeros:
            rms = active_rms(audio, rate) * 10 ** (-draw(self.snr_db, rng) / 20)
            padded = with_rms(synthetic_noise("coloured", len(padded), rate, rng), rms)
        padded[before : before + len(audio)] = audio
        return se.Augmented(padded, delay=before / rate)
