"""A frame model from transcripts alone: guess the times, train, align, and train again."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import InputError
from ..corpus.checking import nothing_usable
from ..corpus.selection import Selection
from ..experiment.exporting import export_model
from ..features.frames import FrameFeatures
from ..features.grid import FrameGrid
from ..features.store import RowStore
from ..host.examples import Examples, LazyRows
from ..host.parallel import map_tasks
from ..host.records import Corpus, Skipped, Utterance
from ..pipeline import Pipeline, Trained
from ..recipe.schema import FrameRecipe
from ..tasks.dataset import Dataset
from ..tasks.frames.extraction import Spliced
from ..tasks.frames.graph import FrameFront
from ..tasks.frames.labelling import UNLABELLED, Timeline
from ..tasks.frames.rows import FrameRows, Labelled
from ..tasks.frames.training import frame_features
from ..tasks.frames.viterbi import log_likelihood
from ..tasks.training_audio import usable_audio
from ..xp import NUMPY
from .change import spectrum_features, utterance_frames
from .long import LONG_SECONDS, whole_route
from .phones import Inventory, classes_for
from .routes import Route, Search
from .start import first_route
from .words import Word

log = logging.getLogger("speechecoc")

MOST_SECONDS = 1800
"""Training hears about so much of a corpus. A model with one mean for each phone needs no more."""
LEAST_SECONDS = 20
# With spectral change as evidence from the first round, phones settle on the wrong boundaries.
FLAT_ROUNDS, CHANGE_ROUNDS, LATER_ROUNDS = 8, 4, 3
IMAGINED_PHONES = 5
"""So many of average length count towards the mean length of each class."""


class Spoken(NamedTuple):
    span: Utterance
    words: list[Word]


def train(start: FrameRecipe, final: FrameRecipe, corpus: Sequence[Spoken], jobs: int) -> bytes:
    """The model file of ``final``, whose first labels come from a flat start with ``start``."""
    sample = _sample(corpus)
    _, sound = usable_audio(final, Corpus([each.span.as_segment("speech") for each in sample]))
    inventory = Inventory(classes_for(each.words for each in sample))
    first, last = frame_features(start, sound.rate), frame_features(final, sound.rate)
    if (grid := last.grid) != first.grid:
        raise InputError("a recipe for aligning must keep frames.hop_seconds and window_seconds")
    skipped: list[Skipped] = []
    spectra = utterance_frames(spectrum_features(grid), [s.span for s in sample], skipped, jobs)
    routes = {
        i: first_route(sample[i].words, decibels, inventory, grid.hop / grid.rate)
        for i, decibels in spectra.items()
    }
    fitting = {index: route for index, route in routes.items() if route}
    state = _Training(sample, spectra, fitting, inventory, grid, jobs)
    if not state.routes:
        raise nothing_usable("no utterance is long enough for its transcript", skipped)
    minutes = sum(sample[index].span.seconds for index in state.routes) / 60
    log.info("Training %d classes on %.1f minutes.", len(inventory.classes), minutes)
    x = state.hear(first)
    state.improve(start, x, [False] * FLAT_ROUNDS + [True] * CHANGE_ROUNDS)
    if final != start:
        x = state.hear(last)
        state.improve(final, x, [True] * LATER_ROUNDS)
    rows, examples = state.rows(), state.examples(x)
    front = FrameFront(last, sound.band_hz, final.frames.acoustic_scale, rows)
    pipeline = _fit(final, replace(examples, y=rows.y), rows.classes, jobs)
    dataset = Dataset(rows, front, examples, rows.item)
    return export_model(final, dataset, pipeline, np.arange(len(rows)))[0]


def _sample(corpus: Sequence[Spoken]) -> list[Spoken]:
    """Short utterances if there are enough, since a flat start is surest on them."""
    total = sum(each.span.seconds for each in corpus)
    if total < LEAST_SECONDS:
        raise InputError(
            f"{total:.0f} s of speech is too little to train on. Give a model with --model, "
            "such as english"
        )
    short = [each for each in corpus if each.span.seconds <= LONG_SECONDS]
    if sum(each.span.seconds for each in short) >= min(total / 2, MOST_SECONDS / 10):
        corpus = short
    order = np.random.default_rng(0).permutation(len(corpus))
    filled = np.cumsum([corpus[index].span.seconds for index in order])
    return [corpus[index] for index in np.sort(order[: np.searchsorted(filled, MOST_SECONDS) + 1])]


def _fit(recipe: FrameRecipe, examples: Examples, classes: Sequence[str], jobs: int) -> Pipeline:
    """Every class weighs the same. Calibration would flatten the priors along with the evidence,
    and dividing by them afterwards would then favour rare phones over silence."""
    weights = 1 / np.bincount(examples.y)[examples.y]
    balanced = replace(examples, weights=weights / weights.mean())
    trained = Trained.fit(recipe, recipe.code[0], balanced, classes, jobs)
    pipeline = trained.pipeline(recipe.decoder[0], recipe.calibrate)
    return replace(pipeline, priors=np.full(len(pipeline.classes), 1 / len(pipeline.classes)))


@dataclass
class _Training:
    sample: list[Spoken]
    spectra: dict[int, Floats]
    routes: dict[int, Route]
    inventory: Inventory
    grid: FrameGrid
    jobs: int

    def hear(self, features: FrameFeatures) -> LazyRows:
        """A row for each frame of ``routes``."""
        found = utterance_frames(features, [each.span for each in self.sample], [], self.jobs)
        self.routes = {index: route for index, route in self.routes.items() if index in found}
        store = RowStore()
        for index in self.routes:
            store.append(found.pop(index))
        return LazyRows(Spliced(features, store, self._edges(), np.arange(len(store))), len(store))

    def improve(self, recipe: FrameRecipe, x: LazyRows, rounds: list[bool]) -> None:
        """Each of ``rounds`` says whether spectral change counts in it."""
        hop_seconds, scale = self.grid.hop / self.grid.rate, recipe.frames.acoustic_scale
        for hears_change in rounds:
            pipeline = _fit(recipe, self.examples(x), self.inventory.classes, self.jobs)
            scores = np.split(self._scores(pipeline, x), self._edges()[1:-1])
            lengths = self._mean_frames()
            search = Search(self.inventory, hop_seconds, scale, lengths, allows_untranscribed=False)
            tasks = [
                (self.sample[index].words, own, self.spectra[index] if hears_change else None)
                for index, own in zip(self.routes, scores, strict=True)
            ]
            routes = map_tasks(partial(_route, search), tasks, self.jobs, "Training")
            pairs = zip(self.routes.items(), routes, strict=True)
            self.routes = {index: new or old for (index, old), new in pairs}

    def examples(self, x: LazyRows) -> Examples:
        """The frames that have a class in the present alignment."""
        y, groups = self._labels(), np.repeat(np.arange(len(self.routes)), np.diff(self._edges()))
        return Examples(x, y, None, groups).take(np.flatnonzero(y != UNLABELLED))

    def rows(self) -> FrameRows:
        """The same frames, as the export needs them."""
        spans = [replace(self.sample[index].span, id=str(index)) for index in self.routes]
        classes = self.inventory.classes
        # The timeline only names the classes here, which one segment of each will do for.
        corpus = Corpus([spans[0].as_segment(name) for name in classes], utterances=spans)
        selection, y = Selection.verbatim(classes), self._labels()
        labelled = Labelled(y, np.maximum(y, 0), self._edges())
        return FrameRows.of(corpus, selection, Timeline(corpus, selection), self.grid, labelled)

    def _labels(self) -> Ints:
        y = np.concatenate([route.frame_columns() for route in self.routes.values()])
        return np.where(y < self.inventory.any_speech, y, UNLABELLED)

    def _edges(self) -> Ints:
        return np.cumsum([0, *(len(self.spectra[index]) for index in self.routes)])

    def _scores(self, pipeline: Pipeline, x: LazyRows) -> Floats:
        heard = NUMPY.map_blocks(lambda block: pipeline.decide(NUMPY, block)[1], x)
        heard = log_likelihood(NUMPY, heard, pipeline.priors)
        # A class that has no frames yet gets a middling score, so that it can win some.
        scores = np.repeat(heard.mean(axis=1, keepdims=True), len(self.inventory.classes), axis=1)
        scores[:, pipeline.indices] = heard
        return self.inventory.widened(scores)

    def _mean_frames(self) -> Floats:
        columns = np.concatenate([route.columns for route in self.routes.values()])
        lengths = np.concatenate([np.diff(route.edges) for route in self.routes.values()])
        usual = lengths[columns != self.inventory.silence].mean()
        classes = len(self.inventory.classes)
        sums = np.bincount(columns, lengths, classes) + IMAGINED_PHONES * usual
        return (sums / (np.bincount(columns, minlength=classes) + IMAGINED_PHONES))[:classes]


def _route(search: Search, task: tuple[list[Word], Floats, Floats | None]) -> Route | None:
    return whole_route(search, *task)
