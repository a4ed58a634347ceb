"""A frame model's results, for writers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.columns import Block, blocks_of, named
from ...base.errors import InputError
from ...corpus.selection import Selection
from ...corpus.utterances import by_recording, file_ids, frame_spans, recording_ids
from ...host.protocols import Predictions
from ...host.records import Corpus, Segment, Utterance
from ..carried import Carried, known_column, result_header
from ..job import Job
from .labelling import Timeline
from .scoring import Form, Scored, grid_of, score


@dataclass
class FramePredictions(Predictions):
    job: Job
    corpus: Corpus

    @classmethod
    def of(cls, job: Job, corpus: Corpus) -> Self:
        recordings = list(by_recording(corpus.segments))
        names = dict(zip(recordings, recording_ids(recordings), strict=True))
        return cls(job.model.labels, names, job, corpus)

    @cached_property
    def _spans(self) -> list[Utterance]:
        return frame_spans(self.corpus)

    def table(self) -> tuple[list[str], Iterator[Block]]:
        results, segments = self._scored("probabilities"), self.corpus.segments
        # Each frame gets its class as in training, and the other columns of its segment.
        carried = Carried.of(segments)
        timeline = Timeline(self.corpus, self._selection(), self.classes)
        others = replace(carried, labelled=False)
        columns = others.columns(segments)
        in_gaps = len(columns) - len(others.extra)  # A gap has a channel and speaker, but no word.
        grid = grid_of(self.job.facts)

        def input_columns(span: Utterance, frames: Ints) -> Block:
            y, nearest, inside = timeline.at(span.recording, span.start + grid.centres(frames))
            own = [named([*timeline.classes, None], y)] if carried.labelled else []
            own += [named(column, nearest) for column in columns[:in_gaps]]
            holders = np.where(inside, nearest, -1).tolist()
            return own + [[None if i < 0 else c[i] for i in holders] for c in columns[in_gaps:]]

        def blocks() -> Iterator[Block]:
            for result in results:
                span, frames = self._spans[result.span], np.arange(len(result.times))
                answers = self.job.answers(result.classes, result.known)
                for part in blocks_of(len(frames)):
                    yield [
                        [span.recording.name] * len(frames[part]),
                        result.times[part].round(6),
                        answers[part],
                        result.values[part].astype(float).round(6),
                        *input_columns(span, frames[part]),
                        *known_column(result.known, part),
                    ]

        header = result_header(self.classes, "audio", "start", "end")
        return carried.header(header, self.job.model.has_known), blocks()

    def utterances(self) -> Iterator[Utterance]:
        files = dict(zip(self.recordings, file_ids(list(self.recordings)), strict=True))
        for result in self._scored("phones"):
            span = self._spans[result.span]
            segments = tuple(
                Segment(span.recording, start, end, self.classes[index], span.speaker)
                for (start, end), index in zip(result.times.tolist(), result.classes, strict=True)
            )
            is_whole = span.id == self.recordings[span.recording]
            yield replace(
                span, segments=segments, id=files[span.recording] if is_whole else span.id
            )

    def log_likelihoods(self) -> Iterator[tuple[str, Floats]]:
        for result in self._scored("log_likelihood"):
            yield str(self._spans[result.span].id), result.values

    def _selection(self) -> Selection:
        labels = [segment.label for segment in self.corpus.segments]
        try:
            return self.job.selection(labels)
        except InputError:  # A frame model needs no labels, so odd ones are only passed on.
            return Selection.verbatim(labels)

    def _scored(self, form: Form) -> Iterator[Scored]:
        return self.job.at_least_one(
            score(self.job, self._spans, form) if self._spans else iter(())
        )
