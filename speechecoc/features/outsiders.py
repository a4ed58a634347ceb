"""Audio that is no speech, made in place of a recording."""

from typing import ClassVar

import numpy as np

from ..base.arrays import Floats
from ..host.protocols import Augmented, Augmenter

LEVELS_DB = (-70, -6)
"""Of the peak."""


class NonSpeech(Augmenter):
    """Silence, noise, hum, tones and clicks."""

    kinds: ClassVar[tuple[str, ...]] = ("silence", "noise", "noise", "hum", "tone", "clicks")

    piece_seconds: float = 1.0
    """About how long each sound lasts."""

    def augment(self, audio: Floats, rate: int, copy: int, rng: np.random.Generator) -> Augmented:
        parts = np.array_split(audio, max(round(len(audio) / rate / self.piece_seconds), 1))
        return Augmented(np.concatenate([self._piece(len(part), rate, rng) for part in parts]))

    def _piece(self, samples: int, rate: int, rng: np.random.Generator) -> Floats:
        seconds = np.arange(samples) / rate
        match rng.choice(self.kinds):
            case "silence":
                return np.zeros(samples)
            case "noise":
                sound = _noise(samples, rate, rng)
            case "hum":
                sound = _hum(seconds, rng)
            case "tone":
                sound = _tones(seconds, rate, rng)
            case _:
                sound = _clicks(samples, rate, rng)
        sound = _scaled(sound, 0)
        if rng.random() < 0.5:
            sound += _scaled(_noise(samples, rate, rng), rng.uniform(-60, -15))
        return _scaled(sound, rng.uniform(*LEVELS_DB))


def _scaled(sound: Floats, peak_db: float) -> Floats:
    return sound * (10 ** (peak_db / 20) / max(np.abs(sound).max(initial=0), 1e-30))


def _noise(samples: int, rate: int, rng: np.random.Generator) -> Floats:
    """From brown to blue, with ripples in its spectrum, and steady or swelling."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(samples + 1, 1 / rate), 20) / 20)
    ripples = np.interp(octaves, np.arange(11), rng.normal(0, rng.uniform(0, 6), 11))
    gain = 10 ** ((rng.uniform(-7, 3) * octaves + ripples) / 20)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=samples + 1)) * gain, samples + 1)[:samples]
    swell_db = rng.normal(0, rng.choice([0, 10]), 8)
    return noise * 10 ** (np.interp(np.linspace(0, 7, samples), np.arange(8), swell_db) / 20)


def _hum(seconds: Floats, rng: np.random.Generator) -> Floats:
    harmonics = np.arange(1, rng.integers(2, 16))[:, None]
    phases = (
        2
        * np.pi
        * (rng.choice([50, 60, 100, 120]) * harmonics * seconds + rng.random(harmonics.shape))
    )
    return np.sum(
        rng.random(harmonics.shape) * harmonics ** -rng.uniform(0, 2) * np.sin(phases), axis=0
    )


def _tones(seconds: Floats, rate: int, rng: np.random.Generator) -> Floats:
    """One or two, steady or gliding."""
    hz = np.exp(rng.uniform(np.log(80), np.log(0.3 * rate), (rng.choice([1, 1, 2]), 1)))
    glide = rng.choice([0, 0, rng.uniform(-0.2, 0.2)])
    return np.sin(2 * np.pi * hz * seconds * (1 + glide * seconds)).sum(axis=0)


def _clicks(samples: int, rate: int, rng: np.random.Generator) -> Floats:
    """At random times, or ticking."""
    gap = rate / np.exp(rng.uniform(np.log(2), np.log(40)))
    count = int(samples / gap) + 1
    places = (np.arange(count) + rng.random(rng.choice([1, count]))) * gap
    clicks = np.zeros(samples + 1)
    clicks[np.minimum(places.astype(int), samples)] = 1
    length = int(np.exp(rng.uniform(0, np.log(0.01 * rate))))
    ring = rng.normal(size=length) * np.exp(-5 * np.arange(length) / length)
    return np.convolve(clicks, ring)[:samples]
