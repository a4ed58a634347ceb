"""Aligned recordings as labelled frames."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus.records import Corpus, Segment, Skipped
from ..corpus.utterances import utterances_of
from ..ecoc.examples import Examples, LazyRows
from ..export.fronts import FrameFront
from ..features.extraction import extract_frames
from ..features.frames import FrameFeatures
from ..features.pieces import by_recording, sample_bounds
from ..host.protocols import FrameTransform
from ..recipe.schema import Recipe
from ..xp import NUMPY
from .dataset import Dataset, Items, Utterances
from .sources import augmentation_speeds, prepare_corpus, require_any, require_classes, skip

UNLABELLED = -1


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
    frames, edges, failed = _extract(features, utterances, speeds, jobs)
    skipped = corpus.skipped + failed

    owned, times = by_recording(segments), np.array([(s.start, s.end) for s in segments])
    y, item = np.full(len(frames), UNLABELLED, np.int32), np.zeros(len(frames), np.int32)
    for index, (first, stop) in enumerate(pairwise(edges)):
        copy, number = divmod(index, len(utterances))
        utterance = utterances[number]
        centres = np.arange(stop - first) * features.hop + features.size / 2
        own = np.array(owned[utterance.recording])
        nearest, inside = _locate(times[own], utterance.start + centres * speeds[copy] / rate)
        item[first:stop] = own[nearest]
        # Where a segment was skipped, a gap may be speech.
        silent = fill_gaps and utterance.recording.name not in unusable
        gap = numbers[silence] if silent else UNLABELLED
        y[first:stop] = np.where(inside, segment_class[own[nearest]], gap)

    labelled = np.flatnonzero(y != UNLABELLED)
    require_any(segments if len(labelled) else [], skipped)
    present, y_present = np.unique(y[labelled], return_inverse=True)
    splice = partial(_splice, features, frames, edges)
    recorded_edges = edges[: len(utterances) + 1]
    copies = np.searchsorted(edges[:: len(utterances)], labelled, side="right") - 1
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
        Examples(x, y_present, voices=copies),
        item[labelled],
        recorded,
        skipped,
        corpus.notes,
        Utterances(utterances, recorded_edges, LazyRows(splice, len(rows)), rows),
    )


def _extract(
    features: FrameFeatures, utterances: list[Segment], speeds: Sequence[float], jobs: int
) -> tuple[NDArray[Any], NDArray[Any], list[Skipped]]:
    """All frames in one array, speed by speed; where each utterance begins; and what failed."""
    most = sum(
        features.count(
            NUMPY, np.diff(sample_bounds(utterances, round(features.rate / speed)))
        ).sum()
        for speed in speeds
    )
    frames, edges, skipped = np.empty((0, 0), np.float32), [0], []
    for speed in speeds:
        for index, outcome in extract_frames(features, utterances, jobs=jobs, speed=speed):
            if isinstance(outcome, str):
                skipped += [skip(utterances[index], outcome)] * (speed == 1)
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
