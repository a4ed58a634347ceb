"""A segment model over a corpus."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..corpus.audio import audio_info
from ..corpus.labels import Labels
from ..corpus.records import Corpus, Recording, Segment, Skipped
from ..corpus.utterances import recording_ids
from ..features.batches import map_segments
from ..features.pieces import by_recording, in_tasks, sample_bounds
from ..parallel import map_tasks
from ..runtime import ModelError
from .results import Predicted
from .sessions import open_model


def predict_segments(
    path: Path, corpus: Corpus, jobs: int | None, skipped: list[Skipped]
) -> Iterator[Predicted]:
    metadata = open_model(path).metadata
    segments = _selected(corpus.segments, metadata)
    groups = [[segments[i] for i in rows] for rows in by_recording(segments).values()]
    keys = dict(
        zip(by_recording(segments), recording_ids(list(by_recording(segments))), strict=True)
    )
    seconds = [sum((s.end or 0) - s.start for s in group) for group in groups]
    if "speaker" in metadata:
        voices: dict[Any, list[Segment]] = {}
        for segment in segments:
            voices.setdefault(segment.speaker or segment.recording, []).append(segment)
        tasks = list(voices.values())
    else:
        tasks = [[s for group in task for s in group] for task in in_tasks(groups, seconds)]
    found: dict[int, NDArray[Any] | str] = {}
    results = map_tasks(
        partial(_classify, path), tasks, jobs, "Predicting", audio_seconds=sum(seconds)
    )
    for task, outcomes in zip(tasks, results, strict=True):
        found |= zip(map(id, task), outcomes, strict=True)
    for group in groups:
        recording = group[0].recording
        skipped += [
            Skipped(recording.name, str(found[id(s)]), s.start, s.end)
            for s in group
            if isinstance(found[id(s)], str)
        ]
        if done := [s for s in group if not isinstance(found[id(s)], str)]:
            rows = np.stack([found[id(s)] for s in done])
            times = np.array([(s.start, s.end) for s in done])
            length = audio_info(recording.path).seconds
            yield Predicted(
                keys[recording],
                recording,
                length,
                0.0,
                times,
                rows[:, 0].astype(int),
                rows[:, 1:],
                [s.label for s in done],
            )


def _selected(segments: list[Segment], metadata: dict[str, Any]) -> list[Segment]:
    """The same choice as in training. Unlabelled segments stay.

    Labels that training never saw may be in another alphabet, so that is judged anew.
    """
    rules = Labels(**metadata["label_rules"])
    labels = {segment.label for segment in segments if segment.label}
    if not labels <= set(metadata["corpus_labels"]):
        rules = rules.reapplied(labels)
    names = {label: rules.classify(label) for label in labels}
    return [
        replace(segment, label=names[segment.label]) if segment.label else segment
        for segment in segments
        if not segment.label or names[segment.label]
    ]


def _classify(path: Path, segments: list[Segment]) -> list[Any]:
    """For each segment: its class followed by the probabilities, or why there are none."""
    model = open_model(path)
    groups = by_recording(segments)
    bounds = sample_bounds(segments, model.rate)
    requests: list[tuple[Recording, NDArray[Any]]] = [
        (r, bounds[rows]) for r, rows in groups.items()
    ]
    extra: dict[str, NDArray[Any]] = {}

    def each(*names: str) -> list[NDArray[Any] | str]:
        def call(audio: NDArray[Any], spans: NDArray[Any]) -> NDArray[Any]:
            outputs = model.run({"audio": audio, "segments": spans} | extra)
            return np.column_stack([outputs[name] for name in names])

        return map_segments(call, requests, model.rate, model.metadata["context_samples"])

    if "speaker" in model.metadata:

        def terms(statistics: NDArray[Any]) -> list[NDArray[Any]]:
            extra["speaker"] = statistics
            return [part for part in each("speaker_terms") if not isinstance(part, str)]

        try:
            extra["speaker"] = model.accumulate_speaker(terms)
        except ModelError as error:
            hint = (
                "" if segments[0].speaker else "; name the speakers, so that recordings are pooled"
            )
            return [f"{error}{hint}"] * len(segments)
    outcomes: list[Any] = [None] * len(segments)
    for rows, outcome in zip(groups.values(), each("label", "probabilities"), strict=True):
        for position, row in enumerate(rows):
            outcomes[row] = outcome if isinstance(outcome, str) else outcome[position]
    return outcomes
