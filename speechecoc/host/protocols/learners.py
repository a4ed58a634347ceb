"""What a learner must do, and how any scikit-learn classifier does it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import CodeMatrix
from ...base.errors import InputError
from ...base.threads import map_threads
from ..plugin import Plugin
from .scikit_learn import give_groups, weight_keyword

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from ...xp import Array, Namespace
    from ..examples import Examples

# Forests give probabilities of exactly 0 and 1, whose log odds would be infinite. Adding this to
# both sides, unlike clipping, keeps the order of confident answers.
PROBABILITY_FLOOR = 1e-3


class Scorer(Protocol):
    def scores(self, xp: Namespace, x: Array) -> Array:
        """A block ``[n, d]``, float32 or float64, to ``[n, columns]``, positive for the +1 side."""


class Learner(Plugin, ABC):
    """Trains the binary classifiers of all columns at once."""

    kind: ClassVar[str] = "learner"
    large_scale: ClassVar[bool] = False
    """Whether it reads ``examples.x`` only by ``x[rows]``, so that it need never exist whole."""
    handles_missing: ClassVar[bool] = False
    """Whether ``examples.x`` may hold NaN."""

    @abstractmethod
    def fit(self, examples: Examples, code: CodeMatrix, jobs: int) -> Scorer:
        """Every row of ``code`` has examples, and every column has both signs."""

    def check(self, code: CodeMatrix) -> None:
        """Raise ``InputError`` if this learner cannot train with ``code``."""

    def signs_are_decisions(self, code: CodeMatrix) -> bool:
        """False if a score says something only beside the others, so that its sign may be wrong."""
        return True

    def memory_bytes(self, rows: int, features: int, code: CodeMatrix) -> int:
        """About how much ``fit`` needs beside the examples themselves."""
        return 0

    @classmethod
    def coerce(cls, value: Any) -> Self:
        """Also take a scikit-learn estimator."""
        if hasattr(value, "fit") and not isinstance(value, Plugin):
            value = EstimatorLearner(estimator=value)
        return super().coerce(value)


class EstimatorLearner(Learner):
    """Fits a clone of ``estimator`` to each column, with 1 for the +1 side and 0 for the other.

    The score is its ``decision_function``. Lacking one, it is half the log odds of
    ``predict_proba``, the scale on which boosting and the loss decoders put a margin.
    """

    handles_missing: ClassVar[bool] = True
    estimator: Any

    def check(self, code: CodeMatrix) -> None:
        self._method()

    def behind_names(self, names: Sequence[str]) -> Self:
        """A learner whose estimator gets data frames with these columns."""
        import pandas as pd
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import FunctionTransformer

        naming = FunctionTransformer(pd.DataFrame, kw_args={"columns": list(names)})
        return replace(self, estimator=Pipeline([("names", naming), ("learner", self.estimator)]))

    def fit(self, examples: Examples, code: CodeMatrix, jobs: int) -> EstimatorScorer:
        from sklearn import config_context, get_config
        from sklearn.base import clone

        weights = examples.weights
        weighted = weights is not None and (weights != 1).any()
        keyword = weight_keyword(self.estimator) if weighted else None
        # Each thread has its own configuration of scikit-learn.
        configuration = get_config()

        def fit_column(column: NDArray[np.int8]) -> BaseEstimator:
            sides = column[examples.y]
            rows = np.flatnonzero(sides)
            own, y = examples.take(rows), (sides[rows] > 0).astype(np.int64)
            extra = {} if keyword is None else {keyword: own.weights}
            try:
                with config_context(**configuration):
                    estimator = clone(self.estimator)
                    groups = give_groups(estimator, own.x, y, own.groups)
                    return estimator.fit(own.x, y, **extra, **groups)
            except ValueError as error:
                cause = str(error).strip().partition("\n")[0]
                raise InputError(f"{type(self.estimator).__name__}: {cause}") from error

        return EstimatorScorer(map_threads(fit_column, list(code.T), jobs), self._method())

    def _method(self) -> str:
        for method in ("decision_function", "predict_proba"):
            if hasattr(self.estimator, method):
                return method
        raise InputError(f"{self.estimator!r} has neither decision_function nor predict_proba")


@dataclass(frozen=True)
class EstimatorScorer:
    estimators: list[Any]
    method: str

    def scores(self, xp: Namespace, x: Array) -> Array:
        outputs = [xp.estimator_output(each, self.method, x)[:, -1:] for each in self.estimators]
        joined = xp.concat(outputs, axis=1)
        if self.method == "decision_function":
            return joined
        return 0.5 * xp.log((joined + PROBABILITY_FLOOR) / (1.0 - joined + PROBABILITY_FLOOR))
