"""The scikit-learn face of an ECOC classifier."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from ..host.protocols import Code, Decoder, Learner
from ..xp import Array, Namespace, NumpyNamespace
from .examples import Examples
from .matrix import build_code
from .model import Columns


def _has_probabilities(classifier: "ECOCClassifier") -> bool:
    if classifier.calibrate or Decoder.coerce(classifier.decoder).probabilistic:
        return True
    raise AttributeError("probabilities need calibrate=True or a probabilistic decoder")


class ECOCClassifier(ClassifierMixin, BaseEstimator):
    """A multiclass classifier made of binary ones.

    Parameters
    ----------
    learner : a learner's name, a ``Learner``, or a scikit-learn binary classifier
    code : a code's name, a ``Code``, or a ``[classes, columns]`` matrix of -1, 0 and +1
    decoder : a decoder's name, or a ``Decoder``
    calibrate : whether to fit probabilities on out-of-fold scores, which takes five more fits
    n_jobs : threads for fitting and predicting; -1 is all cores

    Attributes
    ----------
    classes_ : ``[classes]`` labels, sorted
    code_ : ``[classes, columns]`` code matrix
    """

    def __init__(
        self,
        learner: Any = "svm",
        code: Any = "all_pairs",
        decoder: Any = "hinge",
        *,
        calibrate: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.code = code
        self.decoder = decoder
        self.calibrate = calibrate
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit to ``X`` ``[n, d]`` and ``y`` ``[n]``. Out-of-fold scores keep ``groups`` whole."""
        learner, decoder = Learner.coerce(self.learner), Decoder.coerce(self.decoder)
        self._finite = "allow-nan" if learner.handles_missing else True
        x, labels = validate_data(
            self, X, y, dtype=[np.float64, np.float32], ensure_all_finite=self._finite
        )
        check_classification_targets(labels)
        weights = None
        if groups is not None:
            groups = np.unique(np.asarray(groups), return_inverse=True)[1]
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, x, ensure_non_negative=True)
            kept = weights > 0
            x, labels, weights = x[kept], labels[kept], weights[kept]
            groups = None if groups is None else np.asarray(groups)[kept]
        self.classes_, indices = np.unique(labels, return_inverse=True)
        examples = Examples(x, indices, weights, None if groups is None else np.asarray(groups))
        self.code_ = build_code(Code.coerce(self.code), list(map(str, self.classes_)), examples)
        decoder.check(self.code_)
        columns = Columns.fit(learner, examples, self.code_, effective_n_jobs(self.n_jobs))
        self.model_ = columns.model(decoder, self.calibrate)
        return self

    def binary_scores(self, X: ArrayLike) -> NDArray[Any]:
        """``[n, columns]`` scores, positive for the +1 side of each column."""
        return self._map(lambda xp, x: self.model_.scorer.scores(xp, x), X)

    def decision_function(self, X: ArrayLike) -> NDArray[Any]:
        """``[n, classes]``, highest for the winner; of two classes ``[n]``, > 0 for the second."""
        scores = self._map(lambda xp, x: self.model_.class_scores(xp, x), X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        indices = self._map(lambda xp, x: self.model_.decide(xp, x)[0], X)
        return self.classes_[indices]

    @available_if(_has_probabilities)
    def predict_proba(self, X: ArrayLike) -> NDArray[Any]:
        """``[n, classes]`` probabilities."""
        return self._map(lambda xp, x: xp.exp(self.model_.decide(xp, x)[1]), X)

    def _map(self, function: Callable[[Namespace, Array], Array], X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        x = validate_data(
            self, X, dtype=[np.float64, np.float32], ensure_all_finite=self._finite, reset=False
        )
        xp = NumpyNamespace(effective_n_jobs(self.n_jobs))
        return xp.map_blocks(lambda block: function(xp, block), x)
