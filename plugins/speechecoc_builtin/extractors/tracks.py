"""What the extractors of tracks share: where they measure, and scales for their frequencies."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se

Scale = Literal["hz", "log", "bark", "mel"]
Percent = Annotated[float, Field(ge=0, le=100)]
MAX_POINTS = 200


class TrackExtractor(se.SegmentExtractor):
    points: Annotated[int, Field(ge=1, le=MAX_POINTS)] = 16
    """How many equal parts of the segment are measured, each at its centre."""
    percent: Annotated[tuple[Percent, ...], Field(max_length=MAX_POINTS)] = ()
    """Measure at these percentages of the segment instead. Such tracks are not for pooling."""

    @property
    def places(self) -> tuple[float, ...]:
        """Where to measure, in percent."""
        return self.percent or tuple(100 * (k + 0.5) / self.points for k in range(self.points))


def windows_at(
    xp: se.Namespace,
    audio: se.Array,
    segments: se.Array,
    percent: Sequence[float],
    taper: NDArray[np.float64],
) -> se.Array:
    """``[n * len(percent), len(taper)]`` untapered samples around those places, without DC.

    They are float64: in float32, NumPy and a graph would now and then choose different candidates.
    """
    start, length = segments[:, :1], segments[:, 1:] - segments[:, :1]
    centres = start + length * np.round(np.array(percent) * 1e4).astype(np.int64) // 1_000_000
    windows = xp.windows(audio, xp.reshape(centres, (-1,)) - len(taper) // 2, len(taper))
    windows = xp.astype(windows, xp.float64)
    return windows - xp.matmul(windows, taper[:, None] / taper.sum())


def after(grid: Sequence[float], places: Sequence[float]) -> tuple[list[float], se.Array]:
    """The ``grid`` and then the other ``places``, and the index of each place in that list.

    Choices made on a fixed grid do not change with the places that are asked for.
    """
    both = list(dict.fromkeys([*grid, *places]))
    return both, np.array([both.index(place) for place in places])


def rescale(xp: se.Namespace, hz: se.Array, scale: Scale) -> se.Array:
    """Frequencies on another scale. Zero, the mark of a missing value, stays zero."""
    if scale == "log":
        return xp.log(xp.maximum(hz, 1.0))
    if scale == "mel":
        return se.mel(xp, hz)
    if scale == "bark":
        return xp.maximum(se.bark(xp, hz), 0.0)
    return hz


def fill_gaps(xp: se.Namespace, tracks: se.Array) -> se.Array:
    """Replace the zeros in ``[..., points]`` by the mean of the nearest points that have values."""
    points = np.arange(tracks.shape[-1])
    nearness = (1.0 + np.abs(points[:, None] - points)) ** -6
    known = xp.astype(tracks > 0.0, tracks.dtype)
    near = xp.matmul(tracks, nearness) / (xp.matmul(known, nearness) + 1e-30)
    return tracks + (1.0 - known) * near
