"""Formants, with the ceiling chosen for each segment."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import speechecoc as se

from .formant_candidates import WINDOW_SECONDS, Candidates, candidates
from .scales import Scale, fill_gaps, rescale

CEILINGS_HZ = tuple(np.geomspace(4000.0, 7500.0, 12).tolist())
Value = Literal["F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4"]


class Formants(se.SegmentExtractor):
    """Tracks of F1-F4 and their bandwidths; 0 where there is no such formant."""

    points: Annotated[int, Field(ge=1, le=200)] = 16
    """How many equal parts of the segment are measured, each at its centre."""
    ceiling_hz: Literal["auto"] | Annotated[float, Field(ge=2500, le=10000)] = "auto"
    """The frequency below which five formants lie."""
    values: Annotated[tuple[Value, ...], Field(min_length=1)] = (
        *("F1", "F2", "F3", "F4"),
        *("B1", "B2", "B3", "B4"),
    )
    """Which frequencies and bandwidths to give, in order."""
    scale: Scale = "hz"
    fill: bool = False
    """Bridge gaps from the segment's other points, as a classifier needs."""

    @property
    def context_seconds(self) -> float:
        return WINDOW_SECONDS / 2

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        ceilings = CEILINGS_HZ if self.ceiling_hz == "auto" else (float(self.ceiling_hz),)
        size = round(WINDOW_SECONDS * rate)
        windows = se.segment_windows(xp, audio, segments, self.points, size)
        found = candidates(xp, windows, self.points, rate, ceilings)
        cost = _cost(xp, found)
        best = xp.argmin(cost, axis=0)[None, :] == np.arange(len(ceilings))[:, None]
        tracks = xp.sum(xp.concat(list(found)) * xp.astype(best, xp.float64)[:, :, None], axis=1)
        names = [kind + number for kind in "FB" for number in "1234"]
        tracks = xp.gather(tracks, np.array([names.index(name) for name in self.values]))
        tracks = rescale(xp, fill_gaps(xp, tracks) if self.fill else tracks, self.scale)
        return xp.astype(xp.permute_dims(tracks, (1, 2, 0)), xp.float32)


def _cost(xp: se.Namespace, found: Candidates) -> se.Array:
    """``[ceiling, segment]``: how rough and how wide the first three formants are."""
    points = found.hz.shape[3]
    basis = np.cos(np.pi * np.outer((np.arange(points) + 0.5) / points, np.arange(min(points, 4))))
    hz = xp.log(found.hz[:3, ...] + 100.0)
    rough = xp.abs(hz - xp.matmul(hz, basis @ np.linalg.pinv(basis)))
    width = xp.where(found.hz > 0.0, found.bandwidth_hz, xp.asarray(2000.0))[:3, ...]
    return xp.sum(xp.mean(20.0 * rough + xp.log(width + 100.0), axis=3), axis=0)
