"""The front end of a frame model: audio to a row of features every hop."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..host.protocols import FrameExtractor, FrameTransform, UtteranceExtractor
from ..xp import NUMPY, Array, Namespace
from .grid import FrameGrid
from .windows import Windowed

UTTERANCE_FRAMES = 1500
"""How far each way a transform of "the whole utterance" may look in a long recording."""
CHUNK_FRAMES = 12_000
"""How many frames of a long utterance are worked on at a time."""


class Chunk(NamedTuple):
    """Samples ``[start, end)`` of a recording, and which of their frames to keep."""

    start: int
    end: int
    first: int
    stop: int


@dataclass(frozen=True)
class Reach:
    """How to cut an utterance so that its frames do not change."""

    left_frames: int
    right_frames: int
    period: int
    """A cut lies at a multiple of this many samples from the start."""

    def chunks(self, grid: FrameGrid, start: int, end: int) -> Iterator[Chunk]:
        """For the utterance between these samples. It has a frame even if it has no samples."""
        count = max(int(grid.count(NUMPY, end - start)), 1)
        for first in range(0, count, CHUNK_FRAMES):
            stop = min(first + CHUNK_FRAMES, count)
            # With a frame to spare each way, only the utterance's own ends are those of its audio.
            low, high = grid.samples(
                max(first - self.left_frames - 1, 0), stop + self.right_frames + 1
            )
            low -= low % self.period
            base = low // grid.hop
            yield Chunk(start + low, min(start + high, end), first - base, stop - base)


@dataclass(frozen=True)
class FrameFeatures:
    """Extractors side by side on one grid, and the transforms of their frames."""

    extractors: tuple[FrameExtractor | UtteranceExtractor, ...]
    transforms: tuple[FrameTransform, ...]
    offsets: tuple[int, ...]
    grid: FrameGrid

    @cached_property
    def _sources(self) -> list[FrameExtractor | Windowed]:
        return [
            Windowed.of(each, self.grid.rate) if isinstance(each, UtteranceExtractor) else each
            for each in self.extractors
        ]

    @property
    def has_context(self) -> bool:
        """Whether an extractor hears more than a window."""
        return any(isinstance(each, UtteranceExtractor) for each in self.extractors)

    @property
    def streams(self) -> bool:
        waits = any(each.context_frames is None for each in self.transforms)
        return not (waits or self.has_context)

    @property
    def reach(self) -> Reach:
        """What affects a frame's spliced features."""
        grid, beyond, periods = self.grid, [0], []
        for source in self._sources:
            if isinstance(source, Windowed):
                beyond.append(source.context)
                periods.append(source.period)
            else:
                beyond.append((self._size(source) - grid.size + 1) // 2)
        heard = math.ceil(max(beyond) / grid.hop)
        left, right = self._transform_frames + self._spliced_frames + heard
        return Reach(int(left), int(right), math.lcm(grid.hop, *periods))

    @property
    def _transform_frames(self) -> Array:
        each = [step.context_frames or (UTTERANCE_FRAMES,) * 2 for step in self.transforms]
        return np.sum([(0, 0), *each], axis=0)

    @property
    def _spliced_frames(self) -> tuple[int, int]:
        return max(0, -min(self.offsets)), max(0, *self.offsets)

    def around(self, xp: Namespace, audio: Array, first: Array, stop: Array) -> tuple[Array, Array]:
        """Enough frames, one at least, to splice ``[first, stop)``; and the number of the first."""
        left, right = map(int, self._transform_frames + self._spliced_frames)
        count = xp.maximum(self.grid.count(xp, xp.length(audio)), 1)
        base = xp.minimum(xp.maximum(first - left, 0), count - 1)
        end = xp.maximum(xp.minimum(stop + right, count), base + 1)
        frames = self._extracted(xp, audio, xp.arange(base, end))
        for transform in self.transforms:
            frames = transform.apply(xp, frames)
        return xp.astype(frames, xp.float32), base

    def spliced(self, xp: Namespace, rows: Array, first: Array, last: Array) -> Array:
        """``[n, offsets]``: the frames of each row. ``first`` and ``last`` repeat outward."""
        return xp.minimum(xp.maximum(rows[:, None] + np.array(self.offsets), first), last)

    def _extracted(self, xp: Namespace, audio: Array, frames: Array) -> Array:
        parts = [
            source.at(xp, audio, self.grid.places(xp, frames, source.timing))
            if isinstance(source, Windowed)
            else self._by_window(xp, source, audio, frames)
            for source in self._sources
        ]
        return parts[0] if len(parts) == 1 else xp.concat(parts, axis=1)

    def _by_window(
        self, xp: Namespace, extractor: FrameExtractor, audio: Array, frames: Array
    ) -> Array:
        def block(own: Array) -> Array:
            windows = self.grid.windows(xp, audio, own[0], xp.length(own), self._size(extractor))
            return xp.astype(extractor.frames(xp, windows, self.grid.rate), xp.float32)

        return xp.map_blocks(block, frames)

    def _size(self, extractor: FrameExtractor) -> int:
        return round(extractor.window_seconds * self.grid.rate)
