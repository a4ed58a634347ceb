"""Which of a token's candidates to take, given the speaker's other tokens.

Nothing here changes a value. A label says only which tokens belong together.
"""

import numpy as np
from numpy.typing import NDArray

from ..base.groups import group_means, members

SPEAKER_WEIGHT = 0.5
"""How much a ceiling's mean cost over the speaker's tokens counts beside the token's own."""
FEWEST_PEERS = 3
PASSES = 2
PEER_WEIGHT = 36.0
TOLERANCE = 0.15
"""In log frequency: a candidate this near the median of its peers costs nothing more."""
TOLERATED_DEVIATIONS = 3
"""Nor does one within so many median deviations, so a label that varies widely has no pull."""
FARTHEST = 0.4
"""The pull ends here, so that a clear token keeps its formants however unlike its peers it is."""
DISTINCT = 0.08
"""In log frequency. Candidates that are closer in all of F1-F3 are one choice to a reviewer."""


def with_speaker(
    cost: NDArray[np.float32], voices: NDArray[np.int64], readings: int
) -> NDArray[np.float64]:
    """``[token, candidate]``, with more for the ceilings that do not suit the speaker."""
    best = cost.reshape(len(cost), readings, -1).min(axis=1)
    usual = np.tile(group_means(best, voices)[voices], readings)
    return np.asarray(cost + SPEAKER_WEIGHT * usual, np.float64)


def with_peers(
    cost: NDArray[np.float64],
    height: NDArray[np.float32],
    peers: NDArray[np.int64],
    allowed: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """With more for candidates that are far from what the token's ``peers`` have chosen.

    ``height`` is ``[token, candidate, F1-F3]`` in log frequency.
    """
    total = cost.copy()
    for own in members(peers):
        if len(own) < FEWEST_PEERS:
            continue
        for _ in range(PASSES):
            chosen = height[own, cheapest(total[own], allowed)]
            centre = np.median(chosen, axis=0)
            deviation = np.median(np.abs(chosen - centre), axis=0)
            tolerance = np.maximum(TOLERANCE, TOLERATED_DEVIATIONS * deviation)
            excess = np.clip(np.abs(height[own] - centre) - tolerance, 0, FARTHEST)
            total[own] = cost[own] + PEER_WEIGHT * excess.sum(axis=2)
    return total


def cheapest(cost: NDArray[np.float64], allowed: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.asarray(np.where(allowed, cost, np.inf).argmin(axis=1))


def belief(cost: NDArray[np.float64], temperature: float) -> NDArray[np.float32]:
    """The probability of each candidate, if ``temperature`` more in cost is e times less."""
    odds = np.exp((cost.min(axis=1, keepdims=True) - cost) / temperature)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)


def alternatives(
    cost: NDArray[np.float64], heights: NDArray[np.float32], chosen: NDArray[np.intp], count: int
) -> NDArray[np.intp]:
    """``[token, count]``: the chosen candidate, then the cheapest that differ; -1 for no more.

    ``heights`` is ``[token, point, candidate, F1-F3]``.
    """
    tokens, left = np.arange(len(cost)), cost.copy()
    offered = np.full((len(cost), count), -1)
    offered[:, 0] = last = chosen
    for rank in range(1, count):
        distance = np.abs(heights - heights[tokens, :, last][:, :, None]).mean(axis=1)
        left[distance.max(axis=2) < DISTINCT] = np.inf
        last = left.argmin(axis=1)
        offered[:, rank] = np.where(np.isfinite(left[tokens, last]), last, -1)
    return offered
