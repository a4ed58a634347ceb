"""Levels, filters and mixing."""

from collections.abc import Callable

import numpy as np
import scipy.fft

import speechecoc as se

LEVEL_FRAME_SECONDS = 0.02
PAUSE_DB = 30
"""Frames this far below the loudest are pauses, and do not count towards the level of speech."""
RINGING_SECONDS = 0.05
LOWEST_HZ = 50.0
"""Slopes level off below this, or nearly all of a falling spectrum's power would be inaudible."""
RIPPLES = 6


def frame_powers(audio: se.Floats, rate: int) -> se.Floats:
    size = min(round(LEVEL_FRAME_SECONDS * rate), len(audio))
    frames = audio[: len(audio) // size * size].reshape(-1, size)
    return np.mean(np.square(frames, dtype=np.float64), axis=1)


def active_rms(audio: se.Floats, rate: int) -> float:
    """The level without the pauses, so that it does not depend on how a recording was cut."""
    powers = frame_powers(audio, rate)
    return float(np.sqrt(powers[powers >= powers.max() * 10 ** (-PAUSE_DB / 10)].mean()))


def with_rms(audio: se.Floats, rms: float) -> se.Floats:
    """Digital silence stays as it is."""
    own = float(np.sqrt(np.mean(np.square(audio, dtype=np.float64))))
    return (audio * (rms / own) if own else audio).astype(np.float32)


def mixed(speech: se.Floats, background: se.Floats, rate: int, snr_db: float) -> se.Floats:
    return speech + with_rms(background, active_rms(speech, rate) * 10 ** (-snr_db / 20))


def filtered(audio: se.Floats, rate: int, gain: Callable[[se.Floats], se.Floats]) -> se.Floats:
    """Through a filter without delay, whose ``gain`` is a function of frequency in Hz."""
    size = scipy.fft.next_fast_len(len(audio) + round(RINGING_SECONDS * rate), real=True)
    gains = gain(scipy.fft.rfftfreq(size, 1 / rate).astype(np.float32)).astype(np.float32)
    return scipy.fft.irfft(scipy.fft.rfft(audio, size) * gains, size)[: len(audio)]


def coloured(
    audio: se.Floats, rate: int, slope_db: float, ripple_db: float, rng: np.random.Generator
) -> se.Floats:
    """With a slope in dB an octave about 1 kHz, and random bumps of this standard deviation."""
    knots_hz = np.geomspace(LOWEST_HZ, rate / 2, 64)
    position = se.mel(se.NUMPY, knots_hz) / se.mel(se.NUMPY, knots_hz[-1:])
    orders = np.arange(1, RIPPLES + 1)[:, None]
    waves = np.cos(np.pi * orders * position + rng.uniform(0, 2 * np.pi, (RIPPLES, 1)))
    bumps = rng.normal(0, ripple_db * np.sqrt(2 / RIPPLES), RIPPLES) @ waves
    gains = 10 ** ((slope_db * np.log2(knots_hz / 1000) + bumps) / 20)
    return filtered(audio, rate, lambda hz: np.interp(hz, knots_hz, gains))


def white(samples: int, rng: np.random.Generator) -> se.Floats:
    return rng.standard_normal(samples, np.float32)


def looped(sound: se.Floats, samples: int, rng: np.random.Generator) -> se.Floats:
    """So many samples from anywhere in the sound, which repeats if it must."""
    return sound.take(rng.integers(len(sound)) + np.arange(samples), mode="wrap")
