"""Labelled frames as rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...base.arrays import Floats, Ints
from ...base.columns import Block, named
from ...corpus.checking import nothing_usable
from ...corpus.selection import Selection
from ...corpus.utterances import frame_spans
from ...features.grid import FrameGrid
from ...features.pieces import cut, sample_bounds
from ...host.records import Corpus, Segment, Skipped, Utterance
from ...xp import NUMPY
from ..exhibits import Exhibit, Posteriors
from ..items import Items
from ..job import Job
from ..rows import Answers, Rows, Tested
from ..training_audio import labelled_only
from .labelling import UNLABELLED, Timeline
from .scoring import grid_of, score
from .viterbi import best_paths, log_likelihood, runs

SHOWN_FRAMES = 400


@dataclass
class Labelled:
    """The class and item of every frame of some utterances, labelled or not, end to end."""

    y: Ints
    item: Ints
    edges: Ints
    """Utterance ``u`` is frames ``edges[u]`` to ``edges[u + 1]``."""


@dataclass(kw_only=True)
class FrameRows(Rows):
    unit: ClassVar[str] = "frames"
    place_header: ClassVar[tuple[str, ...]] = ("audio", "start", "end")

    grid: FrameGrid
    segments: list[Segment]
    spans: list[Utterance]
    span: Ints
    """Which of ``spans`` each row is in."""
    frame: Ints
    """Which frame of it each row is."""

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        selection: Selection,
        timeline: Timeline,
        grid: FrameGrid,
        of_spans: Labelled,
    ) -> Self:
        """From the frames of the corpus's ``frame_spans``."""
        kept = np.flatnonzero(of_spans.y != UNLABELLED)
        if not len(kept):
            raise nothing_usable("no segment is usable", corpus.skipped)
        present, y = np.unique(of_spans.y[kept], return_inverse=True)
        span = np.searchsorted(of_spans.edges, kept, side="right") - 1
        notes = corpus.notes + selection.notes()
        if not timeline.gaps_are_silence:
            notes.append("The corpus has a label for silence, so empty intervals are not used.")
        if unused := len(of_spans.y) - len(kept):
            notes.append(
                f"{unused:,} of {len(of_spans.y):,} frames have no class, and are not used."
            )
        return cls(
            classes=[timeline.classes[index] for index in present],
            y=y,
            item=of_spans.item[kept],
            items=Items.of(corpus, range(len(corpus.segments))),
            selection=selection,
            skipped=corpus.skipped,
            notes=notes,
            grid=grid,
            segments=corpus.segments,
            spans=frame_spans(corpus),
            span=span,
            frame=kept - of_spans.edges[span],
        )

    def places(self, rows: Ints) -> Block:
        numbers, span = np.unique(self.span[rows], return_inverse=True)
        spans = [self.spans[number] for number in numbers]
        origins = np.array([each.start for each in spans])[span]
        times = [origins + self.grid.starts(self.frame[rows] + step) for step in (0, 1)]
        return [named([each.recording.name for each in spans], span), *np.round(times, 4)]

    def left_out(self, item: int, cause: str) -> Skipped:
        return Skipped.of(self.segments[item], cause)

    def sound(self, row: int) -> Segment:
        return self._stretch(self.span[row], self.frame[row], self.frame[row] + 1)

    def probability_columns(self, probabilities: Floats) -> tuple[list[str], Floats]:
        # Every class's, for every frame, would be gigabytes.
        return ["probability"], probabilities.max(axis=1)

    def exhibit(self, tested: Tested, jobs: int | None) -> Exhibit:
        rows = tested.rows[:SHOWN_FRAMES]
        span, first = self.span[rows[0]], self.frame[rows[0]]
        shown = np.flatnonzero(
            (self.span[rows] == span) & (self.frame[rows] < first + SHOWN_FRAMES)
        )
        frames = self.frame[rows[shown]] - first
        probabilities = np.zeros((frames[-1] + 1, len(self.classes)), np.float32)
        truth = np.full(len(probabilities), UNLABELLED)
        probabilities[frames], truth[frames] = tested.probabilities[shown], self.y[rows[shown]]
        stretch, rate = self._stretch(span, first, first + len(truth)), self.grid.rate
        _, audio = next(cut(stretch.recording, rate, sample_bounds([stretch], rate)))
        return Posteriors(stretch.recording.name, audio, rate, probabilities, truth)

    def own_metrics(self, tested: Tested) -> dict[str, float]:
        """Edits per reference phone after Viterbi smoothing, over the labelled frames."""
        edits = phones = 0
        y = tested.y
        for number, facts in enumerate(tested.models):
            own = np.flatnonzero(tested.model == number)
            if not len(own):
                continue
            parts = np.split(own, np.flatnonzero(np.diff(self.span[tested.rows[own]])) + 1)
            for part, path in zip(parts, self._paths(tested, parts, facts), strict=True):
                reference = runs(y[part])[0].tolist()
                edits += Levenshtein.distance(reference, runs(path)[0].tolist())
                phones += len(reference)
        return {"phone_error": edits / phones}

    def _paths(self, tested: Tested, parts: list[Ints], facts: Mapping[str, Any]) -> list[Ints]:
        """The best classes for these runs of tested rows, under the model with these facts."""
        known = np.array([self.classes.index(name) for name in facts["labels"]])
        logs = (np.log(tested.probabilities[part][:, known] + 1e-30) for part in parts)
        priors, scale = np.array(facts["priors"]), facts["acoustic_scale"]
        scores = [scale * log_likelihood(NUMPY, each, priors) for each in logs]
        return [known[path] for path in best_paths(scores, np.array(facts["log_transitions"]))]

    def _stretch(self, span: int, first: int, stop: int) -> Segment:
        start, end = self.spans[span].start + self.grid.starts(np.array([first, stop]))
        return Segment(self.spans[span].recording, float(start), float(end))


def frame_answers(job: Job, corpus: Corpus) -> Answers:
    corpus = labelled_only(replace(corpus, skipped=job.skipped))
    job.skipped = corpus.skipped
    selection = job.selection(segment.label for segment in corpus.segments)
    timeline, grid = Timeline(corpus, selection, job.model.labels), grid_of(job.facts)
    spans = frame_spans(corpus)
    counts, parts = np.zeros(len(spans), np.int64), []
    for result in job.at_least_one(score(job, spans, "probabilities")):
        span, counts[result.span] = spans[result.span], len(result.classes)
        centres = span.start + grid.centres(np.arange(len(result.classes)))
        y, item, _ = timeline.at(span.recording, centres)
        kept = y != UNLABELLED
        known = np.empty(0) if result.known is None else result.known[kept]
        parts.append((y, item, result.classes[kept], result.values[kept], known))
    y, item, predicted, probabilities, known = map(np.concatenate, zip(*parts, strict=True))
    labelled = Labelled(y, item, np.cumulative_sum(counts, include_initial=True))
    rows = FrameRows.of(corpus, selection, timeline, grid, labelled)
    return Answers(rows, predicted, probabilities, known if job.model.has_known else None)
