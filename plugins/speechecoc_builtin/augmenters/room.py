"""Reverberation."""

from pathlib import Path
from typing import Annotated

import numpy as np
import scipy.fft
from pydantic import Field

import speechecoc as se

from .effect import Decibels, Effect, draw
from .folders import any_sound
from .signals import active_rms, coloured, white, with_rms

Seconds = Annotated[float, Field(ge=0.02, le=10)]

FIRST_ECHO_SECONDS = (0.001, 0.015)
ECHO_SLOPE_DB = (-2.0, 0.5)
"""Walls and air take more from the high frequencies."""
DIRECT_SHARE = 0.5
"""The direct sound is the first sample that reaches this share of a response's peak."""


class Room(Effect):
    """Adds a room's echoes: decaying noise, or an impulse response from a folder."""

    t60_seconds: Seconds | tuple[Seconds, Seconds] = (0.15, 0.9)
    """How long the echoes take to fall by 60 dB."""
    direct_db: Decibels | tuple[Decibels, Decibels] = (-4.0, 10.0)
    """How much more energy the direct sound has than the echoes."""
    folder: Path | None = None
    """Recorded impulse responses, to use instead."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"room": Room(t60_seconds=0.5, direct_db=0)}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        if self.folder is None:
            response = self._response(rate, rng)
        else:
            response = any_sound(Path(self.folder), rate, rng)
        direct = int(np.argmax(np.abs(response) >= DIRECT_SHARE * np.abs(response).max()))
        response = response[: direct + len(audio)]
        size = scipy.fft.next_fast_len(len(audio) + len(response), real=True)
        heard = scipy.fft.irfft(scipy.fft.rfft(audio, size) * scipy.fft.rfft(response, size), size)
        heard = heard[direct : direct + len(audio)]
        return se.Augmented(heard * (active_rms(audio, rate) / (active_rms(heard, rate) or 1)))

    def _response(self, rate: int, rng: np.random.Generator) -> se.Floats:
        size = round(draw(self.t60_seconds, rng) * rate)
        echoes = coloured(white(size, rng), rate, draw(ECHO_SLOPE_DB, rng), 0, rng)
        echoes *= np.geomspace(1, 1e-3, size)
        echoes[: round(draw(FIRST_ECHO_SECONDS, rng) * rate)] = 0
        response = with_rms(echoes, 10 ** (-draw(self.direct_db, rng) / 20) / np.sqrt(size))
        response[0] = 1
        return response
