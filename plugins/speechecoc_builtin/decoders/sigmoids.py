"""Platt's sigmoid for every column at once."""

import numpy as np

import speechecoc as se

# How far a column's sigmoid is expected to lie from the one that all columns share: the standard
# deviations of its slope, relative to the shared slope, and of its offset.
SLOPE_SPREAD = 0.3
OFFSET_SPREAD = 0.1
MOST_VALUES = 2_000_000


def fit_sigmoids(scored: se.Examples, code: se.CodeMatrix) -> tuple[se.Floats, se.Floats]:
    """Slopes and offsets ``[columns]`` that turn scores into the log odds of the +1 side.

    Most columns make few errors or none, too few to fix a sigmoid of their own, so each is drawn
    towards one that is fitted to them all.
    """
    scored = scored.sample(max(1000, MOST_VALUES // np.count_nonzero(code, axis=1).max()))
    rows, columns = np.nonzero(code[scored.y])
    scores = scored.x[rows, columns].astype(np.float64)
    unit = np.abs(scores).mean() or 1.0
    scores /= unit
    weights = np.ones(len(rows)) if scored.weights is None else scored.weights[rows]
    weights = weights / weights.mean()
    # One imagined error keeps faultless scores from giving an infinite slope.
    doubt = 1 / (len(rows) + 2)
    targets = np.where(code[scored.y[rows], columns] > 0, 1 - doubt, doubt)

    def fit(groups: se.Ints, centre: se.Floats, precision: se.Floats) -> se.Floats:
        return _newton(scores, targets, weights, groups, centre, precision)

    shared = fit(np.zeros_like(columns), np.array([[1.0], [0.0]]), np.full((2, 1), 1e-3))
    spreads = np.array([[SLOPE_SPREAD * max(shared[0, 0], 1.0)], [OFFSET_SPREAD]])
    slopes, offsets = fit(columns, np.repeat(shared, code.shape[1], axis=1), spreads**-2.0)
    return slopes / unit, offsets


def _newton(
    scores: se.Floats,
    targets: se.Floats,
    weights: se.Floats,
    groups: se.Ints,
    centre: se.Floats,
    precision: se.Floats,
) -> se.Floats:
    """``[2, groups]``: each group's logistic regression, under a Gaussian prior at ``centre``."""

    def total(values: se.Floats) -> se.Floats:
        return np.asarray(np.bincount(groups, weights * values, centre.shape[1]), np.float64)

    def evaluate(sigmoids: se.Floats) -> tuple[se.Floats, se.Floats]:
        log_odds = sigmoids[0][groups] * scores + sigmoids[1][groups]
        softplus = se.NUMPY.softplus(log_odds)
        prior = 0.5 * np.sum(precision * (sigmoids - centre) ** 2, axis=0)
        return total(softplus - targets * log_odds) + prior, np.exp(log_odds - softplus)

    sigmoids = centre
    loss, chance = evaluate(sigmoids)
    for _ in range(50):
        miss, curve = chance - targets, chance * (1 - chance)
        gradient = np.stack([total(miss * scores), total(miss)]) + precision * (sigmoids - centre)
        diagonal = np.stack([total(curve * scores**2), total(curve)]) + precision
        cross = total(curve * scores)
        step = (diagonal[::-1] * gradient - cross * gradient[::-1]) / (diagonal.prod(0) - cross**2)
        if np.max(np.sum(step * gradient, axis=0)) < 1e-4:
            break
        for _ in range(30):
            tried, chance = evaluate(sigmoids - step)
            if not (worse := tried > loss + 1e-7).any():
                break
            step[:, worse] /= 2
        sigmoids, loss = sigmoids - step, tried
    return sigmoids
