"""Which tokens to check by eye."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members
from .tracks import CORE, Tracks

FLAGGED_SHARE = 0.1
HARMLESS_DOUBT = 0.1
"""A token with less doubt is not flagged, however clean the rest of the corpus is."""
FEWEST_PEERS = 5
USUAL_DISTANCE = 0.07


def doubt(tracks: Tracks, voices: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """From 0 to 1 for each token: a weighted geometric mean of the signs of a wrong track.

    ``voices`` and ``labels`` are numbers. A token that lacks F1, F2 or F3 somewhere gets 1.
    """
    core = tracks.values[:, : len(CORE)]
    hz = np.nan_to_num(core[:, :, :3]) + 100
    height, width = np.log(hz), core[:, :, 4:7] / hz
    # One sign alone is common. Three in the same formant at the same moment are not.
    distance = _distance_from_peers(height, voices, labels)
    worst = ((tracks.disagreement + 0.02) * (distance + 0.05) * (width + 0.1)).max(axis=(1, 2))
    kink = np.abs(np.diff(height, 2, axis=1)).max(axis=(1, 2))
    mean = worst**0.24 * ((kink + 0.02) * (width.mean(axis=(1, 2)) + 0.02)) ** 0.14
    return np.minimum(np.nan_to_num(mean, nan=1.0), 1.0)


def flags(doubts: NDArray[Any]) -> NDArray[Any]:
    """The most doubtful tokens, but no more than ``FLAGGED_SHARE`` of all."""
    flagged = np.zeros(len(doubts), bool)
    flagged[np.argsort(-doubts, kind="stable")[: int(FLAGGED_SHARE * len(doubts))]] = True
    return flagged & (doubts > HARMLESS_DOUBT)


def _distance_from_peers(
    height: NDArray[Any], voices: NDArray[Any], labels: NDArray[Any]
) -> NDArray[Any]:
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
