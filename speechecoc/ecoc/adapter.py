"""Any scikit-learn binary classifier as a learner."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..host.protocols import Learner
from ..threads import map_threads
from ..xp import Array, Namespace
from .examples import Examples

# Forests give probabilities of exactly 0 and 1, whose log odds would be infinite.
PROBABILITY_FLOOR = 1e-3


class EstimatorLearner(Learner):
    """Fits a clone of ``estimator`` to each column.

    The score is its ``decision_function``. Lacking one, it is half the log odds of
    ``predict_proba``, the scale on which boosting and the exponential loss put a margin.
    """

    handles_missing: ClassVar[bool] = True
    estimator: Any

    def fit(self, examples: Examples, code: NDArray[Any], jobs: int) -> "EstimatorScorer":
        from sklearn.base import clone
        from sklearn.pipeline import Pipeline

        methods = [m for m in ("decision_function", "predict_proba") if hasattr(self.estimator, m)]
        if not methods:
            raise InputError(f"{self.estimator!r} has neither decision_function nor predict_proba")
        final = f"{self.estimator.steps[-1][0]}__" if isinstance(self.estimator, Pipeline) else ""

        def fit_column(column: NDArray[Any]) -> Any:
            sides = column[examples.y]
            rows = np.flatnonzero(sides)
            weights = examples.weights
            extra = {} if weights is None else {f"{final}sample_weight": weights[rows]}
            return clone(self.estimator).fit(
                examples.x[rows], (sides[rows] > 0).astype(int), **extra
            )

        return EstimatorScorer(map_threads(fit_column, list(code.T), jobs), methods[0])


@dataclass(frozen=True)
class EstimatorScorer:
    estimators: list[Any]
    method: str

    def scores(self, xp: Namespace, x: Array) -> Array:
        outputs = [xp.estimator_output(each, self.method, x)[:, -1:] for each in self.estimators]
        joined = xp.concat(outputs, axis=1)
        if self.method == "decision_function":
            return joined
        positive = xp.clip(joined, PROBABILITY_FLOOR, 1 - PROBABILITY_FLOOR)
        return 0.5 * xp.log(positive / (1.0 - positive))
