"""Background noise."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import speechecoc as se

from .effect import Decibels, Effect, draw
from .folders import any_sound
from .signals import coloured, looped, mixed, white, with_rms

Kind = Literal["white", "coloured", "fluctuating", "hum", "clicks"]

SLOPE_DB = (-8.0, 2.0)
RIPPLE_DB = 5.0
FLUCTUATIONS_A_SECOND = (1.0, 25.0)
FLUCTUATION_DB = 6.0
HUM_HZ = (45.0, 200.0)
"""From the mains to an engine."""
CLICKS_A_SECOND = (2.0, 40.0)
CLICK_SECONDS = (0.001, 0.02)
HISS_DB = (-30.0, -5.0)
"""Hum and clicks come with some steady noise."""


def synthetic_noise(kind: Kind, samples: int, rate: int, rng: np.random.Generator) -> se.Floats:
    """At no particular level."""
    noise = white(samples, rng)
    if kind == "white":
        return noise
    if kind == "fluctuating":
        noise *= _fluctuation(samples, rate, rng)
    elif kind != "coloured":
        source = _hum(samples, rate, rng) if kind == "hum" else _clicks(samples, rate, rng)
        noise = with_rms(source, 1) + noise * 10 ** (draw(HISS_DB, rng) / 20)
    return coloured(noise, rate, draw(SLOPE_DB, rng), RIPPLE_DB, rng)


class Noise(Effect):
    """Adds noise: steady, fluctuating, humming or clicking, or from a folder of recordings."""

    snr_db: Decibels | tuple[Decibels, Decibels] = (5.0, 30.0)
    """How far the speech, without its pauses, is above the noise."""
    kinds: Annotated[tuple[Kind, ...], Field(min_length=1)] = (
        "white",
        "coloured",
        "fluctuating",
        "hum",
        "clicks",
    )
    folder: Path | None = None
    """Recorded noises, to use in place of ``kinds``."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"white noise, 10 dB": Noise(snr_db=10, kinds=("white",))}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        if self.folder is None:
            kind = self.kinds[rng.integers(len(self.kinds))]
            noise = synthetic_noise(kind, len(audio), rate, rng)
        else:
            noise = looped(any_sound(Path(self.folder), rate, rng), len(audio), rng)
        return se.Augmented(mixed(audio, noise, rate, draw(self.snr_db, rng)))


def _fluctuation(samples: int, rate: int, rng: np.random.Generator) -> se.Floats:
    position = np.arange(samples) * draw(FLUCTUATIONS_A_SECOND, rng) / rate
    gains = 10 ** (rng.normal(0, FLUCTUATION_DB, int(position[-1]) + 2) / 20)
    return np.interp(position, np.arange(len(gains)), gains)


def _hum(samples: int, rate: int, rng: np.random.Generator) -> se.Floats:
    period = np.zeros(max(round(rate / draw(HUM_HZ, rng)), 2), np.float32)
    period[0] = 1
    return looped(period - period.mean(), samples, rng)


def _clicks(samples: int, rate: int, rng: np.random.Generator) -> se.Floats:
    size = round(draw(CLICK_SECONDS, rng) * rate) + 1
    decay = np.geomspace(1, 0.01, size)
    clicks = np.zeros(samples + size, np.float32)
    count = 1 + rng.poisson(draw(CLICKS_A_SECOND, rng) * samples / rate)
    for start in rng.integers(samples, size=count):
        clicks[start : start + size] += rng.lognormal() * decay * white(size, rng)
    return clicks[:samples]
