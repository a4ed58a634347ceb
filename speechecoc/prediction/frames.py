"""A frame model over recordings of any length."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..corpus.checking import cause_of
from ..corpus.utterances import utterances_of
from ..features.pieces import by_recording, cut, in_tasks, sample_bounds
from ..host.parallel import job_count, map_tasks, repays_processes
from ..host.records import Corpus, Segment, Skipped
from ..runtime import Model
from .results import Predicted
from .sessions import open_model
from .viterbi import best_paths, runs

Form = Literal["probabilities", "log_likelihood", "phones"]
Utterances = list[tuple[str, Segment]]

CHUNK_FRAMES = 12_000


def predict_frames(
    path: Path, corpus: Corpus, form: Form, jobs: int | None, skipped: list[Skipped]
) -> Iterator[Predicted]:
    named = list(utterances_of(corpus).items())
    groups = [[named[i] for i in rows] for rows in by_recording(s for _, s in named).values()]
    seconds = [sum(s.seconds for _, s in group) for group in groups]
    tasks = in_tasks(groups, seconds)
    # A long recording is one task, so onnxruntime gets the cores that have none.
    threads = max(job_count(jobs) // len(tasks), 1) if sum(seconds) > 60 else 1
    task = partial(_task, path, threads, form)
    heavy = repays_processes(sum(seconds), len(named))
    for results, failed in map_tasks(task, tasks, jobs, "Predicting", processes=heavy):
        skipped += failed
        yield from results


def _task(
    path: Path, threads: int, form: Form, groups: list[Utterances]
) -> tuple[list[Predicted], list[Skipped]]:
    model, results, skipped = open_model(path, threads), [], []
    for group in groups:
        recording = group[0][1].recording
        try:
            results += _recording(model, form, group)
        except InputError as error:
            skipped.append(Skipped(recording.name, cause_of(error, recording)))
    return _smoothed(model, results) if form == "phones" and results else results, skipped


def _smoothed(model: Model, frames: list[Predicted]) -> list[Predicted]:
    """A row for each phone on the best path."""
    moves = np.array(model.metadata["log_transitions"]) / model.metadata["acoustic_scale"]
    phones = []
    for each, path in zip(frames, best_paths([f.values for f in frames], moves), strict=True):
        classes, edges = runs(path)
        times = np.column_stack([each.times[edges[:-1], 0], each.times[edges[1:] - 1, 1]])
        phones.append(replace(each, times=times, classes=classes, values=np.empty((0, 0))))
    return phones


def _recording(model: Model, form: Form, group: Utterances) -> list[Predicted]:
    """Each utterance in overlapping chunks, which together equal one run over the whole."""
    facts, recording = model.metadata, group[0][1].recording
    size, hop = facts["window_samples"], facts["hop_samples"]
    bounds = sample_bounds((segment for _, segment in group), model.rate)
    chunks = []
    for owner, (start, stop) in enumerate(bounds.tolist()):
        count = max(1, 1 + (stop - start - size) // hop)
        for first in range(0, count, CHUNK_FRAMES):
            last = min(first + CHUNK_FRAMES, count)
            base = max(0, first - facts["left_context_frames"])
            end = min(stop, start + (last + facts["look_ahead_frames"]) * hop + size)
            chunks.append((start + base * hop, end, first - base, last - base, owner))
    plan = np.array(chunks, np.int64)
    output = "probabilities" if form == "probabilities" else "log_likelihood"
    parts: list[list[tuple[Any, Any]]] = [[] for _ in group]
    for index, audio in cut(recording, model.rate, plan[:, :2]):
        outputs = model.run({"audio": audio, "frames": plan[index, 2:4]})
        parts[plan[index, 4]].append((outputs["label"], outputs[output]))
    results = []
    for (key, utterance), (start, stop), part in zip(group, bounds, parts, strict=True):
        classes, values = map(np.concatenate, zip(*part, strict=True))
        part.clear()
        # A frame stands for the hop around its centre; the outer ones reach the ends.
        edges = (
            utterance.start + (np.arange(len(classes) + 1) * hop + (size - hop) / 2) / model.rate
        )
        edges[0], edges[-1] = utterance.start, utterance.end
        if form == "log_likelihood" and stop - start < size:
            values = values[:0]  # Kaldi has no frame for less than a window.
        times: NDArray[Any] = np.stack([edges[:-1], edges[1:]], axis=1)
        results.append(Predicted(key, recording, utterance.start, times, classes, values))
    return results
