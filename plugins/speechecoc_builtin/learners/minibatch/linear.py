"""A hyperplane for each column."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

import speechecoc as se

from ...transforms.scaling import Standardize
from .descent import Descent
from .network import Layers, scaling_bytes
from .whitening import SAMPLE_ROWS, Whitening


class Linear(se.Learner):
    """Logistic regression for each column, on features that it standardises itself."""

    large_scale: ClassVar[bool] = True

    C: PositiveFloat = 1.0
    """The weight of the data against the L2 penalty, as in scikit-learn."""
    epochs: PositiveFloat = 10
    """Passes over the data. Small sets get more, to make 500 steps."""
    learning_rate: PositiveFloat = 0.1
    """The largest step size of Adam."""
    seed: NonNegativeInt = 0

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> Layers:
        scaling = Standardize().fit(examples)

        def scaled(x: se.Floats) -> se.Floats:
            return scaling.apply(se.NUMPY, x).astype(np.float32)

        whitening = Whitening.fit(scaled(examples.sample(SAMPLE_ROWS).x), weakest=0.1)
        # Log odds are twice the scores, so their squared weights are four times as large.
        strength = 4 / self.C
        descent = replace(
            self._descent(examples.x.shape[1], code),
            penalty=lambda matrix: strength * whitening.multiply(whitening.multiply(matrix)),
        )
        (layer,) = descent.train(examples, lambda x: whitening.apply(scaled(x)), code, jobs)
        return Layers(scaling, [whitening.absorb(layer)])

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        return self._descent(features, code).memory_bytes(rows) + scaling_bytes(rows, features)

    def _descent(self, features: int, code: se.CodeMatrix) -> Descent:
        return Descent((features, code.shape[1]), self.epochs, self.learning_rate, self.seed)
