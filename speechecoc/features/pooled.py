"""Any extractor as one row of features per segment."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from ..host.protocols import (
    Extractor,
    FrameExtractor,
    Pooling,
    SegmentExtractor,
    UtteranceExtractor,
)
from ..xp import Array, Namespace
from .batches import BLOCK_SEGMENTS, Surroundings
from .pieces import STRETCH_SECONDS
from .windows import Windowed

# With an extractor that hears whole recordings, a block is as large as memory allows, since two
# blocks may have to compute the same window.
LONG_BLOCK_SEGMENTS = 8192


class Pooled(SegmentExtractor):
    """Pools the frames, or tracks, of another extractor.

    Frames are centred on ``points`` equal parts of the segment, not on a fixed grid. A short
    segment thus has as many as a long one. An utterance extractor's are averaged over those parts.
    """

    extractor: Extractor
    pool: Pooling | None = None
    """Without one, the tracks are laid end to end."""
    points: Annotated[int, Field(ge=1, le=1000)] = 16

    @property
    def required_rate(self) -> int | None:
        return self.extractor.required_rate

    def surroundings(self, rate: int) -> Surroundings:
        if isinstance(self.extractor, UtteranceExtractor):
            windowed = Windowed.of(self.extractor, rate)
            return Surroundings(windowed.context, windowed.period)
        return Surroundings(margin_samples(self, rate))

    @property
    def context_seconds(self) -> float:
        if isinstance(self.extractor, FrameExtractor):
            return self.extractor.window_seconds / 2
        if isinstance(self.extractor, SegmentExtractor):
            return self.extractor.context_seconds
        return math.inf

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        if isinstance(self.extractor, UtteranceExtractor):
            return self._by_stretch(xp, Windowed.of(self.extractor, rate), audio, segments)
        if isinstance(self.extractor, FrameExtractor):
            size = round(self.extractor.window_seconds * rate)
            windows = segment_windows(xp, audio, segments, self.points, size)
            frames = self.extractor.frames(xp, windows, rate)
            return self._pooled(xp, xp.reshape(frames, (-1, self.points, frames.shape[1])))
        assert isinstance(self.extractor, SegmentExtractor)
        return self._pooled(xp, self.extractor.segments(xp, audio, segments, rate))

    def _pooled(self, xp: Namespace, values: Array) -> Array:
        if values.ndim == 2:
            return values
        if self.pool is None:
            return xp.reshape(values, (-1, values.shape[1] * values.shape[2]))
        return self.pool.pool(xp, values)

    def _by_stretch(self, xp: Namespace, source: Windowed, audio: Array, segments: Array) -> Array:
        """The segments that begin in one stretch of the audio share its frames."""
        order = xp.argsort(segments[:, 0])
        ordered = xp.gather(segments, order)
        stretch = xp.maximum(ordered[:, 0], 0) // (STRETCH_SECONDS * source.rate)
        begins = xp.astype(stretch != xp.concat([stretch[:1], stretch[:-1]]), xp.int64)
        group = xp.cumulative_sum(begins, axis=0)

        def pooled(number: Array) -> Array:
            first = xp.sum(xp.astype(group < number, xp.int64))
            stop = xp.sum(xp.astype(group <= number, xp.int64))
            own = xp.gather(ordered, xp.arange(first, stop))
            tracks = source.means(xp, audio, own, self.points)
            return xp.astype(self._pooled(xp, tracks), xp.float32)

        return xp.gather(xp.map_range(pooled, group[-1] + 1), xp.argsort(order))


def margin_samples(extractor: SegmentExtractor, rate: int) -> int:
    return math.ceil(extractor.context_seconds * rate) + 1


def segment_windows(xp: Namespace, audio: Array, segments: Array, points: int, size: int) -> Array:
    """``[n * points, size]`` samples centred on ``points`` equal parts of each segment."""
    start, length = segments[:, :1], segments[:, 1:] - segments[:, :1]
    centres = start + length * (2 * np.arange(points) + 1) // (2 * points)
    return xp.windows(audio, xp.reshape(centres, (-1,)) - size // 2, size)


@dataclass(frozen=True)
class SegmentFeatures:
    """The front end of a segment model: the features of several extractors in one row."""

    extractors: tuple[Pooled, ...]
    rate: int

    @property
    def surroundings(self) -> Surroundings:
        each = [extractor.surroundings(self.rate) for extractor in self.extractors]
        periods = [own.period for own in each if own.period]
        return Surroundings(
            max(own.margin for own in each), math.lcm(*periods) if periods else None
        )

    @property
    def block_rows(self) -> int:
        """The most segments that ``rows`` should be given at once."""
        return LONG_BLOCK_SEGMENTS if self.surroundings.period else BLOCK_SEGMENTS

    def rows(self, xp: Namespace, audio: Array, segments: Array) -> Array:
        """float32 ``[n, d]`` for int64 ``[n, 2]`` in samples."""
        long_blocks = self.block_rows > BLOCK_SEGMENTS

        def part(extractor: Pooled) -> Array:
            def block(own: Array) -> Array:
                return xp.astype(extractor.segments(xp, audio, own, self.rate), xp.float32)

            if long_blocks and not isinstance(extractor.extractor, UtteranceExtractor):
                return xp.map_blocks(block, segments, rows=BLOCK_SEGMENTS)
            return block(segments)

        return xp.concat([part(extractor) for extractor in self.extractors], axis=1)
