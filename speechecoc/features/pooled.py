"""Any extractor as one row of features per segment."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ..host.protocols import Extractor, FrameExtractor, Pooling, SegmentExtractor
from ..xp import Array, Namespace


class Pooled(SegmentExtractor):
    """Pools the frames, or tracks, of another extractor.

    Frames are centred on ``points`` equal parts of the segment, not on a fixed grid. A short
    segment thus has as many as a long one, and none depends on where the recording began.
    """

    extractor: Extractor
    pool: Pooling | None = None
    """Without one, the tracks are laid end to end."""
    points: Annotated[int, Field(ge=1, le=1000)] = 16

    @property
    def context_seconds(self) -> float:
        if isinstance(self.extractor, FrameExtractor):
            return self.extractor.window_seconds / 2
        assert isinstance(self.extractor, SegmentExtractor)
        return self.extractor.context_seconds

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        if isinstance(self.extractor, FrameExtractor):
            size = round(self.extractor.window_seconds * rate)
            windows = segment_windows(xp, audio, segments, self.points, size)
            frames = self.extractor.frames(xp, windows, rate)
            values = xp.reshape(frames, (-1, self.points, frames.shape[1]))
        else:
            assert isinstance(self.extractor, SegmentExtractor)
            values = self.extractor.segments(xp, audio, segments, rate)
        if values.ndim == 2:
            return values
        if self.pool is None:
            return xp.reshape(values, (-1, values.shape[1] * values.shape[2]))
        return self.pool.pool(xp, values)


def segment_windows(xp: Namespace, audio: Array, segments: Array, points: int, size: int) -> Array:
    """``[n * points, size]`` samples centred on ``points`` equal parts of each segment."""
    start, length = segments[:, :1], segments[:, 1:] - segments[:, :1]
    centres = start + length * (2 * np.arange(points) + 1) // (2 * points)
    return xp.windows(audio, xp.reshape(centres, (-1,)) - size // 2, size)


class SideBySide(SegmentExtractor):
    """The features of several extractors in one row."""

    extractors: tuple[SegmentExtractor, ...]

    @property
    def context_seconds(self) -> float:
        return max(extractor.context_seconds for extractor in self.extractors)

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        parts = [extractor.segments(xp, audio, segments, rate) for extractor in self.extractors]
        return xp.concat([xp.astype(part, xp.float32) for part in parts], axis=1)
