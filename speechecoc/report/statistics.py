"""How far an error rate can be trusted, and whether two differ."""

import numpy as np

from ..base.arrays import Bools, Floats, Ints

RESAMPLES = 2000
Z_95 = 1.959964
CALIBRATION_BINS = 15


def _by_group(values: Floats | Bools, groups: Ints) -> Floats:
    return np.bincount(np.unique(groups, return_inverse=True)[1], values).astype(float)


def error_interval(wrong: Bools, groups: Ints) -> tuple[float, float]:
    """A 95% Wilson interval, widened by as much as errors cluster within groups.

    The errors of one speaker are not independent trials. The sample size is therefore the one at
    which a binomial rate would vary as this does from group to group.
    """
    from scipy.special import stdtrit

    rate, size = float(wrong.mean()), float(len(wrong))
    residuals = _by_group(wrong - rate, groups)
    if (count := len(residuals)) > 1 and residuals.any():
        variance = count / (count - 1) * (residuals**2).sum() / size**2
        size = min(size, rate * (1 - rate) / variance * (Z_95 / stdtrit(count - 1, 0.975)) ** 2)
    centre = rate + Z_95**2 / (2 * size)
    half = Z_95 * np.sqrt(rate * (1 - rate) / size + Z_95**2 / (4 * size**2))
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + Z_95**2 / size), 0, 1)
    return float(low), float(high)


def mcnemar(wrong: Bools, other: Bools) -> float:
    """The exact two-sided p-value, which takes rows as independent."""
    from scipy.special import bdtr

    only, only_other = int((wrong & ~other).sum()), int((other & ~wrong).sum())
    return min(1.0, 2 * float(bdtr(min(only, only_other), only + only_other, 0.5)))


def sign_flip(wrong: Bools, other: Bools, groups: Ints) -> float:
    """The two-sided p-value of a paired permutation test that swaps whole groups."""
    differences = _by_group(wrong.astype(float) - other, groups)
    differences = differences[differences != 0]
    rng = np.random.default_rng(0)
    totals = [rng.choice([-1, 1], len(differences)) @ differences for _ in range(RESAMPLES)]
    return float((1 + (np.abs(totals) >= abs(differences.sum())).sum()) / (1 + RESAMPLES))


def holm(p_values: list[float]) -> list[float]:
    """Adjusted for making all of these comparisons."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def reliability(probabilities: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """For each occupied bin of confidence: its share of rows, mean confidence and accuracy."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = _by_group(np.ones(len(y)), bins)
    return counts / len(y), _by_group(confidence, bins) / counts, _by_group(right, bins) / counts
