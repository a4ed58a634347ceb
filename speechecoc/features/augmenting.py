"""Augmenters' copies of audio, seeded and checked."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..host.protocols import Augmented, Augmenter
from .batches import Excerpt


@dataclass(frozen=True)
class Copy:
    """One of the copies that an augmenter makes."""

    augmenter: Augmenter
    number: int

    def of(self, audio: Floats, rate: int) -> Augmented:
        """The seed comes from the samples, so a copy is the same in every run and process."""
        name = type(self.augmenter).__name__.encode()
        rng = np.random.default_rng([zlib.crc32(audio.tobytes()), zlib.crc32(name), self.number])
        changed = self.augmenter.augment(audio.copy(), rate, self.number, rng)
        return changed._replace(audio=np.asarray(changed.audio, np.float32))

    def of_excerpt(self, excerpt: Excerpt, rate: int) -> Excerpt:
        audio, speed, delay = self.of(excerpt.audio, rate)
        moved: Ints = np.round(excerpt.segments / speed + delay * rate).astype(np.int64)
        return Excerpt(excerpt.rows, audio, np.clip(moved, 0, len(audio)))


def copies_of(augmenters: Iterable[Augmenter]) -> list[Copy]:
    return [Copy(each, number) for each in augmenters for number in range(each.count())]
