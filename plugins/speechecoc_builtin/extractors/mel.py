"""Mel filter banks and their cepstra, with librosa's conventions."""

from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat

import speechecoc as se

Scale = Literal["slaney", "htk"]

DB_PER_LOG = float(10 / np.log(10))
"""Turns the natural logarithm of a power into decibels."""

# Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic from there.
_MELS_PER_LOG = 27 / np.log(6.4)


def to_mel(hz: Any, scale: Scale) -> NDArray[Any]:
    if scale == "htk":
        return 2595 * np.log10(1 + hz / 700)
    return 0.015 * np.minimum(hz, 1000) + _MELS_PER_LOG * np.log(np.maximum(hz, 1000) / 1000)


def to_hz(mel: Any, scale: Scale) -> NDArray[Any]:
    if scale == "htk":
        return 700 * (10 ** (mel / 2595) - 1)
    return np.minimum(mel, 15) / 0.015 * np.exp(np.maximum(mel - 15, 0) / _MELS_PER_LOG)


def band_edges_hz(bands: int, low_hz: float, high_hz: float, scale: Scale) -> NDArray[Any]:
    """``[bands + 2]``: band ``b`` rises from edge ``b``, peaks at the next, ends at the third."""
    if low_hz >= high_hz:
        raise se.InputError(
            f"low_hz is {low_hz:g}, but high_hz and the sample rate end the bands at {high_hz:g} Hz"
        )
    return to_hz(np.linspace(to_mel(low_hz, scale), to_mel(high_hz, scale), bands + 2), scale)


def fft_size(samples: int) -> int:
    return 1 << (samples - 1).bit_length()


def hann(samples: int) -> NDArray[Any]:
    """The periodic Hann window."""
    return np.hanning(samples + 1)[:-1]


@lru_cache(maxsize=32)
def filter_bank(
    rate: int, n_fft: int, bands: int, low_hz: float, high_hz: float, scale: Scale
) -> NDArray[Any]:
    """``[bins, bands]`` triangles of unit area, up to the last bin that any of them reaches."""
    edges = band_edges_hz(bands, low_hz, high_hz, scale)
    hz = np.arange(int(high_hz * n_fft / rate) + 1)[:, None] * rate / n_fft
    rising = (hz - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - hz) / (edges[2:] - edges[1:-1])
    bank = np.maximum(np.minimum(rising, falling), 0) * 2 / (edges[2:] - edges[:-2])
    if not bank.any(axis=0).all():
        raise se.InputError(
            f"some of {bands} mel bands fall between the bins of a {n_fft}-point spectrum: "
            "use fewer bands or a longer window_seconds"
        )
    return bank.astype(np.float32)


def cosine_basis(bands: int, coefficients: int) -> NDArray[Any]:
    """``[bands, coefficients]`` of the orthonormal DCT-II."""
    if coefficients > bands:
        raise se.InputError(f"{bands} bands cannot give {coefficients} coefficients")
    orders = np.arange(coefficients)
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, orders))
    return cosines * np.sqrt(np.where(orders, 2, 1) / bands)


class LogMel(se.FrameExtractor):
    """The power in each mel band, in dB."""

    window_seconds: Annotated[float, Field(ge=0.002, le=1)] = 0.025
    bands: Annotated[int, Field(ge=1, le=512)] = 40
    low_hz: NonNegativeFloat = 0.0
    high_hz: PositiveFloat | None = None
    """At most, and by default, half the sample rate."""
    scale: Scale = "slaney"
    floor_db: Annotated[float, Field(ge=-300, le=100)] = -100.0
    """The least value of a band. It is fixed, so that no frame depends on another."""

    def frames(self, xp: se.Namespace, windows: se.Array, rate: int) -> se.Array:
        floored = xp.maximum(self.power(xp, windows, rate), 10 ** (self.floor_db / 10))
        return xp.log(floored) * DB_PER_LOG

    def power(self, xp: se.Namespace, windows: se.Array, rate: int) -> se.Array:
        size = windows.shape[1]
        n_fft = fft_size(size)
        high_hz = min(self.high_hz or rate, rate / 2)
        bank = filter_bank(rate, n_fft, self.bands, self.low_hz, high_hz, self.scale)
        return xp.matmul(xp.power_spectrum(windows, hann(size), n_fft, len(bank)), bank)


class Mfcc(LogMel):
    """Mel-frequency cepstral coefficients."""

    coefficients: Annotated[int, Field(ge=1, le=512)] = 13
    """How many, counting the first, which is the level."""

    def frames(self, xp: se.Namespace, windows: se.Array, rate: int) -> se.Array:
        basis = cosine_basis(self.bands, self.coefficients)
        return xp.matmul(super().frames(xp, windows, rate), basis)
