"""Synthetic talkers who say nothing: strings of voiced and hissed sounds, with pauses."""

from functools import lru_cache, partial

import numpy as np

import speechecoc as se

from .effect import draw
from .signals import filtered, white, with_rms

TALKERS = 24
TALK_SECONDS = 5
SOUND_SECONDS = (0.08, 0.28)
OVERLAP = 0.25
PAUSE_SHARE = 0.15
HISSED_SHARE = 0.2
HISS_DB = -12.0
LOUDNESS_SPREAD_DB = 4.0
# An adult man's. Other talkers have them scaled by the cube root of their F0, as real ones do.
MAN_F0_HZ = 120.0
FORMANTS_HZ = ((270, 750), (850, 2200), (2300, 2900), (3300, 3700), (4300, 4700))
FORMANT_DB = ((0.0, 0.0), (-18.0, -3.0), (-28.0, -12.0), (-34.0, -18.0), (-42.0, -26.0))
BANDWIDTHS_HZ = (110.0, 130.0, 180.0, 250.0, 350.0)
TALKER_F0_HZ = (90.0, 250.0)
INTONATION = 0.12
HISS_HZ = (2500.0, 6500.0)


@lru_cache(2 * TALKERS)
def talker(number: int, rate: int) -> se.Floats:
    """The same samples for the same number. Read-only."""
    rng = np.random.default_rng(number)
    f0_hz = draw(TALKER_F0_HZ, rng)
    talk = np.zeros(TALK_SECONDS * rate, np.float32)
    start = 0
    while start < len(talk):
        size = round(draw(SOUND_SECONDS, rng) * rate)
        if rng.random() > PAUSE_SHARE:
            gain_db = rng.normal(0, LOUDNESS_SPREAD_DB)
            if rng.random() < HISSED_SHARE:
                sound, gain_db = _hissed(size, rate, rng), gain_db + HISS_DB
            else:
                sound = _voiced(size, rate, f0_hz, rng)
            sound = with_rms(sound * np.sqrt(np.hanning(size)), 10 ** (gain_db / 20))
            talk[start : start + size] += sound[: len(talk) - start]
        start += round((1 - OVERLAP) * size)
    talk.flags.writeable = False
    return talk


def _voiced(size: int, rate: int, f0_hz: float, rng: np.random.Generator) -> se.Floats:
    first, last = rng.lognormal(0, INTONATION, 2)
    contour_hz = f0_hz * np.linspace(first, last, size)
    pulses = np.diff(np.floor(np.cumsum(contour_hz / rate)), prepend=0).astype(np.float32)
    centres_hz = [draw(span, rng) * (f0_hz / MAN_F0_HZ) ** (1 / 3) for span in FORMANTS_HZ]
    gains = [10 ** (draw(span, rng) / 20) for span in FORMANT_DB]
    peaks = np.array([centres_hz, BANDWIDTHS_HZ, gains])
    return filtered(pulses, rate, partial(_resonances, peaks))


def _hissed(size: int, rate: int, rng: np.random.Generator) -> se.Floats:
    centre_hz = draw(HISS_HZ, rng)
    peaks = np.array([[centre_hz], [centre_hz / 2], [1]])
    return filtered(white(size, rng), rate, partial(_resonances, peaks))


def _resonances(peaks: se.Floats, hz: se.Floats) -> se.Floats:
    """The gain of resonators side by side. ``peaks`` has rows of centres, bandwidths and gains."""
    centres, widths, gains = peaks[:, :, None]
    return np.sum(gains * widths * hz / np.hypot(centres**2 - hz**2, widths * hz), axis=0)
