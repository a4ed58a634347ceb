"""Probabilities from a decoder's class scores, without changing which class wins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.arrays import Floats, Ints
from ..xp import NUMPY, Array, Namespace

# In logits: enough that float32 cannot round a narrow winner's probability into a tie.
LEAST_LEAD = 1e-5


@dataclass(frozen=True)
class Calibration:
    """``logit = -(linear * gap + logarithmic * log(1 + gap))``, where ``gap`` is how far a class
    is behind the winner, in ``unit``s. The second term tames losses with long tails.
    """

    unit: float = 1.0
    linear: float = 1.0
    logarithmic: float = 0.0

    def log_probabilities(self, xp: Namespace, class_scores: Array) -> Array:
        gap = _gaps(xp, class_scores) / self.unit
        behind = self.linear * gap + self.logarithmic * xp.log(1.0 + gap)
        return xp.log_softmax(-behind - LEAST_LEAD * xp.sign(gap))

    @classmethod
    def fit(cls, class_scores: Floats, y: Ints, weights: Floats | None) -> Self:
        """Minimise the log loss, a convex problem, on scores of held-out rows."""
        gap = _gaps(NUMPY, class_scores.astype(np.float64))
        runner_up = np.partition(gap, 1, axis=1)[:, 1]
        # Leads that are only rounding would make every real lead look endless.
        leads = runner_up[runner_up > 1e-6 * runner_up.mean()]
        unit = float(np.median(leads)) if leads.size else 1.0
        return cls(unit, *fit_softmax(-gap / unit, -np.log1p(gap / unit), y, weights))


def fit_softmax(
    first: Floats, second: Floats, y: Ints, weights: Floats | None
) -> tuple[float, float]:
    """The ``a > 0`` and ``b >= 0`` that give ``softmax(a * first + b * second)`` the least log
    loss. Both terms are ``[n, classes]``."""
    from scipy.optimize import minimize

    terms = np.stack([first, second], axis=-1, dtype=np.float64)
    share = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    # As in Platt's targets, one imagined error keeps a faultless sample from giving certainty.
    doubt = 1 / (len(y) + 2)
    rival = np.argmax(np.where(np.arange(first.shape[1]) == y[:, None], -np.inf, first), axis=1)
    rows = np.arange(len(y))
    target = share @ ((1 - doubt) * terms[rows, y] + doubt * terms[rows, rival])

    def loss(slopes: Floats) -> tuple[float, Floats]:
        logits = terms @ slopes
        totals = NUMPY.logsumexp(logits, axis=1, keepdims=True)
        expected = (np.exp(logits - totals) * share[:, None]).ravel() @ terms.reshape(-1, 2)
        return share @ totals[:, 0] - target @ slopes, expected - target

    a, b = minimize(loss, [1.0, 0.5], jac=True, bounds=[(1e-4, None), (0, None)]).x
    return float(a), float(b)


def _gaps(xp: Namespace, class_scores: Array) -> Array:
    return xp.max(class_scores, axis=1, keepdims=True) - class_scores
