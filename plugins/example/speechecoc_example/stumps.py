"""A learner: Gentle AdaBoost (Friedman, Hastie and Tibshirani, 2000) on all columns at once."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se


@dataclass(frozen=True)
class Steps:
    """Each rises from 0 to 1 as one feature goes from ``low`` to ``low + width``.

    At a sharp step, the last bit of a feature could change a score, and NumPy and onnxruntime
    need not agree on that bit.
    """

    feature: NDArray[Any]
    low: NDArray[Any]
    width: NDArray[Any]

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        past = xp.gather(x, self.feature, axis=1) - xp.constant(self.low, like=x)
        return xp.clip(past / xp.constant(self.width, like=x), 0.0, 1.0)


@dataclass(frozen=True)
class Ensemble:
    steps: Steps
    heights: NDArray[Any]
    """``[steps, columns]``."""
    bias: NDArray[Any]

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return xp.matmul(self.steps.apply(xp, x), self.heights) + xp.constant(self.bias, like=x)


class BoostedStumps(se.Learner):
    """A sum of one-feature steps for each column. Features need no scaling."""

    rounds: Annotated[int, Field(ge=1, le=100_000)] = 100
    """Steps added to each column."""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of each fitted step that is kept."""
    bins: Annotated[int, Field(ge=1, le=256)] = 12
    """Steps lie between this many equal shares of each feature's values."""

    def memory_bytes(self, rows: int, features: int, code: NDArray[Any]) -> int:
        return 8 * rows * (3 * features * self.bins + 4 * code.shape[1])

    def fit(self, examples: se.Examples, code: NDArray[Any], jobs: int) -> Ensemble:
        x = np.asarray(examples.x, float)
        edges = np.quantile(x, np.linspace(0, 1, self.bins + 1), axis=0)
        level, feature = np.nonzero(np.diff(edges, axis=0))
        if not feature.size:
            raise se.InputError("boosted_stumps needs a feature that varies")
        low, width = edges[level, feature], np.diff(edges, axis=0)[level, feature]
        risen = Steps(feature, low, width).apply(se.NUMPY, x)
        squares = risen**2

        sides, columns = code[examples.y], np.arange(code.shape[1])
        weights = np.abs(sides) * (1.0 if examples.weights is None else examples.weights[:, None])
        heights, bias = np.zeros((len(feature), len(columns))), np.zeros(len(columns))
        for _ in range(self.rounds):
            # Weighted least squares of every column's sides on every step.
            weights /= weights.sum(axis=0)
            mean, balance = risen.T @ weights, (weights * sides).sum(axis=0)
            covariance = risen.T @ (weights * sides) - mean * balance
            slopes = covariance / (squares.T @ weights - mean**2 + 1e-3)
            best = np.argmax(slopes * covariance, axis=0)
            height = self.learning_rate * slopes[best, columns]
            offset = self.learning_rate * balance - height * mean[best, columns]
            heights[best, columns] += height
            bias += offset
            weights *= np.exp(-sides * (risen[:, best] * height + offset))
        used = np.abs(heights).max(axis=1) > 0
        used[0] = True  # A graph cannot gather nothing.
        return Ensemble(Steps(feature[used], low[used], width[used]), heights[used], bias)
