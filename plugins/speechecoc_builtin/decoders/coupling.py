"""Class probabilities from the probability that each column gives to its two sides."""

from typing import Annotated, Any, ClassVar, Literal

from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se

from .sigmoids import fit_sigmoids

# No column is trusted beyond these log odds, which also keeps every ratio inside float32.
MOST_LOG_ODDS = 16.0


class Coupling(se.Decoder):
    """The class probabilities that agree best with the odds of every column, for any code."""

    probabilistic: ClassVar[bool] = True
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "held_out"
    steps: Annotated[int, Field(ge=0, le=1000)] = 2
    """Balancing steps after the closed-form start."""

    def fit(self, scored: se.Examples, code: NDArray[Any]) -> se.Decoder:
        slopes, offsets = fit_sigmoids(scored, code)
        return FittedCoupling(steps=self.steps, slopes=slopes, offsets=offsets)

    def log_odds(self, xp: se.Namespace, scores: se.Array) -> se.Array:
        """Until it is fitted, a score is taken as half the log odds."""
        return 2.0 * scores

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        odds = xp.exp(xp.clip(self.log_odds(xp, scores), -MOST_LOG_ODDS, MOST_LOG_ODDS))
        against = xp.matmul(1.0 / odds, code.T > 0) + xp.matmul(odds, code.T < 0)
        return -xp.log(1.0 + against)


class FittedCoupling(Coupling):
    slopes: NDArray[Any]
    offsets: NDArray[Any]

    def log_odds(self, xp: se.Namespace, scores: se.Array) -> se.Array:
        return scores * xp.constant(self.slopes, scores) + xp.constant(self.offsets, scores)
