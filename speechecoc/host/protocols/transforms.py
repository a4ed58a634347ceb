"""What each sort of transform must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Protocol

from ..plugin import Plugin

if TYPE_CHECKING:
    from ...xp import Array, Namespace
    from ..examples import Examples


class Transform(Plugin, ABC):
    """A step between features and learner. Subclass one of the three sorts below."""

    kind: ClassVar[str] = "transform"


class Mapping(Protocol):
    """A fitted transform. One that keeps nominal features has ``levels``, as ``Examples`` does."""

    def apply(self, xp: Namespace, x: Array) -> Array:
        """``[n, d]`` to ``[n, e]``, each row on its own."""


class RowTransform(Transform):
    """A function of each row, fitted on training data."""

    @abstractmethod
    def fit(self, examples: Examples) -> Mapping: ...


class FrameTransform(Transform):
    """A function of one utterance's sequence of frames, with nothing to fit."""

    @property
    @abstractmethod
    def context_frames(self) -> tuple[int, int] | None:
        """How many frames before and after affect a frame.

        ``None`` is the whole utterance, which in a long recording means at most 1,500 each way.
        """

    @abstractmethod
    def apply(self, xp: Namespace, frames: Array) -> Array:
        """``[n, d]`` to ``[n, e]``, with ``n >= 1``."""


class SpeakerMapping(Protocol):
    """A speaker's statistics are the sum of ``terms`` over that speaker's unlabelled rows.

    They start as zeros, and are summed ``passes`` times, each time given the last result.
    """

    size: int
    passes: int

    def terms(self, xp: Namespace, x: Array, speaker: Array) -> Array:
        """``[n, d]`` and the statistics so far, ``[size]``, to ``[n, size]``."""

    def apply(self, xp: Namespace, x: Array, speaker: Array) -> Array:
        """``[n, d]`` of one speaker and their statistics to ``[n, e]``."""

    def sufficiency(self, xp: Namespace, speaker: Array) -> Array:
        """``[2]``: the amount of speech, and the breadth of its mix of classes, behind the
        statistics, each as a share of what is needed. Below 1 the speaker is refused."""


class SpeakerTransform(Transform):
    """A function of each row and of statistics of its speaker."""

    @abstractmethod
    def fit(self, examples: Examples) -> SpeakerMapping: ...
