"""An extractor: perceptual linear prediction (Hermansky, 1990)."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se

BANDS = 24
POWER_FLOOR = 1e-10
MODEL_POINTS = 256


class Plp(se.FrameExtractor):
    """Cepstra of an all-pole model of the auditory spectrum; the first is the level."""

    window_seconds: Annotated[float, Field(ge=0.01, le=1)] = 0.025
    order: Annotated[int, Field(ge=1, le=20)] = 12
    """Poles in the model. Fewer keep less of what tells speakers apart."""

    def frames(self, xp: se.Namespace, windows: se.Array, rate: int) -> se.Array:
        return all_pole_cepstra(xp, self.loudness(xp, windows, rate), self.order)

    def loudness(self, xp: se.Namespace, windows: se.Array, rate: int) -> se.Array:
        """``[n, BANDS]``, evenly spaced in Bark from 0 Hz to half the rate."""
        size = windows.shape[1]
        n_fft = 1 << (size - 1).bit_length()
        # What depends on options alone is plain NumPy: it becomes a constant in the graph.
        power = xp.power_spectrum(windows, np.hamming(size), n_fft)
        bands = xp.astype(xp.matmul(power, _critical_bands(n_fft, rate)), xp.float64)
        return (bands + POWER_FLOOR) ** (1 / 3)


def _critical_bands(n_fft: int, rate: int) -> NDArray[Any]:
    """``[bins, BANDS]``: masking curves, each weighted by the ear's sensitivity at its centre."""
    barks = 6 * np.arcsinh(np.fft.rfftfreq(n_fft, 1 / rate) / 600)
    centres = np.linspace(0, barks[-1], BANDS)
    # The outermost bands would reach past the spectrum, so they repeat their neighbours.
    centres[[0, -1]] = centres[[1, -2]]
    above = barks[:, None] - centres
    masking = 10 ** np.minimum(0, np.minimum(above + 0.5, -2.5 * (above - 0.5)))
    w2 = (2 * np.pi * 600 * np.sinh(centres / 6)) ** 2
    return masking * (w2 + 56.8e6) * w2**2 / ((w2 + 6.3e6) ** 2 * (w2 + 0.38e9))


def all_pole_cepstra(xp: se.Namespace, spectrum: se.Array, order: int) -> se.Array:
    """A power spectrum ``[n, bands]``, both ends included, to ``[n, order + 1]``."""
    lags = xp.matmul(spectrum, np.fft.irfft(np.eye(spectrum.shape[1]))[:, : order + 1])
    # Levinson's recursion. A loop over an option unrolls in the graph.
    error, polynomial = lags[:, :1], xp.ones_like(lags[:, :1])
    for step in range(1, order + 1):
        polynomial = xp.concat([polynomial, xp.zeros_like(error)], axis=1)
        backward = xp.gather(polynomial, np.arange(step, -1, -1), axis=1)
        reflection = -xp.sum(backward * lags[:, : step + 1], axis=1, keepdims=True) / error
        polynomial = polynomial + reflection * backward
        error = error * (1.0 - reflection * reflection)
    # Through the model's log spectrum: three products, where the usual recursion takes many nodes.
    gain = xp.power_spectrum(polynomial, np.ones(order + 1), MODEL_POINTS)
    return xp.matmul(xp.log(error / gain), np.fft.irfft(np.eye(gain.shape[1]))[:, : order + 1])
