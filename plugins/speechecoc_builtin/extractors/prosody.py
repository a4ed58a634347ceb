"""Loudness and length."""

from typing import Literal

import numpy as np

import speechecoc as se

from .tracks import TrackExtractor, windows_at

WINDOW_SECONDS = 0.04
REFERENCE_PASCAL = 2e-5


class Intensity(TrackExtractor):
    """A track of intensity in dB, on Praat's scale: a sample of 1 counts as 1 Pa."""

    relative: bool = False
    """Subtract the segment's mean, so that the recording level does not matter."""

    @property
    def context_seconds(self) -> float:
        return WINDOW_SECONDS / 2

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        taper = np.hanning(round(WINDOW_SECONDS * rate))
        windows = windows_at(xp, audio, segments, self.places, taper)
        power = xp.matmul(windows * windows, taper[:, None] / taper.sum() / REFERENCE_PASCAL**2)
        decibels = xp.reshape(10.0 * xp.log10(power + 1.0), (-1, len(self.places), 1))
        if self.relative:
            decibels = decibels - xp.mean(decibels, axis=1, keepdims=True)
        return xp.astype(decibels, xp.float32)


class Duration(se.SegmentExtractor):
    """The segment's length."""

    scale: Literal["seconds", "log"] = "seconds"

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        samples = xp.maximum(segments[:, 1:] - segments[:, :1], 1)
        seconds = xp.astype(samples, xp.float32) / float(rate)
        return xp.log(seconds) if self.scale == "log" else seconds
