"""Which tokens to check by eye.

The floors and exponents follow from no theory. They were chosen with the tracker's other settings,
and ``python -m benchmarks formants`` counts the wrong tracks that they catch.
"""

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members
from .tracks import CORE, LOG_OFFSET_HZ, Tracks

FLAGGED_SHARE = 0.1
HARMLESS_DOUBT = 0.1
"""A token with less doubt is not flagged, however clean the rest of the corpus is."""
GRAVE_DOUBT = 0.3
"""A token with more is always flagged. Most such tokens of Hillenbrand's vowels are wrong."""
FEWEST_PEERS = 5
USUAL_DISTANCE = 0.07
"""In log frequency. It stands in where a label has too few tokens to compare."""
USUAL_WIDTH = 0.1
"""A bandwidth over its frequency. It stands in where a tracker gives no bandwidth."""

# Signs are multiplied, so each has a floor: one that is absent must not cancel the others.
DISAGREEMENT_FLOOR = 0.02
DISTANCE_FLOOR = 0.05
WIDTH_FLOOR = 0.1
KINK_FLOOR = 0.02
MEAN_WIDTH_FLOOR = 0.02
# The weights in the geometric mean, of three signs at a point and two of the token, add up to 1.
POINT_WEIGHT = 0.24
TOKEN_WEIGHT = 0.14


def doubt(
    tracks: Tracks, voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> NDArray[np.float32]:
    """From 0 to 1 for each token: a weighted geometric mean of the signs of a wrong track.

    ``voices`` and ``labels`` are numbers. A token that lacks F1, F2 or F3 somewhere gets 1.
    """
    core = tracks.values[:, : len(CORE)]
    formants, bandwidths = core[:, :, :3], core[:, :, 4:7]
    hz = np.nan_to_num(formants) + LOG_OFFSET_HZ
    height, width = np.log(hz), np.nan_to_num(bandwidths / hz, nan=USUAL_WIDTH)
    distance = _distance_from_peers(height, voices, labels)
    # One sign alone is common. Three in the same formant at the same moment are not.
    at_points = (
        (tracks.disagreement + DISAGREEMENT_FLOOR)
        * (distance + DISTANCE_FLOOR)
        * (width + WIDTH_FLOOR)
    )
    kink = np.abs(np.diff(height, 2, axis=1)).max(axis=(1, 2))
    of_token = (kink + KINK_FLOOR) * (width.mean(axis=(1, 2)) + MEAN_WIDTH_FLOOR)
    mean = at_points.max(axis=(1, 2)) ** POINT_WEIGHT * of_token**TOKEN_WEIGHT
    return np.where(np.isnan(formants).any(axis=(1, 2)), 1, np.minimum(mean, 1))


def flags(doubts: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The most doubtful ``FLAGGED_SHARE`` of the tokens, and more if more are probably wrong."""
    flagged = np.zeros(len(doubts), bool)
    flagged[np.argsort(-doubts, kind="stable")[: int(FLAGGED_SHARE * len(doubts))]] = True
    return (flagged & (doubts > HARMLESS_DOUBT)) | (doubts > GRAVE_DOUBT)


def _distance_from_peers(
    height: NDArray[np.float32], voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> NDArray[np.float32]:
    """How far each value strays from the corpus's for its label, given the speaker's size."""
    residual = np.zeros_like(height)
    known = np.zeros(len(height), bool)
    for own in members(labels):
        known[own] = len(own) >= FEWEST_PEERS
        residual[own] = height[own] - np.median(height[own], axis=0)
    for own in members(voices):
        if known[own].any():
            residual[own] -= np.median(residual[own[known[own]]])
    return np.where(known[:, None, None], np.abs(residual), USUAL_DISTANCE)
