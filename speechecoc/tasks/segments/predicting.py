"""A segment model's results, for writers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...base.arrays import Floats
from ...base.columns import Block, blocks_of
from ...base.errors import InputError
from ...corpus.checking import nothing_usable
from ...corpus.preparing import require_times
from ...corpus.utterances import by_recording, file_ids, recording_ids, with_utterances
from ...host.protocols import Predictions
from ...host.records import Corpus, Segment, Utterance
from ..carried import Carried, known_column, result_header
from ..job import Job
from .classifying import Classified, classify


@dataclass
class SegmentPredictions(Predictions):
    job: Job
    corpus: Corpus
    """With the selected segments alone, those of a recording together."""

    @classmethod
    def of(cls, job: Job, corpus: Corpus) -> Self:
        if job.rules.select != "all":  # It classifies parts of utterances, and must be shown which.
            require_times(corpus)
        selection = job.selection(corpus.segments)
        if selection.left_out or selection.context:
            job.notes += selection.notes()
        segments = selection.apply(corpus.segments)
        groups = by_recording(segments)
        corpus = replace(corpus, segments=[segments[i] for rows in groups.values() for i in rows])
        names = dict(zip(groups, recording_ids(list(groups)), strict=True))
        return cls(job.model.labels, names, job, corpus)

    def table(self) -> tuple[list[str], Iterator[Block]]:
        result = self._classified()
        segments = result.segments
        carried, answers = Carried.of(segments), self.job.answers(result.classes, result.known)

        def block(part: slice) -> Block:
            own = segments[part]
            return [
                [segment.recording.name for segment in own],
                np.array([(segment.start, segment.end) for segment in own], float).round(6),
                answers[part],
                result.probabilities[part].astype(float).round(6),
                *carried.columns(own),
                *known_column(result.known, part),
            ]

        header = result_header(self.classes, "audio", "start", "end")
        return carried.header(header, self.job.model.has_known), map(
            block, blocks_of(len(segments))
        )

    def utterances(self) -> Iterator[Utterance]:
        result = self._classified()
        segments = result.segments
        predicted = [
            Segment(s.recording, s.start, s.end, name, s.speaker)
            for s, name in zip(
                segments, self.job.answers(result.classes, result.known), strict=True
            )
        ]
        with_ids = [utterance for utterance in self.corpus.utterances if utterance.id]
        files = dict(zip(self.recordings, file_ids(list(self.recordings)), strict=True))
        for utterance in with_utterances(Corpus(predicted, utterances=with_ids)).utterances:
            yield replace(utterance, id=utterance.id or files[utterance.recording])

    def log_likelihoods(self) -> Iterator[tuple[str, Floats]]:
        raise InputError("a model of segments has no frames; write .csv, .TextGrid or .ctm")

    def _classified(self) -> Classified:
        result = classify(self.job, self.corpus.segments)
        if not len(result.kept):
            raise nothing_usable("nothing could be classified", self.job.skipped)
        return result
