"""A network on out-of-fold binary scores (Klautau, Jevtic and Orlitsky, section 4)."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import speechecoc as se

BATCH_ROWS = 128
LEARNING_RATE = 0.01
PENALTIES = tuple(3.0**power for power in range(-3, 4))
SEARCH_FOLDS = 4
ONE_FOLD_ROWS = 4000


class Stacked(se.Decoder):
    """A small network that learns the class from 10-fold out-of-fold scores."""

    probabilistic: ClassVar[bool] = True
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "held_out"
    folds: ClassVar[int] = 10

    hidden: Annotated[int, Field(ge=1, le=4096)] = 64
    """Rectified units in its one hidden layer."""
    squash: PositiveFloat = 2.0
    """Its inputs are tanh(score / squash), so that no score can swamp the others."""
    penalty: NonNegativeFloat | None = None
    """The weight of half the squared weights against the total log loss; else cross-validated."""
    steps: PositiveInt = 1500
    """Adam steps of 128 rows each."""
    seed: NonNegativeInt = 0

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        raise se.InputError("the stacked decoder must be fitted before it decodes")

    def fit(self, scored: se.Examples, code: NDArray[Any]) -> se.Decoder:
        penalty = self._choose_penalty(scored, code) if self.penalty is None else self.penalty
        return self._train(scored, code, penalty, self.steps)

    def _choose_penalty(self, scored: se.Examples, code: NDArray[Any]) -> float:
        """Go downhill in held-out log loss. Few, varied speakers need far more than many rows."""
        splits = [split for split in se.inner_splits(scored, SEARCH_FOLDS) if split[0].size]
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights

        @cache
        def loss(index: int) -> float:
            total = 0.0
            for train, test in splits[: 1 if len(scored) > ONE_FOLD_ROWS else None]:
                trial = self._train(scored.take(train), code, PENALTIES[index], self.steps // 3)
                logs = se.NUMPY.log_softmax(trial.decode(se.NUMPY, scored.x[test], code))
                total -= weights[test] @ logs[np.arange(len(test)), scored.y[test]]
            return total

        best = PENALTIES.index(3.0)
        for step in (-1, 1):
            while 0 <= best + step < len(PENALTIES) and loss(best + step) < loss(best):
                best += step
        return PENALTIES[best]

    def _train(
        self, scored: se.Examples, code: NDArray[Any], penalty: float, steps: int
    ) -> "FittedStacked":
        random = np.random.default_rng(self.seed)
        classes, columns = code.shape
        x = np.tanh(scored.x / self.squash).astype(np.float32)
        centre = x.mean(axis=0)
        x -= centre
        weights = np.ones(len(x)) if scored.weights is None else scored.weights
        weights = (weights / weights.mean()).astype(np.float32)

        shapes = [(columns, self.hidden), (self.hidden, classes), (self.hidden,), (classes,)]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        values, gradient, mean, square = (np.zeros(ends[-1], np.float32) for _ in range(4))
        layers, slopes = (
            [part.reshape(s) for part, s in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (values, gradient)
        )
        inner, outer, inner_bias, outer_bias = layers
        for matrix in (inner, outer):
            matrix[:] = random.normal(size=matrix.shape) / np.sqrt(len(matrix))

        for step in range(steps):
            rows = random.integers(len(x), size=BATCH_ROWS)
            batch = x[rows]
            active = np.maximum(batch @ inner + inner_bias, 0)
            miss = np.exp(se.NUMPY.log_softmax(active @ outer + outer_bias))
            miss[np.arange(BATCH_ROWS), scored.y[rows]] -= 1
            miss *= weights[rows, None] / BATCH_ROWS
            back = (miss @ outer.T) * (active > 0)
            parts = batch.T @ back, active.T @ miss, back.sum(axis=0), miss.sum(axis=0)
            for slope, part in zip(slopes, parts, strict=True):
                slope[:] = part
            gradient[: ends[1]] += penalty / len(x) * values[: ends[1]]
            # Without this, dead units decay into subnormal numbers, which are slow to multiply.
            gradient += 1e-15
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            values -= LEARNING_RATE * (1 - step / steps) * mean / (np.sqrt(square) + 1e-8)
        inner_bias -= centre @ inner
        learned: dict[str, Any] = {"penalty": penalty, "layers": layers}
        return FittedStacked(**self.get_params() | learned)


class FittedStacked(Stacked):
    layers: list[NDArray[Any]]

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        inner, outer, inner_bias, outer_bias = (xp.constant(part, scores) for part in self.layers)
        x = xp.tanh(scores / self.squash)
        active = xp.maximum(xp.matmul(x, inner) + inner_bias, 0.0)
        return xp.matmul(active, outer) + outer_bias
