"""A fitted ECOC classifier, as functions over ``xp``."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from numpy.typing import NDArray

from ..host.protocols import Decoder, Learner, Scorer
from ..xp import NUMPY, Array, Namespace
from .calibration import Calibration
from .examples import Examples
from .training import HELD_OUT_ROWS, fit_scorer, held_out_scores, score_rows


@dataclass(frozen=True)
class Model:
    code: NDArray[Any]
    scorer: Scorer
    decoder: Decoder
    calibration: Calibration | None
    """``None`` if there are no probabilities."""

    def class_scores(self, xp: Namespace, x: Array) -> Array:
        """One block ``[n, d]`` to ``[n, classes]``."""
        return self.decoder.decode(xp, self.scorer.scores(xp, x), self.code)

    def decide(self, xp: Namespace, x: Array) -> tuple[Array, Array]:
        """One block ``[n, d]`` to labels ``[n]`` and log probabilities ``[n, classes]``.

        Without a calibration the second holds the decoder's own class scores.
        """
        scores = self.class_scores(xp, x)
        label = xp.argmax(scores, axis=1)
        if self.calibration is None:
            return label, scores
        return label, self.calibration.log_probabilities(xp, scores)


@dataclass
class Columns:
    """The trained binary classifiers, which serve any decoder without being fitted again."""

    learner: Learner
    examples: Examples
    code: NDArray[Any]
    scorer: Scorer
    jobs: int
    _held_out: dict[int, Examples] = field(default_factory=dict)

    @classmethod
    def fit(cls, learner: Learner, examples: Examples, code: NDArray[Any], jobs: int) -> Self:
        learner.check(code)
        return cls(learner, examples, code, fit_scorer(learner, examples, code, jobs), jobs)

    def training_scores(self) -> Examples:
        """The training rows, or a sample of many, with their binary scores as ``x``."""
        sample = self.examples.sample(HELD_OUT_ROWS)
        return replace(sample, x=score_rows(self.scorer, sample.x, self.jobs), levels=None)

    def held_out_scores(self, folds: int) -> Examples:
        if folds not in self._held_out:
            self._held_out[folds] = held_out_scores(
                self.learner, self.examples, self.code, folds, self.jobs
            )
        return self._held_out[folds]

    def model(self, decoder: Decoder, calibrate: bool) -> Model:
        decoder.check(self.code)
        folds = decoder.folds
        calibration = Calibration() if decoder.probabilistic else None
        if decoder.trained_on == "training":
            decoder = decoder.fit(self.training_scores(), self.code)
        elif decoder.trained_on == "held_out":
            decoder = decoder.fit(self.held_out_scores(folds), self.code)
        if calibrate:
            held = self.held_out_scores(folds)
            scores = NUMPY.map_blocks(lambda block: decoder.decode(NUMPY, block, self.code), held.x)
            calibration = Calibration.fit(scores, held.y, held.weights)
        return Model(self.code, self.scorer, decoder, calibration)
