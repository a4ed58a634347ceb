"""The task of classifying frames."""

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


class FrameTask(AudioTask):
    def dataset(self, recipe: Recipe, source: Corpus, jobs: int) -> Dataset:
        from .training import frame_dataset

        return frame_dataset(recipe, source, jobs)

    def predictions(self, job: Job, source: Corpus) -> Predictions:
        from .predicting import FramePredictions

        return FramePredictions.of(job, source)

    def answers(self, job: Job, source: Corpus) -> Answers:
        from .rows import frame_answers

        return frame_answers(job, source)
