"""A segment model over a corpus."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members, numbered
from ..corpus.labels import Labels
from ..corpus.utterances import recording_ids
from ..features.batches import map_segments
from ..features.pieces import by_recording, by_stretch, in_tasks, sample_bounds
from ..host.parallel import map_tasks, repays_processes
from ..host.records import Corpus, Segment, Skipped
from ..runtime import ModelError
from .results import Predicted
from .sessions import open_model


def predict_segments(
    path: Path, corpus: Corpus, jobs: int | None, skipped: list[Skipped]
) -> Iterator[Predicted]:
    metadata = open_model(path).metadata
    segments = _selected(corpus.segments, metadata)
    if "speaker" in metadata:
        voices = numbered(segment.speaker or segment.recording for segment in segments)
        shares = [own.tolist() for own in members(voices)]
    else:
        stretches = [indices for _, indices in by_stretch(segments)]
        seconds = [sum(segments[i].seconds for i in indices) for indices in stretches]
        shares = [list(chain(*task)) for task in in_tasks(stretches, seconds)]
    tasks = [[segments[i] for i in share] for share in shares]
    heavy = repays_processes(sum(segment.seconds for segment in segments), len(segments))
    results = map_tasks(partial(_classify, path), tasks, jobs, "Predicting", processes=heavy)
    values = np.empty((len(segments), 1 + len(metadata["labels"])), np.float32)
    causes: dict[int, str] = {}
    for share, (rows, failed) in zip(shares, results, strict=True):
        values[share] = rows
        causes |= {share[row]: cause for row, cause in failed.items()}
    groups = by_recording(segments)
    for key, (recording, own) in zip(recording_ids(list(groups)), groups.items(), strict=True):
        skipped += [Skipped.of(segments[i], causes[i]) for i in own if i in causes]
        if done := [i for i in own if i not in causes]:
            times = np.array([(segments[i].start, segments[i].end) for i in done])
            labels, rows = [segments[i].label for i in done], values[done]
            yield Predicted(key, recording, 0.0, times, rows[:, 0].astype(int), rows[:, 1:], labels)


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
        replace(s, label=names[s.label]) if s.label and names[s.label] != s.label else s
        for s in segments
        if not s.label or names[s.label]
    ]


def _classify(path: Path, segments: list[Segment]) -> tuple[NDArray[Any], dict[int, str]]:
    """Each segment's class followed by the probabilities; and by row, why there are none."""
    model = open_model(path)
    values = np.zeros((len(segments), 1 + len(model.labels)), np.float32)
    groups = by_recording(segments)
    bounds = sample_bounds(segments, model.rate)
    requests = [(recording, bounds[rows]) for recording, rows in groups.items()]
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
            return values, dict.fromkeys(range(len(segments)), f"{error}{hint}")
    causes: dict[int, str] = {}
    for rows, outcome in zip(groups.values(), each("label", "probabilities"), strict=True):
        if isinstance(outcome, str):
            causes |= dict.fromkeys(rows, outcome)
        else:
            values[rows] = outcome
    return values, causes
