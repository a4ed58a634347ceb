"""Labelled frames of any utterances, stored, and spliced when they are read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Floats, Ints
from ...features.augmenting import Copy
from ...features.frames import FrameFeatures
from ...features.of_frames import Frames, frame_rows
from ...features.store import RowStore
from ...host.examples import LazyRows
from ...host.records import Skipped, Utterance
from ...xp import NUMPY
from .labelling import UNLABELLED, Timeline
from .rows import Labelled


@dataclass
class Extraction:
    features: FrameFeatures
    timeline: Timeline
    jobs: int
    store: RowStore = field(default_factory=RowStore)
    _passes: list[Labelled] = field(default_factory=list)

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
        self._passes.append(Labelled(y, item, edges))
        skipped = [Skipped.of(spans[index], failure.cause) for index, failure in failures.items()]
        return self._passes[-1], skipped

    def add_as_silence(self, spans: Sequence[Utterance], copy: Copy) -> None:
        self.add(spans, copy)[0].y[:] = self.timeline.classes.index(self.timeline.silence)

    def finish(self, classes: list[str]) -> tuple[LazyRows, Ints, Ints] | None:
        """The features, class and item of every frame that has one of these classes, if any."""
        self.store.finish()
        numbers = {name: index for index, name in enumerate(classes)}
        renumbered = np.array(
            [*(numbers.get(c, UNLABELLED) for c in self.timeline.classes), UNLABELLED]
        )
        y = renumbered[np.concatenate([each.y for each in self._passes])]
        if not len(kept := np.flatnonzero(y != UNLABELLED)):
            return None
        counts = np.concatenate([np.diff(each.edges) for each in self._passes])
        edges = np.cumulative_sum(counts, include_initial=True)
        item = np.concatenate([each.item for each in self._passes])[kept]
        return LazyRows(Spliced(self.features, self.store, edges, kept), len(kept)), y[kept], item


@dataclass(frozen=True)
class Spliced:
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
