"""What the formant and pitch extractors do to a track before a classifier sees it."""

from typing import Literal

import numpy as np

import speechecoc as se

Scale = Literal["hz", "log", "bark", "mel"]


def rescale(xp: se.Namespace, hz: se.Array, scale: Scale) -> se.Array:
    """Frequencies on another scale. Zero, the mark of a missing value, stays zero."""
    if scale == "log":
        return xp.log(xp.maximum(hz, 1.0))
    if scale == "mel":
        return 1127.0 * xp.log(1.0 + hz / 700.0)
    if scale == "bark":
        return xp.maximum(26.81 * hz / (1960.0 + hz) - 0.53, 0.0)
    return hz


def fill_gaps(xp: se.Namespace, tracks: se.Array) -> se.Array:
    """Replace the zeros in ``[..., points]`` by the mean of the nearest points that have values."""
    points = np.arange(tracks.shape[-1])
    nearness = (1.0 + np.abs(points[:, None] - points)) ** -6
    known = xp.astype(tracks > 0.0, tracks.dtype)
    near = xp.matmul(tracks, nearness) / (xp.matmul(known, nearness) + 1e-30)
    return tracks + (1.0 - known) * near
