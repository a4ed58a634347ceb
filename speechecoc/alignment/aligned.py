"""Transcribed utterances through a stored model, to words and phones with a confidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..features.grid import FrameGrid
from ..host.parallel import map_tasks
from ..host.records import Interval, Utterance
from ..tasks.frames.scoring import grid_of, score
from ..tasks.job import Job
from .change import spectrum_features, utterance_frames
from .confidence import Fit
from .long import whole_route
from .phones import Inventory
from .routes import NO_WORD, Route, Search
from .training import Spoken
from .words import Word

BATCH_SECONDS = 7200
"""The scores of so much audio are held at a time."""
LEAST_CONFIDENCE = 0.35
UNTRANSCRIBED_SECONDS = 1.0
"""So much speech outside the words is flagged."""
# No phone is believed to be longer or shorter than this on average, however rare it was.
MEAN_SECONDS = (0.03, 0.2)


class TimedWord(NamedTuple):
    start: float
    end: float
    label: str
    confidence: float
    guessed: bool
    phones: list[Interval]


@dataclass(frozen=True)
class Aligned:
    """An utterance with its words, in seconds of the recording."""

    utterance: Utterance
    words: list[TimedWord]
    confidence: float
    """From 0, if the words fit no better than chance phones would, to 1."""
    problems: list[str]
    """Why it is flagged, if it is."""


def align_with(job: Job, corpus: Sequence[Spoken]) -> Iterator[Aligned]:
    """In order, without those that cannot be read, which are added to the job's skipped."""
    grid = grid_of(job.facts)
    hop_seconds = grid.hop / grid.rate
    staying = np.exp(np.diag(job.facts["log_transitions"]))
    mean_frames = np.clip(hop_seconds / np.maximum(1 - staying, 1e-3), *MEAN_SECONDS) / hop_seconds
    inventory = Inventory(job.model.labels)
    search = Search(inventory, hop_seconds, job.facts["acoustic_scale"], mean_frames)
    batch_of = np.cumsum([each.span.seconds for each in corpus]) // BATCH_SECONDS
    for _, numbers in groupby(range(len(corpus)), batch_of.__getitem__):
        batch = [corpus[number] for number in numbers]
        spans = [each.span for each in batch]
        scores = {each.span: each.values for each in score(job, spans, "log_likelihood")}
        heard = sorted(scores)
        spectra = utterance_frames(
            spectrum_features(grid), [spans[index] for index in heard], job.skipped, job.jobs
        )
        tasks = [(batch[heard[i]], scores.pop(heard[i]), spectra[i]) for i in sorted(spectra)]
        yield from map_tasks(partial(_aligned, search, grid), tasks, job.jobs, "Aligning")


def _aligned(search: Search, grid: FrameGrid, task: tuple[Spoken, Floats, Floats]) -> Aligned:
    (span, words), log_likelihoods, decibels = task
    span, scores = replace(span, segments=()), search.inventory.widened(log_likelihoods)
    route = whole_route(search, words, scores, decibels) if len(scores) else None
    if route is None:
        return Aligned(span, [], 0.0, ["the transcript does not fit into the audio"])
    fit = Fit.of(search, route, scores)
    frames = grid.intervals(len(scores), span.start, span.start + span.seconds)
    edges = np.append(frames[:, 0], frames[-1, 1])
    times = np.interp(route.edges, np.arange(len(edges)), edges)
    times[1:-1] = times[1:-1].round(4)
    timed = list(_timed(route, words, times, fit))
    confidence, problems = fit.confidence, []
    if confidence < LEAST_CONFIDENCE:
        problems.append("the transcript does not fit")
    elif fit.weakest < LEAST_CONFIDENCE:
        problems.append("a part of the transcript does not fit")
    if (seconds := fit.untranscribed * search.hop_seconds) >= UNTRANSCRIBED_SECONDS:
        problems.append(f"{seconds:.1f} s of speech are not in the transcript")
    if missing := len(words) - len(timed):
        problems.append(f"{missing:,} words were not found")
    return Aligned(span, timed, confidence, problems)


def _timed(route: Route, words: Sequence[Word], edges: Floats, fit: Fit) -> Iterator[TimedWord]:
    times, frames = edges.tolist(), route.whole_edges
    for number, own in groupby(range(len(route.phones)), route.words.tolist().__getitem__):
        if number != NO_WORD:
            places, word = list(own), words[number]
            phones = [Interval(times[i], times[i + 1], route.phones[i]) for i in places]
            start, end = phones[0].start, phones[-1].end
            confidence = fit.of_frames(frames[places[0]], frames[places[-1] + 1])
            yield TimedWord(start, end, word.label, confidence, word.guessed, phones)
