"""Cepstral mean and variance normalisation."""

from typing import Annotated

from pydantic import Field, PositiveFloat

import speechecoc as se

BLOCK_FRAMES = 4096


class Cmvn(se.FrameTransform):
    """Removes each feature's mean and variance over the utterance, or over a bounded window."""

    variance: bool = True
    """Whether to divide by the standard deviation too."""
    per_feature: bool = True
    """If false, all features share one mean and variance. Of log mel bands, that is the level."""
    floor: PositiveFloat = 0.1
    """The least standard deviation, so that a constant feature is not blown up into noise."""
    window_frames: Annotated[int, Field(ge=2, le=1500)] | None = None
    """Use only this many frames, ending with the current one, so that the model can stream."""
    utterance_frames: Annotated[int, Field(ge=2, le=1500)] = 1000
    """Without ``window_frames``: in a longer recording, each frame uses this many around it."""

    @property
    def context_frames(self) -> tuple[int, int] | None:
        return None if self.window_frames is None else (self.window_frames - 1, 0)

    def apply(self, xp: se.Namespace, frames: se.Array) -> se.Array:
        count = xp.length(frames)

        def block(index: se.Array) -> se.Array:
            # Padding at the end of a block holds zeros, which would stretch the span to frame 0.
            index = xp.maximum(index, index[:1])
            starts, stops = self._windows(xp, index, count)
            first = xp.min(starts)
            span = xp.astype(xp.gather(frames, xp.arange(first, xp.max(stops))), xp.float64)

            def average(values: se.Array) -> se.Array:
                if not self.per_feature:
                    values = xp.mean(values, axis=1, keepdims=True)
                return xp.segment_mean(values, starts - first, stops - first)

            mean = average(span)
            centred = xp.gather(span, index - first) - mean
            if self.variance:
                variance = average(span * span) - mean * mean
                centred = centred / xp.sqrt(xp.maximum(variance, self.floor**2))
            return xp.astype(centred, frames.dtype)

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
