"""Vowels from a source-filter model, whose formants and F0 are known exactly."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SOUND_CM_PER_SECOND = 35_000.0
TABLE = 512
"""Samples to a period, in the tables from which the waveform is read."""
SHAPES = 8
"""How many vocal-tract shapes a moving vowel passes through."""


def synthesise(
    formants_hz: ArrayLike,
    f0_hz: ArrayLike,
    *,
    seconds: float,
    rate: int,
    tract_cm: float = 17.5,
    snr_db: float = 60.0,
    seed: int = 0,
) -> NDArray[Any]:
    """One vowel as float32 samples.

    ``formants_hz`` is the lowest few formants, or two rows of them to glide between; the higher
    ones are those of a uniform tube of ``tract_cm``. ``f0_hz`` is one value, or two. Harmonics
    are summed, so that neither the filter nor the period depends on the sampling rate.
    """
    count = round(seconds * rate)
    progress = np.linspace(0, 1, count)
    first, last = np.atleast_2d(np.asarray(formants_hz, float))[[0, -1]]
    pitches = np.linspace(np.ravel(f0_hz)[0], np.ravel(f0_hz)[-1], SHAPES)

    hz = pitches[:, None] * np.arange(TABLE // 2 + 1)
    audible = (hz > 0) & (np.arange(TABLE // 2 + 1) * pitches.max() < min(0.49 * rate, 10_000))
    hz = hz[:, : audible.sum(axis=1).max() + 1]
    # Glottal flow falls by 12 dB an octave, and radiation from the lips gives back 6.
    source = 1j * hz / (1 + 1j * hz / 100.0) ** 2
    spectra = source * _tract(hz, np.linspace(first, last, SHAPES), tract_cm)
    periods = np.fft.irfft(spectra * audible[:, : hz.shape[1]], 8 * TABLE)

    cycles = np.cumsum(np.interp(progress, [0, 1], pitches[[0, -1]])) / rate
    phase = np.round(cycles * 8 * TABLE).astype(int) % (8 * TABLE)
    shape = np.minimum(progress * (SHAPES - 1), SHAPES - 1 - 1e-9)
    row, blend = shape.astype(int), shape % 1
    samples = periods[row, phase] * (1 - blend) + periods[row + 1, phase] * blend
    samples *= np.minimum(np.minimum(progress, 1 - progress) * seconds / 0.01, 1)
    noise = np.random.default_rng(seed).standard_normal(count)
    samples += noise * samples.std() * 10 ** (-snr_db / 20)
    return (0.5 * samples / np.abs(samples).max()).astype(np.float32)


def bandwidths_hz(formants_hz: ArrayLike) -> NDArray[Any]:
    """The bandwidths that ``synthesise`` gives to formants: losses grow with frequency."""
    hz = np.asarray(formants_hz, float)
    return 50.0 + 0.02 * hz + 6e-6 * hz**2


def _tract(hz: NDArray[Any], formants_hz: NDArray[Any], tract_cm: float) -> NDArray[Any]:
    """The response at ``[shapes, harmonics]`` of a tube whose lowest resonances are moved."""
    quarter_wave_hz = SOUND_CM_PER_SECOND / (4 * tract_cm)
    neutral = quarter_wave_hz * (2 * np.arange(formants_hz.shape[1]) + 1)
    s = 1j * hz + bandwidths_hz(hz) / 2
    response = 1 / np.cosh(np.pi / 2 * s / quarter_wave_hz)
    for old, new in zip(neutral, formants_hz.T[:, :, None], strict=True):
        response *= (1 + (s / old) ** 2) / (1 + ((1j * hz + bandwidths_hz(new) / 2) / new) ** 2)
    return response
