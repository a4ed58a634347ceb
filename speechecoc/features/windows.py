"""An utterance extractor over audio of any length, in overlapping windows with no seam."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.errors import InputError
from ..host.protocols import Timing, UtteranceExtractor
from ..xp import Array, Namespace
from .grid import interpolate, places_of

DEFAULT_STRIDE_SECONDS = 30
# On each side of a join, the two windows are blended over this share of the context.
FADE_SHARE = 0.25


@dataclass(frozen=True)
class Windowed:
    """Window ``k`` owns frames ``[k * stride, (k + 1) * stride)``, and hears ``reach`` around them.

    The windows thus depend on the audio alone, and never on which frames are asked for. Only those
    that are needed are computed.
    """

    extractor: UtteranceExtractor
    rate: int
    timing: Timing
    stride: int
    reach: int
    fade: int

    @classmethod
    def of(cls, extractor: UtteranceExtractor, rate: int) -> Self:
        timing = extractor.timing(rate)
        if timing.hop < 1 or timing.context < 0:
            raise InputError(f"{type(extractor).__name__} has an impossible {timing}")
        context = math.ceil((timing.context + abs(timing.offset)) / timing.hop)
        fade = max(math.ceil(FADE_SHARE * context), 1)
        reach = context + fade
        stride = DEFAULT_STRIDE_SECONDS * rate // timing.hop
        if timing.longest is not None:
            stride = timing.longest // timing.hop - 2 * reach
        if stride < 2 * fade:
            raise InputError(
                f"{type(extractor).__name__} takes too little audio for its context: {timing}"
            )
        # Strides of whole seconds give several extractors a short common period.
        whole_seconds = math.lcm(rate, timing.hop) // timing.hop
        if stride >= 4 * whole_seconds:
            stride -= stride % whole_seconds
        return cls(extractor, rate, timing, stride, reach, fade)

    @property
    def period(self) -> int:
        """Audio that is cut at a multiple of this many samples has the same windows."""
        return self.stride * self.timing.hop

    @property
    def context(self) -> int:
        """How many samples before and after an instant can affect the features there."""
        return (self.stride + self.reach + self.fade + 2) * self.timing.hop

    def at(self, xp: Namespace, audio: Array, places: Array) -> Array:
        """``[n, d]`` at ascending fractional numbers of its own frames."""
        first, frames = self._around(xp, audio, places[0], places[-1])
        return interpolate(xp, frames, places - xp.astype(first, xp.float64))

    def means(self, xp: Namespace, audio: Array, segments: Array, points: int) -> Array:
        """``[n, points, d]``: the means over equal parts of each of ``segments``, in samples."""
        bounds = places_of(xp, segments, self.timing)
        start = bounds[:, :1]
        length = xp.maximum(bounds[:, 1:] - start, 1 / self.timing.hop)
        first, frames = self._around(xp, audio, xp.min(start), xp.max(start + length))
        # A frame holds for half a hop each way, so the running sum is linear between those edges.
        edges = start + length * (np.arange(points + 1) / points)
        edges = xp.reshape(edges - xp.astype(first, xp.float64) + 0.5, (-1,))
        sums = xp.cumulative_sum(xp.astype(frames, xp.float64), axis=0, include_initial=True)
        totals = xp.reshape(interpolate(xp, sums, edges), (-1, points + 1, frames.shape[1]))
        parts = xp.astype(totals[:, 1:, :] - totals[:, :-1, :], xp.float32)
        return parts * xp.astype(points / length, xp.float32)[:, :, None]

    def _around(self, xp: Namespace, audio: Array, low: Array, high: Array) -> tuple[Array, Array]:
        """The frames from before place ``low`` to after ``high``, and the number of the first."""
        first, last = (xp.astype(xp.floor(place), xp.int64) for place in (low, high))
        wanted = xp.arange(last + 2 - first) + first
        samples, hop = xp.length(audio), self.timing.hop
        last_frame = xp.maximum(samples - 1 - math.floor(self.timing.offset), 0) // hop
        return first, self._blended(xp, audio, xp.minimum(xp.maximum(wanted, 0), last_frame))

    def _blended(self, xp: Namespace, audio: Array, wanted: Array) -> Array:
        """Ascending frames, each from the one or two windows that it lies in."""
        stride, fade = self.stride, self.fade
        beyond_reach = xp.maximum(xp.length(audio) - self.reach * self.timing.hop - 1, 0)
        last_window = beyond_reach // self.period
        earlier = xp.minimum(xp.maximum(wanted - fade, 0) // stride, last_window)
        later = xp.minimum((wanted + fade) // stride, last_window)
        first_window, final_window = earlier[0], later[-1]

        def window(number: Array) -> Array:
            own = first_window + number
            stop = xp.where(own == final_window, wanted[-1] + 1, (own + 1) * stride + fade)
            return self._window(xp, audio, own, xp.maximum(own * stride - fade, wanted[0]), stop)

        frames = xp.map_range(window, final_window + 1 - first_window)
        # Each join repeats the frames that it blends, or those of them that are wanted.
        unwanted = xp.maximum(wanted[0] - ((first_window + 1) * stride - fade), 0)

        def from_window(own: Array) -> Array:
            repeated = xp.maximum((own - first_window) * 2 * fade - unwanted, 0)
            return xp.gather(frames, wanted - wanted[0] + repeated)

        into_later = xp.astype(wanted - (later * stride - fade), xp.float32) + 0.5
        share = xp.clip(into_later / (2 * fade), 0.0, 1.0)[:, None]
        before = from_window(earlier)
        return before + share * (from_window(later) - before)

    def _window(
        self, xp: Namespace, audio: Array, number: Array, first: Array, stop: Array
    ) -> Array:
        """Frames ``[first, stop)`` of the utterance, as this window hears them."""
        hop = self.timing.hop
        origin = xp.maximum(number * self.stride - self.reach, 0)
        heard = audio[origin * hop : ((number + 1) * self.stride + self.reach) * hop]
        # An extractor is promised a sample, even where the utterance has none.
        padded = xp.concat([heard, xp.constant([0], like=heard)])
        heard = padded[: xp.maximum(xp.length(heard), 1)]
        frames = xp.astype(self.extractor.utterance(xp, heard, self.rate), xp.float32)
        rows = xp.arange(stop - first) + (first - origin)
        return xp.gather(frames, xp.minimum(rows, xp.length(frames) - 1))
