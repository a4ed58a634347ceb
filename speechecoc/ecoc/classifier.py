"""The scikit-learn face of an ECOC classifier."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ..base.arrays import CodeMatrix, Floats, Ints
from ..base.errors import InputError, did_you_mean
from ..host.examples import Examples
from ..host.plugin import checked_copy, with_named_plugins
from ..host.protocols import Code, Decoder, EstimatorLearner, Learner
from ..host.protocols.scikit_learn import takes_nan
from ..xp import Array, Namespace, NumpyNamespace
from .bounds import Bounds, error_bounds
from .convertible import Convertible
from .matrix import build_code
from .model import Columns, check_decoding
from .training import check_memory

PLUGIN_PARAMETERS: dict[str, Any] = {"learner": Learner, "code": Code, "decoder": Decoder}
DECODING_PARAMETERS = ("calibrate", "priors", "costs")


def _has_probabilities(classifier: "ECOCClassifier") -> bool:
    if hasattr(classifier, "model_"):
        offered = classifier.model_.calibration is not None
    else:
        offered = classifier.calibrate or Decoder.coerce(classifier.decoder).probabilistic
    if not offered:
        raise AttributeError("probabilities need calibrate=True or a probabilistic decoder")
    return True


class ECOCClassifier(ClassifierMixin, BaseEstimator, metaclass=Convertible):
    """A multiclass classifier made of binary ones.

    Parameters
    ----------
    learner : a learner's name, a ``Learner``, or a scikit-learn binary classifier
    code : a code's name, a ``Code``, or a ``[classes, columns]`` matrix of -1, 0 and +1
    decoder : a decoder's name, or a ``Decoder``
    calibrate : whether to fit probabilities on out-of-fold scores, which takes five more fits
    priors : ``[classes]`` shares expected in use, or ``"uniform"``; by default those in training
    costs : ``[true class, predicted class]``; ``predict`` then minimises the expected cost
    n_jobs : threads for fitting and predicting; -1 is all cores

    Attributes
    ----------
    classes_ : ``[classes]`` labels, sorted
    code_ : ``[classes, columns]`` code matrix
    columns_ : the binary classifiers with their training rows, for ``with_decoder`` and ``bounds``
    model_ : all that prediction needs, as functions over ``xp``
    """

    def __init__(
        self,
        learner: Any = "svm",
        code: Any = "all_pairs",
        decoder: Any = "hinge",
        *,
        calibrate: bool = False,
        priors: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.code = code
        self.decoder = decoder
        self.calibrate = calibrate
        self.priors = priors
        self.costs = costs
        self.n_jobs = n_jobs

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; ``learner__C`` also reaches a plugin that was given by name."""
        return super().set_params(**with_named_plugins(self, PLUGIN_PARAMETERS, params))

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        levels: Sequence[int] | None = None,
        texts: ArrayLike | None = None,
    ) -> Self:
        """Fit to ``X`` ``[n, d]`` and ``y`` ``[n]``. Out-of-fold scores keep ``groups`` whole.

        ``levels`` is for learners that treat nominal features apart: for each feature, 0 for a
        number, or else how many values it has, which ``X`` gives as indices.

        ``texts`` names each row's sentence. Out-of-fold scores are then of new groups saying new
        sentences.
        """
        learner = checked_copy(Learner, self.learner, "learner")
        code = checked_copy(Code, self.code, "code")
        decoder = checked_copy(Decoder, self.decoder, "decoder")
        x, labels = validate_data(self, X, y, **_accepted(learner))
        check_classification_targets(labels)
        check_consistent_length(x, groups, texts)
        examples = Examples(
            x, labels, groups=_numbered("groups", groups), texts=_numbered("texts", texts)
        )
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, x, ensure_non_negative=True)
            if not weights.any():
                raise InputError("every sample weight is zero")
            examples = replace(examples, weights=weights).take(np.flatnonzero(weights))
        classes, indices = np.unique(examples.y, return_inverse=True)
        if levels is not None and len(levels) != x.shape[1]:
            raise InputError(f"levels has {len(levels)} entries, but X has {x.shape[1]} features")
        examples = replace(examples, y=indices, levels=None if levels is None else tuple(levels))
        matrix = build_code(code, list(map(str, classes)), examples)
        check_decoding(learner, decoder, matrix, examples, self.calibrate, self.priors, self.costs)
        check_memory(learner, examples, matrix)
        self.columns_ = self._fit_columns(learner, examples, matrix)
        self.classes_, self.code_ = classes, matrix
        return self._fit_decoder()

    def with_decoder(self, decoder: Any, **decoding: Any) -> Self:
        """A fitted copy with another decoder, which shares this one's binary classifiers.

        ``decoding`` may set ``calibrate``, ``priors`` and ``costs``. Out-of-fold scores are
        computed the first time that they are needed, and shared from then on.
        """
        check_is_fitted(self)
        for name in decoding.keys() - DECODING_PARAMETERS:
            hint = did_you_mean(name, DECODING_PARAMETERS)
            raise InputError(f"with_decoder cannot change '{name}'. {hint}")
        return copy.copy(self).set_params(decoder=decoder, **decoding)._fit_decoder()

    def bounds(self) -> Bounds:
        """The training error, of a sample if there are many rows, and the upper bounds on it."""
        check_is_fitted(self)
        return error_bounds(self.code_, self.model_.decoder, self.columns_.training_scores())

    def binary_scores(self, X: ArrayLike) -> Floats:
        """``[n, columns]`` scores, positive for the +1 side of each column."""
        return self._map(lambda xp, x: self.model_.scorer.scores(xp, x), X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """``[n, classes]``, highest for the winner; of two classes ``[n]``, > 0 for the second."""
        scores = self._map(lambda xp, x: self.model_.merits(xp, x)[0], X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """``[n]`` labels, of the type of ``y``."""
        indices = self._map(lambda xp, x: self.model_.decide(xp, x)[0], X)
        return self.classes_[indices]

    @available_if(_has_probabilities)
    def predict_proba(self, X: ArrayLike) -> Floats:
        """``[n, classes]`` probabilities."""
        return np.exp(self.predict_log_proba(X))

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """``[n, classes]`` natural logarithms of the probabilities."""
        return self._map(lambda xp, x: self.model_.decide(xp, x)[1], X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        try:
            learner = Learner.coerce(self.learner)
        except InputError:
            return tags  # Searches read the tags of a classifier that they have yet to set up.
        if isinstance(learner, EstimatorLearner):
            tags.input_tags.allow_nan = takes_nan(learner.estimator)
        else:
            tags.input_tags.allow_nan = learner.handles_missing
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _fit_columns(self, learner: Learner, examples: Examples, code: CodeMatrix) -> Columns:
        jobs = effective_n_jobs(self.n_jobs)
        try:
            return Columns.fit(learner, examples, code, jobs)
        except (AttributeError, LookupError, TypeError, ValueError):
            if not (isinstance(learner, EstimatorLearner) and hasattr(self, "feature_names_in_")):
                raise
        # Only trying tells whether an estimator picks columns by name. Arrays go first, since they
        # are faster and a step that picks by position fails on a data frame.
        return Columns.fit(learner.behind_names(self.feature_names_in_), examples, code, jobs)

    def _fit_decoder(self) -> Self:
        decoder = checked_copy(Decoder, self.decoder, "decoder")
        self.model_ = self.columns_.model(
            decoder, self.calibrate, priors=self.priors, costs=self.costs
        )
        return self

    def _map(self, function: Callable[[Namespace, Array], Array], X: ArrayLike) -> Array:
        check_is_fitted(self)
        x = validate_data(self, X, reset=False, **_accepted(self.columns_.learner))
        xp = NumpyNamespace(effective_n_jobs(self.n_jobs))
        return xp.map_blocks(lambda block: function(xp, block), x)


def _accepted(learner: Learner) -> dict[str, Any]:
    finite = "allow-nan" if learner.handles_missing else True
    return {"dtype": [np.float64, np.float32], "ensure_all_finite": finite}


def _numbered(name: str, groups: ArrayLike | None) -> Ints | None:
    if groups is None:
        return None
    import pandas as pd

    numbers, _ = pd.factorize(column_or_1d(np.asarray(groups, object)), sort=True)
    if (missing := np.flatnonzero(numbers < 0)).size:
        raise InputError(f"{name} has no value for row {missing[0]}")
    return np.asarray(numbers)
