"""Labelled segments as rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.columns import Block
from ...corpus.checking import nothing_usable
from ...corpus.selection import Selection
from ...features.midpoints import Midpoints
from ...features.of_segments import extract_segments
from ...features.pooled import Pooled, SegmentFeatures
from ...host.records import Corpus, Segment, Skipped
from ...host.tracking import default_tracker
from ..exhibits import Exhibit, Tokens
from ..items import Items
from ..job import Job
from ..rows import Answers, Rows, Tested, class_indices
from ..training_audio import labelled_only
from .classifying import classify


@dataclass(kw_only=True)
class SegmentRows(Rows):
    unit: ClassVar[str] = "segments"
    place_header: ClassVar[tuple[str, ...]] = ("audio", "start", "end")

    segments: list[Segment]
    rate: int

    @classmethod
    def of(cls, corpus: Corpus, selection: Selection, chosen: Sequence[int], rate: int) -> Self:
        """For these of the corpus's segments, all of which are selected."""
        if not len(chosen):
            raise nothing_usable("no segment is usable", corpus.skipped)
        segments = selection.apply(corpus.segments[index] for index in chosen)
        classes, y = class_indices([str(segment.label) for segment in segments])
        return cls(
            classes=classes,
            y=y,
            item=np.arange(len(y)),
            items=Items.of(corpus, chosen),
            selection=selection,
            skipped=corpus.skipped,
            notes=corpus.notes + selection.notes(),
            segments=segments,
            rate=rate,
        )

    def places(self, rows: Ints) -> Block:
        own = [self.segments[row] for row in rows.tolist()]
        times = np.array([(segment.start, segment.end) for segment in own], float)
        return [[segment.recording.name for segment in own], *times.T]

    def left_out(self, item: int, cause: str) -> Skipped:
        return Skipped.of(self.segments[item], cause)

    def sound(self, row: int) -> Segment:
        return self.segments[row]

    def exhibit(self, tested: Tested, jobs: int | None) -> Exhibit:
        shown = tested.plotted()
        if self.selection.rules.select != "vowels":
            return Tokens(shown, tested.descriptions(shown), are_formants=False)
        return Tokens(shown, self._formants(tested.rows[shown], jobs), are_formants=True)

    def _formants(self, rows: Ints, jobs: int | None) -> Floats:
        """F1 and F2 at the midpoint, or NaN."""
        features = SegmentFeatures(
            (Pooled(extractor=Midpoints(tracker=default_tracker())),), self.rate
        )
        found, kept, _ = extract_segments(features, [self.segments[r] for r in rows], jobs=jobs)
        points = np.full((len(rows), 2), np.nan)
        points[kept] = np.where(found > 0, found, np.nan).reshape(-1, 2)
        return points


def selected(corpus: Corpus, selection: Selection) -> Ints:
    """The indices of the selected segments of a corpus in which all are labelled."""
    return np.flatnonzero([bool(selection.class_of(s)) for s in corpus.segments])


def segment_answers(job: Job, corpus: Corpus) -> Answers:
    corpus = labelled_only(replace(corpus, skipped=job.skipped))
    job.skipped = corpus.skipped
    selection = job.selection(corpus.segments)
    chosen = selected(corpus, selection)
    result = classify(job, [corpus.segments[index] for index in chosen])
    rows = SegmentRows.of(corpus, selection, chosen[result.kept].tolist(), job.model.rate)
    return Answers(rows, result.classes, result.probabilities, result.known)
