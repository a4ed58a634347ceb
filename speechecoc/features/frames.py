"""The front end of a frame model: audio to a row of features every hop."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..host.protocols import FrameExtractor, FrameTransform
from ..xp import Array, Namespace

UTTERANCE_FRAMES = 1500
"""How far each way a transform of "the whole utterance" may look in a long recording."""


@dataclass(frozen=True)
class FrameFeatures:
    """Frame ``t`` spans samples ``[t * hop, t * hop + size)``, as in Kaldi.

    An extractor with another window length gets windows with the same centres.
    """

    extractors: tuple[FrameExtractor, ...]
    transforms: tuple[FrameTransform, ...]
    offsets: tuple[int, ...]
    rate: int
    size: int
    hop: int

    def count(self, xp: Namespace, samples: Array) -> Array:
        """Kaldi's number of frames, but one rather than none for audio shorter than a window."""
        return xp.minimum(samples, 1) + xp.maximum(samples - self.size, 0) // self.hop

    @property
    def margin(self) -> int:
        """How many samples the longest window reaches beyond its frame."""
        longest = max(round(each.window_seconds * self.rate) for each in self.extractors)
        return max(0, (longest - self.size + 1) // 2)

    @property
    def needs_utterance(self) -> bool:
        return any(each.context_frames is None for each in self.transforms)

    @property
    def context_frames(self) -> tuple[int, int]:
        """How many frames before and after it affect a frame's spliced features."""
        reach = [each.context_frames or (UTTERANCE_FRAMES,) * 2 for each in self.transforms]
        reach += [(max(0, -min(self.offsets)), max(0, *self.offsets))]
        left, right = np.sum(reach, axis=0) - (-self.margin // self.hop)
        return int(left), int(right)

    def block(self, xp: Namespace, audio: Array, start: Array, count: Array) -> Array:
        """The extractors' features of ``count`` frames, the first at sample ``start``."""
        parts = []
        for extractor in self.extractors:
            size = round(extractor.window_seconds * self.rate)
            windows = xp.frame(audio, start + self.size // 2 - size // 2, count, size, self.hop)
            parts.append(xp.astype(extractor.frames(xp, windows, self.rate), xp.float32))
        return xp.concat(parts, axis=1)

    def transformed(self, xp: Namespace, frames: Array) -> Array:
        for transform in self.transforms:
            frames = transform.apply(xp, frames)
        return xp.astype(frames, xp.float32)

    def utterance(self, xp: Namespace, audio: Array) -> Array:
        """``[n, d]`` before splicing; one row even if there is no audio."""

        def block(indices: Array) -> Array:
            return self.block(xp, audio, indices[0] * self.hop, xp.length(indices))

        count = xp.maximum(self.count(xp, xp.length(audio)), 1)
        return self.transformed(xp, xp.map_blocks(block, xp.arange(count)))

    def splice(self, xp: Namespace, frames: Array, rows: Array, first: Any, last: Any) -> Array:
        """``[n, offsets * d]`` around ``rows``; frames ``first`` and ``last`` repeat outward."""
        around = xp.minimum(xp.maximum(rows[:, None] + np.array(self.offsets), first), last)
        return xp.reshape(xp.gather(frames, around), (-1, len(self.offsets) * frames.shape[1]))
