"""The two formants that place a token in a vowel chart."""

from ..host.protocols import FormantTracker, SegmentExtractor
from ..xp import Array, Namespace


class Midpoints(SegmentExtractor):
    """F1 and F2 in Hz at the middle of each segment, under the tracker's best ceiling."""

    tracker: FormantTracker

    @property
    def context_seconds(self) -> float:
        return self.tracker.context_seconds

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        ceilings = self.tracker.ceilings_hz
        tracks, cost = self.tracker.candidates(xp, audio, segments, rate, [50.0], ceilings)
        best = xp.argmin(cost, axis=1)[:, None, None]
        best = xp.concat([best, best], axis=2)
        return xp.take_along_axis(tracks[:, 0, :, :2], best, axis=1)[:, 0, :]
