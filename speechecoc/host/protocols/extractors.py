"""What extractors and poolings must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..plugin import Plugin

if TYPE_CHECKING:
    from ...xp import Array, Namespace


class Extractor(Plugin, ABC):
    """Features from float32 audio in [-1, 1]. Subclass one of the three levels below."""

    kind: ClassVar[str] = "extractor"

    @property
    def required_rate(self) -> int | None:
        """The one sample rate at which it works, if there is only one."""
        return None

    def provenance(self) -> dict[str, str]:
        """What it uses beside its code and options, such as a model's name, digest and licence.

        This is part of the cache's key, and is recorded with the results and in the model file.
        """
        return {}


class FrameExtractor(Extractor):
    """Features of one short window at a time. The host cuts the windows."""

    window_seconds: float = 0.025

    @abstractmethod
    def frames(self, xp: Namespace, windows: Array, rate: int) -> Array:
        """``[n, round(window_seconds * rate)]`` untapered samples to ``[n, features]``."""


class SegmentExtractor(Extractor):
    """Features of whole segments."""

    @property
    def context_seconds(self) -> float:
        """How far outside a segment the audio can affect its features."""
        return 0.0

    @abstractmethod
    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        """``audio`` ``[samples]`` and ``segments`` int64 ``[n, 2]``, in samples, to features.

        Return ``[n, features]``, or tracks ``[n, points, features]`` at the centres of equal
        parts of each segment, which the recipe then pools.
        """


class Timing(NamedTuple):
    """Where an utterance extractor's frames lie, in samples."""

    hop: int
    offset: float
    """The centre of the first frame. Frame ``i`` is centred at ``offset + i * hop``."""
    context: int
    """How much audio a frame needs on each side of its centre."""
    longest: int | None = None
    """The most audio to take in one call. By default, 30 s and the context."""


class UtteranceExtractor(Extractor):
    """Frames of a whole utterance, each of which may depend on the audio around it.

    The host cuts longer audio into windows that overlap by the context, and blends their frames.
    """

    @abstractmethod
    def timing(self, rate: int) -> Timing: ...

    @abstractmethod
    def utterance(self, xp: Namespace, audio: Array, rate: int) -> Array:
        """``[samples]``, of one sample or more, to ``[frames, features]``, with one frame or more.

        The host ignores frames past the end of the audio, and repeats the last if it needs more.
        """


class Pooling(Plugin, ABC):
    """A fixed number of values from the tracks of a segment."""

    kind: ClassVar[str] = "pooling"

    @abstractmethod
    def pool(self, xp: Namespace, tracks: Array) -> Array:
        """``[n, points, features]``, at the centres of equal parts, to ``[n, values]``."""
