"""A fitted ECOC classifier, as functions over ``xp``."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import CodeMatrix, Floats
from ..base.errors import InputError
from ..host.examples import Examples
from ..host.protocols import Decoder, Learner, Scorer
from ..xp import NUMPY, Array, Namespace
from .calibration import Calibration
from .decision import Decision
from .training import HELD_OUT_ROWS, fit_scorer, held_out_scores, inner_splits, score_rows

DECODER_FOLDS = 3


@dataclass(frozen=True)
class Model:
    code: CodeMatrix
    scorer: Scorer
    decoder: Decoder
    calibration: Calibration | None
    """``None`` if there are no probabilities."""
    decision: Decision | None = None
    """``None`` if there are neither priors nor costs."""

    def class_scores(self, xp: Namespace, x: Array) -> Array:
        """One block ``[n, d]`` to ``[n, classes]``."""
        return self.decoder.decode(xp, self.scorer.scores(xp, x), self.code)

    def decide(self, xp: Namespace, x: Array) -> tuple[Array, Array]:
        """One block ``[n, d]`` to labels ``[n]`` and log probabilities ``[n, classes]``.

        Without a calibration the second holds the decoder's own class scores.
        """
        merits, log_probabilities = self.merits(xp, x)
        return xp.argmax(merits, axis=1), log_probabilities

    def merits(self, xp: Namespace, x: Array) -> tuple[Array, Array]:
        """Like ``decide``, with the ``[n, classes]`` values whose highest gives the label."""
        scores = self.class_scores(xp, x)
        if self.calibration is None:
            return scores, scores
        log_probabilities = self.calibration.log_probabilities(xp, scores)
        if self.decision is None:
            return scores, log_probabilities
        return self.decision.apply(xp, log_probabilities)


def check_decoder(learner: Learner, decoder: Decoder, code: CodeMatrix) -> None:
    """Refuse a decoder that does not suit the code, or the learner's scores."""
    decoder.check(code)
    if decoder.reads_only_signs() and not learner.signs_are_decisions(code):
        raise InputError(
            f"the {type(decoder).__name__} decoder reads only the sign of each score, but with "
            f"these options the scores of {type(learner).__name__} mean something only beside "
            "each other. Use a decoder that compares them, such as euclidean or coupling"
        )


def check_decoding(
    learner: Learner,
    decoder: Decoder,
    code: CodeMatrix,
    examples: Examples,
    calibrate: bool,
    priors: ArrayLike | None = None,
    costs: ArrayLike | None = None,
) -> Decision | None:
    """Refuse, with no training, what ``Columns.model`` could not build."""
    check_decoder(learner, decoder, code)
    decision = Decision.build(examples, priors, costs)
    if decision is not None and not (calibrate or decoder.probabilistic):
        raise InputError(
            "priors and costs act on probabilities: "
            "turn calibrate on, or use the coupling or stacked decoder"
        )
    return decision


@dataclass
class Columns:
    """The trained binary classifiers, which serve any decoder without being fitted again."""

    learner: Learner
    examples: Examples
    code: CodeMatrix
    scorer: Scorer
    jobs: int
    _held_out: dict[int, Examples] = field(default_factory=dict)

    @classmethod
    def fit(cls, learner: Learner, examples: Examples, code: CodeMatrix, jobs: int) -> Self:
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

    def model(
        self,
        decoder: Decoder,
        calibrate: bool,
        *,
        priors: ArrayLike | None = None,
        costs: ArrayLike | None = None,
    ) -> Model:
        """``priors`` is ``[classes]`` or ``"uniform"``; ``costs`` is ``[true, predicted]``."""
        decision = check_decoding(
            self.learner, decoder, self.code, self.examples, calibrate, priors, costs
        )
        fitted = decoder
        if decoder.trained_on == "training":
            fitted = decoder.fit(self.training_scores(), self.code)
        elif decoder.trained_on == "held_out":
            fitted = decoder.fit(self._scores_of_every_class(decoder.folds), self.code)
        calibration = Calibration() if decoder.probabilistic else None
        if calibrate:
            calibration = self._calibrate(decoder, fitted)
        return Model(self.code, self.scorer, fitted, calibration, decision)

    def _scores_of_every_class(self, folds: int) -> Examples:
        """Held-out scores, and training scores of the classes that no held-out sentence has.

        A decoder that met no row of a class would learn never to choose it.
        """
        held, examples = self.held_out_scores(folds), self.examples
        absent = np.setdiff1d(examples.y, held.y)
        if examples.texts is None or not absent.size:
            return held
        # About as large a share of each class's rows as was held out of the others.
        every = len(examples) // len(held)
        rows = np.concatenate([np.flatnonzero(examples.y == k)[::every] for k in absent])
        added = examples.take(rows)
        return held.joined(replace(added, x=score_rows(self.scorer, added.x, self.jobs)))

    def _calibrate(self, decoder: Decoder, fitted: Decoder) -> Calibration:
        held = self.held_out_scores(decoder.folds)

        def decode(judge: Decoder, scores: Floats) -> Floats:
            return NUMPY.map_blocks(lambda block: judge.decode(NUMPY, block, self.code), scores)

        scores = decode(fitted, held.x)
        if decoder.trained_on == "held_out":
            # The decoder has seen these rows, and is surer of them than it will be of new ones.
            unseen = np.zeros(len(held), bool)
            for train, test in inner_splits(held, DECODER_FOLDS):
                if train.size:
                    scores[test] = decode(decoder.fit(held.take(train), self.code), held.x[test])
                    unseen[test] = True
            if held.texts is not None and unseen.any():
                scores, held = scores[unseen], held.take(np.flatnonzero(unseen))
        return Calibration.fit(scores, held.y, held.weights)
