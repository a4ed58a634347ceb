"""The task of classifying segments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...host.records import Corpus
from ..recordings import AudioTask

if TYPE_CHECKING:
    from ...host.protocols import Predictions
    from ...recipe.schema import Recipe
    from ..dataset import Dataset
    from ..job import Job
    from ..rows import Answers


class SegmentTask(AudioTask):
    def dataset(self, recipe: Recipe, source: Corpus, jobs: int) -> Dataset:
        from .training import segment_dataset

        return segment_dataset(recipe, source, jobs)

    def predictions(self, job: Job, source: Corpus) -> Predictions:
        from .predicting import SegmentPredictions

        return SegmentPredictions.of(job, source)

    def answers(self, job: Job, source: Corpus) -> Answers:
        from .rows import segment_answers

        return segment_answers(job, source)
