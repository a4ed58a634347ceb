"""A stored frame model over recordings of any length."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...corpus.checking import cause_of
from ...corpus.utterances import by_recording
from ...features.frames import Reach
from ...features.grid import FrameGrid
from ...features.pieces import cut, in_tasks, sample_bounds
from ...host.parallel import job_count, map_tasks, repays_processes
from ...host.records import Skipped, Utterance
from ...runtime import Model
from ..job import Job
from ..sessions import open_model
from .viterbi import best_paths, runs

Form = Literal["probabilities", "log_likelihood", "phones"]


@dataclass(frozen=True)
class Scored:
    """A row for each frame of an utterance, or for each phone after smoothing."""

    span: int
    times: Floats
    """``[n, 2]`` seconds in the recording."""
    classes: Ints
    values: Floats
    """``[n, classes]`` probabilities or log-likelihoods."""
    known: Floats | None


def grid_of(facts: dict[str, Any]) -> FrameGrid:
    return FrameGrid(facts["sample_rate"], facts["window_samples"], facts["hop_samples"])


def score(job: Job, spans: list[Utterance], form: Form) -> Iterator[Scored]:
    """In the order of ``spans``. Unreadable recordings are added to the job's skipped."""
    groups = [{index: spans[index] for index in rows} for rows in by_recording(spans).values()]
    seconds = [sum(span.seconds for span in group.values()) for group in groups]
    tasks = in_tasks(groups, seconds)
    # A long recording is one task, so onnxruntime gets the cores that have none.
    threads = max(job_count(job.jobs) // len(tasks), 1) if sum(seconds) > 60 else 1
    task = partial(_task, job.path, threads, form)
    heavy = repays_processes(sum(seconds), len(spans))
    for results, failed in map_tasks(task, tasks, job.jobs, "Predicting", processes=heavy):
        job.skipped += failed
        yield from results


def _task(
    path: Path, threads: int, form: Form, groups: list[dict[int, Utterance]]
) -> tuple[list[Scored], list[Skipped]]:
    model, results, skipped = open_model(path, threads), [], []
    for group in groups:
        recording = next(iter(group.values())).recording
        try:
            results += _recording(model, form, group)
        except InputError as error:
            skipped.append(Skipped(recording.name, cause_of(error, recording)))
    return _smoothed(model, results) if form == "phones" and results else results, skipped


def _smoothed(model: Model, frames: list[Scored]) -> list[Scored]:
    """A row for each phone on the best path."""
    moves = np.array(model.metadata["log_transitions"]) / model.metadata["acoustic_scale"]
    phones = []
    for each, path in zip(frames, best_paths([f.values for f in frames], moves), strict=True):
        classes, edges = runs(path)
        times = np.column_stack([each.times[edges[:-1], 0], each.times[edges[1:] - 1, 1]])
        phones.append(Scored(each.span, times, classes, np.empty((0, 0)), None))
    return phones


def _recording(model: Model, form: Form, group: dict[int, Utterance]) -> list[Scored]:
    """Each utterance in overlapping chunks, which together equal one run over the whole."""
    facts, grid = model.metadata, grid_of(model.metadata)
    period = facts.get("period_samples", grid.hop)
    reach = Reach(facts["left_context_frames"], facts["look_ahead_frames"], period)
    bounds = dict(zip(group, sample_bounds(group.values(), grid.rate).tolist(), strict=True))
    plan = np.array([(*chunk, i) for i in group for chunk in reach.chunks(grid, *bounds[i])])
    output = "probabilities" if form == "probabilities" else "log_likelihood"
    parts: dict[int, list[tuple[Ints, Floats, Floats]]] = {index: [] for index in group}
    for row, audio in cut(next(iter(group.values())).recording, grid.rate, plan[:, :2]):
        outputs = model.run({"audio": audio, "frames": plan[row, 2:4]})
        parts[plan[row, 4]].append(
            (outputs["label"], outputs[output], outputs.get("known", np.empty(0)))
        )
    results = []
    for index, span in group.items():
        classes, values, known = map(np.concatenate, zip(*parts.pop(index), strict=True))
        start, end = bounds[index]
        if form == "log_likelihood" and end - start < grid.size:
            values = values[:0]  # Kaldi has no frame for less than a window.
        times = grid.intervals(len(classes), span.start, span.start + span.seconds)
        results.append(Scored(index, times, classes, values, known if model.has_known else None))
    return results
