"""A trained decoder: decision templates (Kuncheva, Bezdek and Duin, 2001)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat

import speechecoc as se


class DecisionTemplates(se.Decoder):
    """The class whose usual out-of-fold scores are nearest, so that a 0 in the code informs too."""

    trained_on = "held_out"

    prior_rows: PositiveFloat = 1.0
    """A class's codeword counts as this many of its rows, which steadies rare classes."""

    def fit(self, scored: se.Examples, code: NDArray[Any]) -> "Fitted":
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights
        totals = self.prior_rows * code.astype(float)
        np.add.at(totals, scored.y, weights[:, None] * np.tanh(scored.x))
        counts = self.prior_rows + np.bincount(scored.y, weights, minlength=len(code))
        return Fitted(templates=totals / counts[:, None])

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        return Fitted(templates=code.astype(float)).decode(xp, scores, code)


class Fitted(se.Decoder):
    templates: NDArray[Any]
    """``[classes, columns]``."""

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        # Minus the squared distance, less the term that all classes share.
        lengths = xp.constant(np.sum(self.templates**2, axis=1), like=scores)
        return 2.0 * xp.matmul(xp.tanh(scores), self.templates.T) - lengths
