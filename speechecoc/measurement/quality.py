"""The probability that a token's F1, F2 or F3 is more than 20% off somewhere from 20 to 80%."""

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members
from .tracks import CORE, LOG_OFFSET_HZ, VOICING, Tracks

FLAGGED_DOUBT = 0.125
"""Looking at eight tokens is worth finding one that is wrong."""
FEWEST_PEERS = 5
USUAL_DISTANCE = 0.07
"""In log frequency. It stands in where a label has too few tokens to compare."""
USUAL_WIDTH = 0.1
"""A bandwidth over its frequency. It stands in where a tracker gives no bandwidth."""
FLOOR = 0.02
"""Added to a sign before its logarithm, so that one which is absent cannot cancel the others."""

BIAS = 10.18
WEIGHTS = {
    "all three at once": 2.33,
    "disagreement": 1.59,
    "distance": 0.83,
    "kink": 1.26,
    "aperiodicity": 0.11,
}
"""A logistic regression, which ``python -m benchmarks formant_doubt`` fits and prints."""


def doubt(
    tracks: Tracks, voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> NDArray[np.float32]:
    """``voices`` and ``labels`` are numbers. A token that lacks F1, F2 or F3 somewhere gets 1."""
    found = signs(tracks, voices, labels)
    odds = np.exp(BIAS + sum(weight * found[name] for name, weight in WEIGHTS.items()))
    return np.where(lacks_formants(tracks), 1, odds / (1 + odds)).astype(np.float32)


def lacks_formants(tracks: Tracks) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(tracks.values[:, : len(CORE), :3]).any(axis=(1, 2)))


def signs(
    tracks: Tracks, voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> dict[str, NDArray[np.float64]]:
    """The logarithm of each sign of a wrong track, for each token."""
    core = tracks.values[:, : len(CORE)]
    hz = np.nan_to_num(core[:, :, :3]) + LOG_OFFSET_HZ
    height, width = np.log(hz), np.nan_to_num(core[:, :, 4:7] / hz, nan=USUAL_WIDTH)
    distance = _distance_from_peers(height, voices, labels)
    # One sign alone is common. Three in the same formant at the same moment are not.
    together = np.cbrt((tracks.disagreement + FLOOR) * (distance + FLOOR) * (width + FLOOR))
    found = {
        "all three at once": together.max(axis=(1, 2)),
        "disagreement": tracks.disagreement.mean(axis=1).max(axis=1),
        "distance": distance.max(axis=(1, 2)),
        "kink": np.abs(np.diff(height, 2, axis=1)).max(axis=(1, 2)),
        "aperiodicity": 1 - core[:, :, VOICING].mean(axis=1).clip(0, 1),
    }
    return {name: np.log(sign.astype(float) + FLOOR) for name, sign in found.items()}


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
