"""What ``measure`` needs of a formant tracker."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from .extractors import SegmentExtractor

if TYPE_CHECKING:
    from ...xp import Array, Namespace

RECIPE_POINTS = 16


class FormantTracker(SegmentExtractor):
    """An extractor that ``measure`` can use.

    Every method gets ``audio``, ``segments`` and ``rate`` as ``segments`` does, and the places to
    measure in ``percent`` of each segment. Frequencies are in Hz; 0 or NaN is a missing value.
    """

    is_default: ClassVar[bool] = False
    """``measure`` takes the first registered tracker that says so, unless it is given one."""

    readings: ClassVar[int] = 1
    """How many ``candidates`` it gives for each ceiling: first every ceiling's first, and so on."""

    ceilings_hz: tuple[float, ...] = (5500.0,)
    """The ceilings to try. Five formants are expected below a ceiling."""

    @abstractmethod
    def formants(
        self,
        xp: Namespace,
        audio: Array,
        segments: Array,
        rate: int,
        percent: Sequence[float],
        ceiling_hz: float,
    ) -> Array:
        """``[n, points, 8]``: F1-F4, then their bandwidths."""

    def candidates(
        self,
        xp: Namespace,
        audio: Array,
        segments: Array,
        rate: int,
        percent: Sequence[float],
        ceilings_hz: Sequence[float],
    ) -> tuple[Array, Array]:
        """Each ceiling's ``formants``, ``[n, points, ceilings, 8]``, and cost, ``[n, ceilings]``.

        ``measure`` takes the cheapest, or the first of equals, after adding what the speaker's
        other tokens say. Two more in cost is e times less likely. By default all cost the same.
        """
        each = [self.formants(xp, audio, segments, rate, percent, hz) for hz in ceilings_hz]
        tracks = xp.stack(each, axis=2)
        return tracks, xp.zeros_like(tracks[:, 0, :, 0])

    def prosody(
        self, xp: Namespace, audio: Array, segments: Array, rate: int, percent: Sequence[float]
    ) -> Array | None:
        """``[n, points, 3]``: F0, voicing from 0 to 1, and intensity in dB.

        ``None`` leaves them to the default tracker.
        """
        return None

    def with_pitch_limits(self, floor_hz: float, ceiling_hz: float) -> Self:
        """A tracker whose ``prosody`` looks for F0 between these. By default the same one."""
        return self

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        """In a recipe, tracks under the first ceiling."""
        percent = [100 * (k + 0.5) / RECIPE_POINTS for k in range(RECIPE_POINTS)]
        tracks = self.formants(xp, audio, segments, rate, percent, self.ceilings_hz[0])
        return xp.astype(tracks, xp.float32)
