"""The error on a sample of the test under each condition that the recipe's augmenters stand for."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Bools
from ..features.augmenting import Copy
from ..host.protocols import Augmenter
from ..pipeline import REFUSED
from ..runtime import LEAST_KNOWN
from ..tasks.dataset import Dataset, Retaken
from .fitting import Evaluation

CONFIDENT = 0.9
AS_RECORDED = "as recorded"


def errors_by_condition(
    augmenters: list[Augmenter], datasets: list[Dataset], evaluation: Evaluation, jobs: int
) -> dict[str, dict[str, float]]:
    """``datasets`` has one for each candidate of the search."""
    named = {name: each for own in augmenters for name, each in own.conditions().items()}
    if not named:
        return {}
    copies = {AS_RECORDED: None} | {name: Copy(each, 0) for name, each in named.items()}
    used = {id(datasets[fit.candidate]): datasets[fit.candidate] for fit in evaluation.cells}
    tallies = {}
    for name, copy in copies.items():
        outcomes = [np.empty((3, 0), bool)]
        for dataset in used.values():
            if dataset.retake and (retaken := dataset.retake(evaluation.rows, copy)):
                cells = [
                    n for n, f in enumerate(evaluation.cells) if datasets[f.candidate] is dataset
                ]
                outcomes += _judged(retaken, dataset, evaluation, cells, jobs)
        wrong, confident, unknown = np.concatenate(outcomes, axis=1)
        if len(wrong):
            tallies[name] = {
                "tested": len(wrong),
                "error": float(wrong.mean()),
                "confidently_wrong": float((wrong & confident).mean()),
                "unknown": float(unknown.mean()),
            }
    return tallies


def _judged(
    retaken: Retaken, dataset: Dataset, evaluation: Evaluation, cells: list[int], jobs: int
) -> Iterator[Bools]:
    """For each of these cells, ``[3, rows]`` of the items that its model tested."""
    tested_by = np.full(len(dataset.rows.items), -1)
    tested_by[dataset.item[evaluation.rows]] = evaluation.cell
    voices, classes = retaken.examples.voices, len(dataset.rows.classes)
    for cell in cells:
        if not (own := tested_by[retaken.item] == cell).any():
            continue
        # A speaker is normalised by all that they say.
        given = own if voices is None else np.isin(voices, voices[own])
        examples = retaken.examples.take(np.flatnonzero(given))
        answer = evaluation.cells[cell].pipeline.predict(examples.x, examples.voices, classes, jobs)
        confident = answer.probabilities.max(axis=1) > CONFIDENT
        judged = np.stack([answer.labels != examples.y, confident, answer.known < LEAST_KNOWN])
        yield judged[:, own[given] & (answer.labels != REFUSED)]
