"""One network for the whole code."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

import speechecoc as se

from ...transforms.scaling import SAMPLE_ROWS, Scaling, Standardize
from .descent import Descent, Layer, affine


@dataclass(frozen=True)
class Layers:
    scaling: Scaling
    layers: list[Layer]

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        x = xp.astype(self.scaling.apply(xp, x), xp.float32)
        for layer in self.layers[:-1]:
            x = xp.maximum(affine(xp, x, layer), 0.0)
        return affine(xp, x, self.layers[-1])


def scaling_bytes(rows: int, features: int) -> int:
    """What standardising takes: a sample of the rows, and its deviations in float64."""
    return 16 * min(rows, SAMPLE_ROWS) * features


class Network(se.Learner):
    """A network with one shared trunk and a logistic output for each column."""

    large_scale: ClassVar[bool] = True
    trial_options: ClassVar[dict[str, Any]] = {"hidden": (16, 16)}

    hidden: tuple[PositiveInt, ...] = (512, 512)
    """The width of each layer of the trunk."""
    epochs: PositiveFloat = 15
    """Passes over the data. Small sets get more, to make 500 steps."""
    batch_rows: PositiveInt = 512
    """Rows in a step, or all if there are fewer. A thread takes 256."""
    learning_rate: PositiveFloat = 0.003
    """The largest step size of AdamW."""
    weight_decay: NonNegativeFloat = 0.1
    """Each step shrinks the weights by this times the step size."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """The share of hidden units that each training row does without."""
    mixup: NonNegativeFloat = 0.0
    """Train on blends of two rows, in shares drawn from Beta(mixup, mixup); 0 is off."""
    seed: NonNegativeInt = 0

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> Layers:
        scaling = Standardize().fit(examples)
        layers = self._descent(examples.x.shape[1], code).train(
            examples, lambda x: scaling.apply(se.NUMPY, x).astype(np.float32), code, jobs
        )
        return Layers(scaling, layers)

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        return self._descent(features, code).memory_bytes(rows) + scaling_bytes(rows, features)

    def _descent(self, features: int, code: se.CodeMatrix) -> Descent:
        return Descent(
            widths=(features, *self.hidden, code.shape[1]),
            epochs=self.epochs,
            batch_rows=self.batch_rows,
            learning_rate=self.learning_rate,
            seed=self.seed,
            weight_decay=self.weight_decay,
            dropout=self.dropout,
            mixup=self.mixup,
        )
