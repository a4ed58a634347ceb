"""From a corpus to a frame recipe's dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...corpus.selection import Selection
from ...corpus.utterances import frame_spans
from ...ecoc.matrix import require_classes
from ...features.augmenting import Copy
from ...features.frames import FrameFeatures
from ...features.grid import FrameGrid
from ...features.of_frames import Frames, frame_rows
from ...features.store import RowStore
from ...host.examples import Examples, LazyRows
from ...host.records import Corpus, Skipped, Utterance
from ...recipe.schema import FrameRecipe, Recipe
from ...xp import NUMPY
from ..dataset import Dataset
from ..training_audio import training_copies, usable_audio, with_copies
from .graph import FrameFront
from .labelling import UNLABELLED, Timeline
from .rows import FrameRows, Labelled


def frame_dataset(recipe: Recipe, corpus: Corpus, jobs: int) -> Dataset:
    assert isinstance(recipe, FrameRecipe)
    corpus, sound = usable_audio(recipe, corpus)
    selection = Selection.of(recipe.labels, (segment.label for segment in corpus.segments))
    timeline = Timeline(corpus, selection)
    require_classes(timeline.classes)
    features = _features(recipe, sound.rate)
    extraction = _Extraction(features, timeline, RowStore(), jobs)

    recorded, skipped = extraction.add(frame_spans(corpus))
    corpus = replace(corpus, skipped=corpus.skipped + skipped)
    rows = FrameRows.of(corpus, selection, timeline, features.grid, recorded)
    passes = [recorded]
    copies = training_copies(recipe, corpus.segments, rows.notes)
    for copy in copies:
        passes.append(extraction.add(rows.spans, copy)[0])
    if features.transforms:
        # Normalised on its own, as in a long pause, noise looks nothing like the silence beside
        # speech. Training therefore also hears pauses as utterances of their own.
        passes.append(extraction.add(timeline.pauses())[0])
    extraction.store.finish()

    everything = _joined(passes)
    numbers = {name: index for index, name in enumerate(rows.classes)}
    y = np.array([*(numbers.get(c, UNLABELLED) for c in timeline.classes), UNLABELLED])[
        everything.y
    ]
    kept = np.flatnonzero(y != UNLABELLED)
    x = LazyRows(_Spliced(features, extraction.store, everything.edges, kept), len(kept))
    item = everything.item[kept]
    groups = rows.items.groups.numbers[item]
    front = FrameFront(
        features, with_copies(sound, copies).band_hz, recipe.frames.acoustic_scale, rows
    )
    examples = Examples(x, y[kept], None, groups, groups)
    return Dataset(rows, front, examples, item, extraction.store.on_disk)


def _features(recipe: FrameRecipe, rate: int) -> FrameFeatures:
    frames = recipe.frames
    grid = FrameGrid(rate, round(frames.window_seconds * rate), round(frames.hop_seconds * rate))
    return FrameFeatures(recipe.extractors, recipe.frame_transforms, frames.offsets, grid)


@dataclass
class _Extraction:
    features: FrameFeatures
    timeline: Timeline
    store: RowStore
    jobs: int

    def add(
        self, spans: Sequence[Utterance], copy: Copy | None = None
    ) -> tuple[Labelled, list[Skipped]]:
        """Store the frames of these utterances, and label them by the sound at their centres."""
        counts, failures = np.zeros(len(spans), np.int64), {}
        labels = [(np.empty(0, np.int32), np.empty(0, np.int32))]
        for part in frame_rows(self.features, spans, jobs=self.jobs, copy=copy):
            if not isinstance(part, Frames):
                failures[part[0]] = part[1]
                continue
            self.store.append(part.values)
            counts[part.utterance] += len(part.values)
            y, item, _ = self.timeline.at(spans[part.utterance].recording, part.centres)
            labels.append((y.astype(np.int32), item.astype(np.int32)))
        y, item = map(np.concatenate, zip(*labels, strict=True))
        edges = np.cumulative_sum(counts, include_initial=True)
        for index in failures:  # Its other chunks no longer follow each other.
            y[edges[index] : edges[index + 1]] = UNLABELLED
        skipped = [Skipped.of(spans[index], failure.cause) for index, failure in failures.items()]
        return Labelled(y, item, edges), skipped


def _joined(passes: list[Labelled]) -> Labelled:
    counts = np.concatenate([np.diff(each.edges) for each in passes])
    return Labelled(
        np.concatenate([each.y for each in passes]),
        np.concatenate([each.item for each in passes]),
        np.cumulative_sum(counts, include_initial=True),
    )


@dataclass(frozen=True)
class _Spliced:
    """Spliced frames would be several times as large, so they are made when they are read."""

    features: FrameFeatures
    store: RowStore
    edges: Ints
    frames: Ints

    def __call__(self, rows: Ints) -> Floats:
        frames = self.frames[rows]
        after = np.searchsorted(self.edges, frames, side="right")[:, None]
        around = self.features.spliced(NUMPY, frames, self.edges[after - 1], self.edges[after] - 1)
        return self.store.take(around).reshape(len(rows), around.shape[1] * self.store.shape[1])
