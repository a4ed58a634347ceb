"""Cepstral mean and variance normalisation."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Annotated

from pydantic import Field, PositiveFloat

import speechecoc as se

BLOCK_FRAMES = 4096

Average = Callable[[se.Array], se.Array]
"""From a row for each frame of a span, to their mean over each of some frames' windows."""


class Normalisation(se.FrameTransform):
    """Changes each frame by averages over the frames around it."""

    window_frames: Annotated[int, Field(ge=2, le=1500)] | None = None
    """Use only this many frames, ending with the current one, so that the model can stream."""
    utterance_frames: Annotated[int, Field(ge=2, le=1500)] = 1000
    """Without ``window_frames``: in a longer recording, each frame uses this many around it."""

    @property
    def context_frames(self) -> tuple[int, int] | None:
        return None if self.window_frames is None else (self.window_frames - 1, 0)

    @abstractmethod
    def normalised(
        self, xp: se.Namespace, own: se.Array, span: se.Array, average: Average
    ) -> se.Array:
        """The frames ``own``, whose windows lie within the frames ``span``. Both are float64."""

    def apply(self, xp: se.Namespace, frames: se.Array) -> se.Array:
        count = xp.length(frames)

        def block(index: se.Array) -> se.Array:
            # Padding at the end of a block holds zeros, which would stretch the span to frame 0.
            index = xp.maximum(index, index[:1])
            starts, stops = self._windows(xp, index, count)
            first = xp.min(starts)
            span = xp.astype(xp.gather(frames, xp.arange(first, xp.max(stops))), xp.float64)
            average = partial(xp.segment_mean, starts=starts - first, stops=stops - first)
            own = xp.gather(span, index - first)
            return xp.astype(self.normalised(xp, own, span, average), frames.dtype)

        return xp.map_blocks(block, xp.arange(count), rows=BLOCK_FRAMES)

    def _windows(
        self, xp: se.Namespace, index: se.Array, count: se.Array
    ) -> tuple[se.Array, se.Array]:
        """The first frame of each frame's window, and the one past its last."""
        if self.window_frames is not None:
            return xp.maximum(index + 1 - self.window_frames, 0), index + 1
        size = self.utterance_frames
        starts = xp.maximum(xp.minimum(index - size // 2, count - size), 0)
        return starts, xp.minimum(starts + size, count)


class Cmvn(Normalisation):
    """Removes each feature's mean and variance over the utterance, or over a bounded window."""

    variance: bool = True
    """Whether to divide by the standard deviation too."""
    per_feature: bool = True
    """If false, all features share one mean and variance. Of log mel bands, that is the level."""
    floor: PositiveFloat = 0.1
    """The least standard deviation, so that a constant feature is not blown up into noise."""

    def normalised(
        self, xp: se.Namespace, own: se.Array, span: se.Array, average: Average
    ) -> se.Array:
        def moment(values: se.Array) -> se.Array:
            return average(values if self.per_feature else xp.mean(values, axis=1, keepdims=True))

        mean = moment(span)
        if not self.variance:
            return own - mean
        return (own - mean) / xp.sqrt(xp.maximum(moment(span * span) - mean * mean, self.floor**2))
