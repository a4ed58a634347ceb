"""Cepstra of an isolated word, without the silence around it."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

import speechecoc as se

from .endpoints import around_sound
from .mel import DB_PER_LOG, LogMel, band_edges_hz, cosine_basis
from .warped import EMPHASIS_HZ

SOFTNESS_DB = 2.0


class WordMfcc(se.SegmentExtractor):
    """Tracks of MFCCs over the part of a segment that holds sound, whatever its gain."""

    points: Annotated[int, Field(ge=2, le=200)] = 32
    """How many equal parts of the sounding time are measured."""
    frames: Annotated[int, Field(ge=2, le=1000)] = 96
    """How many frames are spread over the whole segment, silence included."""
    window_seconds: Annotated[float, Field(ge=0.005, le=0.1)] = 0.02
    coefficients: Annotated[int, Field(ge=1, le=128)] = 9
    bands: Annotated[int, Field(ge=2, le=128)] = 24
    low_hz: NonNegativeFloat = 100.0
    high_hz: PositiveFloat = 7000.0
    """Lowered to 0.43 of the sample rate, above which anti-aliasing filters differ."""
    silence_db: Annotated[float, Field(ge=5, le=120)] = 30.0
    """Frames this far below the loudest take up no time."""
    range_db: Annotated[float, Field(ge=5, le=120)] = 45.0
    """Bands are floored this far below the loudest frame, which hides the background."""
    mean_removal: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of the mean spectrum to subtract. It is part microphone, but part word."""
    search_over_seconds: Annotated[float, Field(ge=0.1, le=60)] | None = None
    """A segment longer than this is first cut down to its loudest stretch of sound."""

    @property
    def context_seconds(self) -> float:
        return self.window_seconds / 2

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        if self.search_over_seconds is not None:
            segments = around_sound(xp, audio, segments, rate, self.search_over_seconds)
        power = self._band_power(xp, audio, segments, rate)
        level = xp.mean(power, axis=2, keepdims=True)
        peak = xp.max(level, axis=1, keepdims=True)
        decibels = xp.log(power / peak + 10 ** (-self.range_db / 10)) * DB_PER_LOG
        cepstra = xp.matmul(decibels, cosine_basis(self.bands, self.coefficients))

        above_silence_db = xp.log(level / peak)[:, :, 0] * DB_PER_LOG + self.silence_db
        elapsed = xp.cumulative_sum(
            xp.sigmoid(above_silence_db / SOFTNESS_DB), axis=1, include_initial=True
        )
        # Each point is the mean of the frames in its share of the sounding time.
        position = (elapsed / elapsed[:, -1:] * float(self.points))[:, None, :]
        covered = xp.clip(
            position - xp.constant(np.arange(self.points)[:, None], like=peak), 0.0, 1.0
        )
        tracks = xp.matmul(covered[:, :, 1:] - covered[:, :, :-1], cepstra)
        return tracks - self.mean_removal * xp.mean(tracks, axis=1, keepdims=True)

    def _band_power(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        """``[n, frames, bands]``, positive, and raised 3 dB an octave so that fricatives count."""
        high_hz = min(self.high_hz, 0.43 * rate)
        bank = LogMel(bands=self.bands, low_hz=self.low_hz, high_hz=high_hz, scale="htk")
        size = round(self.window_seconds * rate)
        power = bank.power(xp, se.segment_windows(xp, audio, segments, self.frames, size), rate)
        centres_hz = band_edges_hz(self.bands, self.low_hz, high_hz, "htk")[1:-1]
        power = power * xp.constant(np.hypot(1, centres_hz / EMPHASIS_HZ), like=power) + 1e-15
        return xp.reshape(power, (-1, self.frames, self.bands))
