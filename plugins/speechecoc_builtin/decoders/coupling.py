"""Class probabilities from the probability that each column gives to its two sides."""

from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

import speechecoc as se

from .sigmoids import fit_sigmoids

# No column is trusted beyond these log odds, which also keeps every ratio inside float32.
MOST_LOG_ODDS = 16.0
LEAST_PROBABILITY = 1e-12
STEPS = 12
POOLING_ROWS = 10_000


class Coupling(se.Decoder):
    """The class probabilities that agree best with the odds of every column, for any code."""

    probabilistic: ClassVar[bool] = True
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "held_out"

    steps: Annotated[int, Field(ge=0, le=1000)] | None = None
    """Refinements of the closed-form estimate: by default 12, or none for all pairs."""

    def fit(self, scored: se.Examples, code: se.CodeMatrix) -> se.Decoder:
        slopes, offsets = fit_sigmoids(scored, code)
        fitted = FittedCoupling(steps=self._steps(code), slopes=slopes, offsets=offsets)
        sample = scored.sample(POOLING_ROWS)
        coupled, product = se.NUMPY.map_blocks(partial(fitted.terms, se.NUMPY, code=code), sample.x)
        return replace(
            fitted, pooling=se.toolkit.fit_softmax(coupled, product, sample.y, sample.weights)
        )

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        # Until it is fitted, a score is taken as half the log odds.
        return _couple(xp, 2.0 * scores, code, self._steps(code))[0]

    def _steps(self, code: se.CodeMatrix) -> int:
        if self.steps is not None:
            return self.steps
        return 0 if se.is_all_pairs(code) else STEPS


class FittedCoupling(Coupling):
    slopes: se.Floats
    offsets: se.Floats
    pooling: tuple[float, float] = (1.0, 0.0)
    """The weights of the two terms. Columns that err independently favour the second."""

    def terms(
        self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix
    ) -> tuple[se.Array, se.Array]:
        log_odds = scores * xp.constant(self.slopes, scores) + xp.constant(self.offsets, scores)
        return _couple(xp, log_odds, code, self._steps(code))

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        coupled, product = self.terms(xp, scores, code)
        return self.pooling[0] * coupled + self.pooling[1] * product


def _couple(
    xp: se.Namespace, log_odds: se.Array, code: se.CodeMatrix, steps: int
) -> tuple[se.Array, se.Array]:
    """Two estimates of the log probabilities: coupled, and as if the columns were independent."""
    log_odds = xp.clip(log_odds, -MOST_LOG_ODDS, MOST_LOG_ODDS)
    plus, minus = (xp.constant(side, like=log_odds) for side in (code.T > 0, code.T < 0))
    used = plus + minus
    against = xp.exp(-log_odds)
    product = -xp.matmul(xp.log(1.0 + against), used) - xp.matmul(log_odds, minus)
    # One over one plus the odds against the class: exact for all pairs whose odds are consistent.
    p = 1.0 / (1.0 + xp.matmul(against, plus) + xp.matmul(1.0 / against, minus))
    if steps:
        # Minorise-maximise steps for the Bradley-Terry model in which each side is a team of
        # classes. They lower the divergence between each column's probability and the model's.
        chance_plus = 1.0 / (1.0 + against)
        chance_minus = against * chance_plus
        team_plus, team_minus = xp.matrix_transpose(plus), xp.matrix_transpose(minus)
        for _ in range(steps):
            p = p / xp.sum(p, axis=1, keepdims=True) + LEAST_PROBABILITY
            a, b = xp.matmul(p, team_plus), xp.matmul(p, team_minus)
            won = xp.matmul(chance_plus / a, plus) + xp.matmul(chance_minus / b, minus)
            p = p * won / xp.matmul(1.0 / (a + b), used)
    return xp.log(p), product
