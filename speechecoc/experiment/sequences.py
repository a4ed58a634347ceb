"""A frame model judged as a phone recognizer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..export.fronts import FrameFront, log_likelihood
from ..pipeline import Pipeline
from ..prediction.viterbi import best_paths, learn_transitions, runs
from ..xp import NUMPY
from .dataset import Dataset
from .evaluation import Evaluation
from .splits import Splits


def transitions(dataset: Dataset, train: NDArray[Any], pipeline: Pipeline) -> NDArray[Any]:
    """Log transition probabilities among the pipeline's classes, from the ``train`` rows."""
    assert dataset.utterances is not None
    rows = dataset.utterances.rows
    usable = np.isin(rows, train)
    follows = usable[:-1] & usable[1:]
    starts = dataset.utterances.edges
    follows[starts[(starts > 0) & (starts < len(rows))] - 1] = False
    y = np.searchsorted(pipeline.indices, dataset.examples.y[rows])
    return learn_transitions(y[:-1][follows], y[1:][follows], len(pipeline.classes))


def phone_error(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> float:
    """Edits per reference phone after Viterbi smoothing, over the labelled frames."""
    from rapidfuzz.distance import Levenshtein

    assert dataset.utterances is not None and isinstance(dataset.front, FrameFront)
    frames = np.flatnonzero(dataset.utterances.rows >= 0)[evaluation.rows]
    utterance = np.searchsorted(dataset.utterances.edges, frames, side="right")
    edits = phones = 0
    for fold, fit in enumerate(evaluation.folds):
        pipeline = fit.pipeline
        moves = transitions(dataset, splits.train(fold), pipeline)
        tested = np.flatnonzero(splits.fold[evaluation.rows] == fold)
        parts = np.split(tested, np.flatnonzero(np.diff(utterance[tested])) + 1)
        logs = (np.log(evaluation.probabilities[p][:, pipeline.indices] + 1e-30) for p in parts)
        scale = dataset.front.acoustic_scale
        scores = [scale * log_likelihood(NUMPY, each, pipeline.priors) for each in logs]
        for part, path in zip(parts, best_paths(scores, moves), strict=True):
            reference = runs(dataset.examples.y[evaluation.rows[part]])[0]
            edits += Levenshtein.distance(
                reference.tolist(), runs(pipeline.indices[path])[0].tolist()
            )
            phones += len(reference)
    return edits / phones
