"""A network on out-of-fold binary scores (Klautau, Jevtic and Orlitsky, section 4)."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import speechecoc as se

from ..learners.minibatch.descent import Descent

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

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        raise se.InputError("the stacked decoder must be fitted before it decodes")

    def fit(self, scored: se.Examples, code: se.CodeMatrix) -> se.Decoder:
        penalty = self._choose_penalty(scored, code) if self.penalty is None else self.penalty
        return self._train(scored, code, penalty, self.steps)

    def _choose_penalty(self, scored: se.Examples, code: se.CodeMatrix) -> float:
        """Go downhill in held-out log loss. Few, varied speakers need far more than many rows."""
        splits = [split for split in se.toolkit.inner_splits(scored, SEARCH_FOLDS) if split[0].size]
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
        self, scored: se.Examples, code: se.CodeMatrix, penalty: float, steps: int
    ) -> "FittedStacked":
        classes, columns = code.shape
        x = np.tanh(scored.x / self.squash).astype(np.float32)
        centre = x.mean(axis=0)
        weights = None if scored.weights is None else scored.weights / scored.weights.mean()
        descent = Descent(
            widths=(columns, self.hidden, classes),
            epochs=0,
            steps=max(steps, 1),
            batch_rows=BATCH_ROWS,
            learning_rate=LEARNING_RATE,
            seed=self.seed,
            penalty=lambda matrix: penalty * matrix,
            softmax=True,
        )
        (inner, inner_bias), (outer, outer_bias) = descent.train(
            se.Examples(x - centre, scored.y, weights),
            np.asarray,
            np.eye(classes, dtype=np.int8),
            1,
        )
        layers = [inner.T, outer.T, inner_bias - inner @ centre, outer_bias]
        learned: dict[str, Any] = {"penalty": penalty, "layers": layers}
        return FittedStacked(**self.get_params() | learned)


class FittedStacked(Stacked):
    layers: list[se.Floats]

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        inner, outer, inner_bias, outer_bias = (xp.constant(part, scores) for part in self.layers)
        x = xp.tanh(scores / self.squash)
        active = xp.maximum(xp.matmul(x, inner) + inner_bias, 0.0)
        return xp.matmul(active, outer) + outer_bias
