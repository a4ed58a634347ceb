"""Loudness and length."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import speechecoc as se

WINDOW_SECONDS = 0.04
REFERENCE_PASCAL = 2e-5


class Intensity(se.SegmentExtractor):
    """A track of intensity in dB, on Praat's scale: a sample of 1 counts as 1 Pa."""

    points: Annotated[int, Field(ge=1, le=200)] = 16
    """How many equal parts of the segment are measured, each at its centre."""
    relative: bool = False
    """Subtract the segment's mean, so that the recording level does not matter."""

    @property
    def context_seconds(self) -> float:
        return WINDOW_SECONDS / 2

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        taper = np.hanning(round(WINDOW_SECONDS * rate))[:, None]
        windows = se.segment_windows(xp, audio, segments, self.points, len(taper))
        centred = windows - xp.matmul(windows, taper / taper.sum())
        power = xp.matmul(centred * centred, taper / taper.sum() / REFERENCE_PASCAL**2)
        decibels = xp.reshape(10.0 * xp.log10(power + 1.0), (-1, self.points, 1))
        return decibels - xp.mean(decibels, axis=1, keepdims=True) if self.relative else decibels


class Duration(se.SegmentExtractor):
    """The segment's length."""

    scale: Literal["seconds", "log"] = "seconds"

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        samples = xp.maximum(segments[:, 1:] - segments[:, :1], 1)
        seconds = xp.astype(samples, xp.float32) / float(rate)
        return xp.log(seconds) if self.scale == "log" else seconds
