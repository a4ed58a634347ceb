"""Aligned recordings as labelled frames."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus.checking import nothing_usable
from ..corpus.utterances import utterances_of
from ..ecoc.matrix import require_classes
from ..export.fronts import FrameFront
from ..features.extraction import extract_frames
from ..features.frames import FrameFeatures
from ..features.pieces import by_recording, sample_bounds
from ..host.examples import Examples, LazyRows
from ..host.protocols import FrameTransform
from ..host.records import Corpus, Segment, Skipped
from ..recipe.schema import Recipe
from ..xp import NUMPY
from .dataset import Dataset, Items, Utterances
from .sources import augmentation_speeds, prepare_corpus

UNLABELLED = -1
MOST_PAUSES = 2000
PAUSE_SECONDS = (0.05, 2.0)


def frame_dataset(recipe: Recipe, corpus: Corpus, jobs: int) -> Dataset:
    corpus, labels, rate = prepare_corpus(recipe, corpus)
    unusable = {entry.file for entry in corpus.skipped}
    raw = [str(segment.label) for segment in corpus.segments]
    names = {label: labels.classify(label) for label in set(raw)}
    silence = labels.silence or "sil"
    fill_gaps = labels.silence_label(names) is None
    if not fill_gaps:
        corpus.notes.append("The corpus has a label for silence, so empty intervals are not used.")
    segments = [
        replace(s, label=names[label] or "") for s, label in zip(corpus.segments, raw, strict=True)
    ]
    classes = sorted(
        {name for name in names.values() if name} | ({silence} if fill_gaps else set())
    )
    require_classes(classes)
    numbers = {name: index for index, name in enumerate(classes)}
    segment_class = np.array([numbers.get(str(s.label), UNLABELLED) for s in segments])

    features = FrameFeatures(
        tuple(recipe.features.values()),  # type: ignore[arg-type]
        tuple(each for each in recipe.transforms.values() if isinstance(each, FrameTransform)),
        recipe.frames.offsets,
        rate,
        round(recipe.frames.window_seconds * rate),
        round(recipe.frames.hop_seconds * rate),
    )
    utterances = list(utterances_of(corpus).values())
    speeds = [1.0, *augmentation_speeds(recipe, segments, corpus.notes)]
    passes = [(utterances, speed) for speed in speeds]
    if features.transforms:
        # Normalised on its own, as in a long pause, noise looks nothing like the silence beside
        # speech. Training therefore also hears pauses as utterances of their own.
        passes.append((_pauses(segments, silence, fill_gaps, unusable), 1.0))
    spans = [(span, speed) for group, speed in passes for span in group]
    frames, edges, failed = _extract(features, passes, jobs)
    skipped = corpus.skipped + failed

    owned, times = by_recording(segments), np.array([(s.start, s.end) for s in segments])
    y, item = np.full(len(frames), UNLABELLED, np.int32), np.zeros(len(frames), np.int32)
    for (utterance, speed), (first, stop) in zip(spans, pairwise(edges), strict=True):
        centres = np.arange(stop - first) * features.hop + features.size / 2
        own = np.array(owned[utterance.recording])
        nearest, inside = _locate(times[own], utterance.start + centres * speed / rate)
        item[first:stop] = own[nearest]
        # Where a segment was skipped, a gap may be speech.
        silent = fill_gaps and utterance.recording.name not in unusable
        gap = numbers[silence] if silent else UNLABELLED
        y[first:stop] = np.where(inside, segment_class[own[nearest]], gap)

    labelled = np.flatnonzero(y != UNLABELLED)
    if not len(labelled):
        raise nothing_usable("no segment is usable", skipped)
    present, y_present = np.unique(y[labelled], return_inverse=True)
    splice = partial(_splice, features, frames, edges)
    recorded_edges = edges[: len(utterances) + 1]
    x = LazyRows(lambda rows: splice(labelled[rows]), len(labelled))
    recorded = int(np.searchsorted(labelled, recorded_edges[-1]))
    rows = np.full(recorded_edges[-1], UNLABELLED)
    rows[labelled[:recorded]] = np.arange(recorded)
    return Dataset(
        FrameFront(features, recipe.frames.acoustic_scale),
        Items.of(segments),
        labels,
        sorted(names),
        [classes[index] for index in present],
        Examples(x, y_present),
        item[labelled],
        recorded,
        skipped,
        corpus.notes,
        Utterances(utterances, recorded_edges, LazyRows(splice, len(rows)), rows),
    )


def _pauses(segments: list[Segment], silence: str, gaps: bool, unusable: set[str]) -> list[Segment]:
    """An even sample of the silent stretches, with those of one recording together."""
    found, (shortest, longest) = [], PAUSE_SECONDS
    for recording, rows in by_recording(segments).items():
        times = sorted((segments[i].start, segments[i].end or 0, segments[i].label) for i in rows)
        spans = [(start, end) for start, end, label in times if label == silence]
        if gaps and recording.name not in unusable:
            ends = accumulate((end for _, end, _ in times), max, initial=0.0)
            spans += zip(ends, (start for start, _, _ in times), strict=False)
        found += [Segment(recording, a, min(b, a + longest)) for a, b in spans if b - a >= shortest]
    return found[:: 1 + len(found) // MOST_PAUSES]


def _extract(
    features: FrameFeatures, passes: Sequence[tuple[list[Segment], float]], jobs: int
) -> tuple[NDArray[Any], NDArray[Any], list[Skipped]]:
    """The frames of each pass's utterances at its speed; where each begins; and what failed."""
    lengths = [
        np.diff(sample_bounds(spans, round(features.rate / speed))) for spans, speed in passes
    ]
    most = features.count(NUMPY, np.concatenate(lengths)).sum()
    frames, edges, skipped = np.empty((0, 0), np.float32), [0], []
    for number, (spans, speed) in enumerate(passes):
        for index, outcome in extract_frames(features, spans, jobs=jobs, speed=speed):
            if isinstance(outcome, str):
                skipped += [Skipped.of(spans[index], outcome)] * (number == 0)
                edges.append(edges[-1])
                continue
            if not frames.size:
                frames = np.empty((most, outcome.shape[1]), np.float32)
            edges.append(edges[-1] + len(outcome))
            frames[edges[-2] : edges[-1]] = outcome
    return frames[: edges[-1]], np.array(edges), skipped


def _locate(intervals: NDArray[Any], times: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each time: the interval that holds it, or else the last before; and whether it does."""
    order = np.argsort(intervals[:, 0], kind="stable")
    starts, ends = intervals[order].T
    latest = np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)
    # An earlier, longer interval may still be open after a short one within it has ended.
    longest = np.maximum.accumulate(
        np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0)
    )
    chosen = np.where(times < ends[latest], latest, longest[latest])
    return order[chosen], (starts[chosen] <= times) & (times < ends[chosen])


def _splice(
    features: FrameFeatures, frames: NDArray[Any], edges: NDArray[Any], rows: NDArray[Any]
) -> NDArray[Any]:
    after = np.searchsorted(edges, rows, side="right")[:, None]
    return features.splice(NUMPY, frames, rows, edges[after - 1], edges[after] - 1)
