"""Cepstra on a frequency axis that is scaled to the talker, judged from the token alone."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

import speechecoc as se

from .mel import DB_PER_LOG, band_edges_hz, cosine_basis, fft_size, hann
from .pitch import CONTEXT_SECONDS, segment_f0

REFERENCE_F0_HZ = 170.0
EMPHASIS_HZ = 500.0


class WarpedMfcc(se.SegmentExtractor):
    """Tracks of MFCCs whose filter bank follows the segment's F0, as vocal tract size does.

    The first coefficient is the level relative to the loudest point's, so gain does not matter.
    """

    points: Annotated[int, Field(ge=1, le=200)] = 16
    """How many equal parts of the segment are measured, each at its centre."""
    window_seconds: Annotated[float, Field(ge=0.005, le=0.1)] = 0.025
    coefficients: Annotated[int, Field(ge=1, le=128)] = 16
    bands: Annotated[int, Field(ge=2, le=128)] = 32
    low_hz: NonNegativeFloat = 100.0
    high_hz: PositiveFloat = 5000.0
    """The edges of the bank for an F0 of 170 Hz."""
    exponent: Annotated[float, Field(ge=0, le=1)] = 0.3
    """Frequencies are scaled by F0 to this power. Across talkers, formants go as about 1/3."""
    range_db: Annotated[float, Field(ge=0, le=60)] = 60.0
    """Bands are floored this far below their mean, which hides noise between the formants.

    Below 60 dB lies rounding noise, which differs between runtimes.
    """

    @property
    def context_seconds(self) -> float:
        return max(self.window_seconds / 2, CONTEXT_SECONDS)

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        size = round(self.window_seconds * rate)
        windows = se.segment_windows(xp, audio, segments, self.points, size)
        power = xp.power_spectrum(windows, hann(size), fft_size(size))
        f0_hz, _ = segment_f0(xp, audio, segments, rate)
        warp = xp.astype(xp.exp(self.exponent * xp.log(f0_hz / REFERENCE_F0_HZ)), power.dtype)
        bank = self._banks(xp, warp, rate, fft_size(size))
        bands = xp.matmul(xp.reshape(power, (-1, self.points, power.shape[1])), bank)
        level = xp.mean(bands, axis=2, keepdims=True) + 1e-12
        basis = cosine_basis(self.bands, self.coefficients)
        shape = xp.matmul(xp.log(bands / level + 10 ** (-self.range_db / 10)), basis[:, 1:])
        relative_level = xp.log(level / xp.max(level, axis=1, keepdims=True))
        return xp.concat([relative_level, shape], axis=2) * DB_PER_LOG

    def _banks(self, xp: se.Namespace, warp: se.Array, rate: int, n_fft: int) -> se.Array:
        """``[n, bins, bands]``: triangles that average the spectrum and raise it 6 dB an octave."""
        edges = band_edges_hz(self.bands, self.low_hz, min(self.high_hz, 0.45 * rate), "htk")
        edges_bins = edges * n_fft / rate
        warp = warp[:, None, None]
        # Bands warped past the end of the spectrum repeat its top, and none falls between bins.
        centres = xp.minimum(warp * xp.constant(edges_bins[1:-1], like=warp), 0.47 * n_fft)
        halves = xp.maximum(
            warp * xp.constant((edges_bins[2:] - edges_bins[:-2]) / 2, like=warp), 1.0
        )
        bins = xp.constant(np.arange(n_fft // 2 + 1)[:, None], like=warp)
        triangles = xp.maximum(halves - xp.abs(bins - centres), 0.0)
        emphasis = xp.constant(1 + (edges[1:-1] / EMPHASIS_HZ) ** 2, like=warp)
        return triangles * (emphasis / xp.sum(triangles, axis=1, keepdims=True))
