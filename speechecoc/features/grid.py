"""Frames as times, and times as frames."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..host.protocols import Timing
from ..xp import Array, Namespace


@dataclass(frozen=True)
class FrameGrid:
    """Frame ``t`` spans samples ``[t * hop, t * hop + size)`` of its utterance, as in Kaldi."""

    rate: int
    size: int
    hop: int

    def count(self, xp: Namespace, samples: Array) -> Array:
        """Kaldi's number of frames, but one rather than none for audio shorter than a window."""
        return xp.minimum(samples, 1) + xp.maximum(samples - self.size, 0) // self.hop

    def samples(self, first: int, stop: int) -> tuple[int, int]:
        """The start and end of the samples that frames ``[first, stop)`` span."""
        return first * self.hop, (stop - 1) * self.hop + self.size

    def centres(self, frames: Ints) -> Floats:
        """In seconds from the start of the utterance."""
        return (frames * self.hop + self.size / 2) / self.rate

    def starts(self, frames: Ints) -> Floats:
        """In seconds. A frame stands for the hop around its centre."""
        return (frames * self.hop + (self.size - self.hop) / 2) / self.rate

    def intervals(self, count: int, start: float, end: float) -> Floats:
        """``[count, 2]`` seconds for all frames of an utterance. The outer ones reach its ends."""
        edges = start + self.starts(np.arange(count + 1))
        edges[0], edges[-1] = start, end
        return np.stack([edges[:-1], edges[1:]], axis=1)

    def windows(self, xp: Namespace, audio: Array, first: Array, count: Array, size: int) -> Array:
        """``[count, size]`` samples with the centres of the frames from ``first`` on."""
        start = first * self.hop + self.size // 2 - size // 2
        return xp.frame(audio, start, count, size, self.hop)

    def places(self, xp: Namespace, frames: Array, timing: Timing) -> Array:
        """Where these frames' centres lie among an extractor's own frames."""
        return places_of(xp, frames * self.hop, timing) + self.size / 2 / timing.hop


def places_of(xp: Namespace, samples: Array, timing: Timing) -> Array:
    """Times in samples as float64 numbers of an extractor's frames, whole at their centres."""
    return (xp.astype(samples, xp.float64) - timing.offset) / timing.hop


def interpolate(xp: Namespace, rows: Array, places: Array) -> Array:
    """``rows`` ``[n, d]`` at fractional ``places`` ``[m]``. The outer rows repeat outward."""
    below = xp.floor(places)
    share = xp.astype(places - below, rows.dtype)[:, None]
    index, last = xp.astype(below, xp.int64), xp.length(rows) - 1
    before, after = (
        xp.gather(rows, xp.minimum(xp.maximum(i, 0), last)) for i in (index, index + 1)
    )
    return before + share * (after - before)
