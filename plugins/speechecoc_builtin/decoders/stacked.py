"""A network on out-of-fold binary scores (Klautau, Jevtic and Orlitsky, section 4)."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import speechecoc as se

from .margin import Hinge

BATCH_ROWS = 128
LEARNING_RATE = 0.01


class Stacked(se.Decoder):
    """A small network that learns the class from 10-fold out-of-fold scores."""

    probabilistic: ClassVar[bool] = True
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "held_out"
    folds: ClassVar[int] = 10

    hidden: Annotated[int, Field(ge=1, le=4096)] = 64
    """Rectified units in its one hidden layer."""
    squash: PositiveFloat = 2.0
    """Its inputs are tanh(score / squash), so that no score can swamp the others."""
    penalty: NonNegativeFloat = 8.0
    """Half the sum of squared weights counts this much against the total log loss."""
    steps: PositiveInt = 1500
    """Adam steps of 128 rows each."""
    seed: NonNegativeInt = 0

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        raise se.InputError("the stacked decoder must be fitted before it decodes")

    def fit(self, scored: se.Examples, code: NDArray[Any]) -> se.Decoder:
        random = np.random.default_rng(self.seed)
        classes, columns = code.shape
        x = np.tanh(scored.x / self.squash).astype(np.float32)
        direct = _direct(se.NUMPY, x, code)
        centre = x.mean(axis=0)
        x -= centre
        weights = np.ones(len(x)) if scored.weights is None else scored.weights
        weights = (weights / weights.mean()).astype(np.float32)

        shapes = [(columns, self.hidden), (self.hidden, classes), (self.hidden,), (classes,), (1,)]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        values, gradient, mean, square = np.zeros((4, ends[-1]), np.float32)
        layers, slopes = (
            [part.reshape(s) for part, s in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (values, gradient)
        )
        inner, outer, inner_bias, outer_bias, gain = layers
        gain[:] = 1
        for matrix in (inner, outer):
            matrix[:] = random.normal(size=matrix.shape) / np.sqrt(len(matrix))

        for step in range(self.steps):
            rows = random.integers(len(x), size=BATCH_ROWS)
            batch = x[rows]
            active = np.maximum(batch @ inner + inner_bias, 0)
            miss = np.exp(se.NUMPY.log_softmax(active @ outer + outer_bias + gain * direct[rows]))
            miss[np.arange(BATCH_ROWS), scored.y[rows]] -= 1
            miss *= weights[rows, None] / BATCH_ROWS
            back = (miss @ outer.T) * (active > 0)
            parts = batch.T @ back, active.T @ miss, back.sum(axis=0), miss.sum(axis=0)
            for slope, part in zip(slopes, (*parts, np.vdot(miss, direct[rows])), strict=True):
                slope[:] = part
            gradient[: ends[1]] += self.penalty / len(x) * values[: ends[1]]
            # Without this, dead units decay into subnormal numbers, which are slow to multiply.
            gradient += 1e-15
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            values -= LEARNING_RATE * (1 - step / self.steps) * mean / (np.sqrt(square) + 1e-8)
        inner_bias -= centre @ inner
        return FittedStacked(**self.get_params() | {"layers": [part.copy() for part in layers]})


class FittedStacked(Stacked):
    layers: list[NDArray[Any]]

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        inner, outer, inner_bias, outer_bias, gain = (
            xp.constant(part, scores) for part in self.layers
        )
        x = xp.tanh(scores / self.squash)
        active = xp.maximum(xp.matmul(x, inner) + inner_bias, 0.0)
        return xp.matmul(active, outer) + outer_bias + gain * _direct(xp, x, code)


def _direct(xp: se.Namespace, squashed: se.Array, code: NDArray[Any]) -> se.Array:
    """Hinge decoding, which the network only corrects: rare classes need not be learned anew."""
    return Hinge(margin=0.5).decode(xp, squashed, code)
