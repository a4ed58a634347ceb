"""What a tracker measures, as one row for each segment, which extraction can spread and cache."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..host.protocols import FormantTracker, SegmentExtractor
from ..xp import Array, Namespace

FORMANT_VALUES = ("F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4")
PROSODY_VALUES = ("F0", "voicing", "intensity")


class Parts(NamedTuple):
    candidates: NDArray[np.float32]
    """``[token, point, candidate, FORMANT_VALUES]``; 0 is missing."""
    cost: NDArray[np.float32]
    """``[token, candidate]``."""
    prosody: NDArray[np.float32]
    """``[token, point, PROSODY_VALUES]``."""


class ProsodyRows(SegmentExtractor):
    """``[token, point * PROSODY_VALUES]``."""

    tracker: FormantTracker
    fallback: FormantTracker
    """It gives the prosody if ``tracker`` does not."""
    percent: tuple[float, ...]

    @property
    def context_seconds(self) -> float:
        return max(self.tracker.context_seconds, self.fallback.context_seconds)

    def provenance(self) -> dict[str, str]:
        return self.fallback.provenance() | self.tracker.provenance()

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        return np.asarray(self.prosody(xp, audio, segments, rate), np.float32).reshape(
            len(segments), -1
        )

    def prosody(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        where = (xp, audio, segments, rate, self.percent)
        own = self.tracker.prosody(*where)
        return self.fallback.prosody(*where) if own is None else own


class TrackerRows(ProsodyRows):
    ceilings_hz: tuple[float, ...]

    @property
    def width(self) -> int:
        return sum(self._sizes)

    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        where = (xp, audio, segments, rate, self.percent)
        candidates, cost = self.tracker.candidates(*where, self.ceilings_hz)
        prosody = self.prosody(xp, audio, segments, rate)
        name, count = type(self.tracker).__name__, len(segments)
        parts = [np.asarray(part) for part in (candidates, cost, prosody)]
        for part, values, shape in zip(Parts._fields, parts, self._shapes, strict=True):
            if values.shape != (count, *shape):
                raise InputError(
                    f"the tracker {name} must give its {part} the shape {(count, *shape)}, "
                    f"not {values.shape}"
                )
        if not np.isfinite(cost).all():
            raise InputError(f"the tracker {name} gave a cost that is not finite")
        rows = np.hstack([part.reshape(count, -1) for part in parts], dtype=np.float32)
        return np.nan_to_num(rows, posinf=0, neginf=0)

    def parts(self, rows: NDArray[np.float32]) -> Parts:
        columns = np.split(rows, np.cumsum(self._sizes)[:-1], axis=1)
        return Parts(*(c.reshape(-1, *s) for c, s in zip(columns, self._shapes, strict=True)))

    @property
    def _shapes(self) -> list[tuple[int, ...]]:
        points, count = len(self.percent), len(self.ceilings_hz) * self.tracker.readings
        return [(points, count, len(FORMANT_VALUES)), (count,), (points, len(PROSODY_VALUES))]

    @property
    def _sizes(self) -> list[int]:
        return [int(np.prod(shape)) for shape in self._shapes]
