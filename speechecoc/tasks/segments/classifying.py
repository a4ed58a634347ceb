"""A stored segment model over a corpus."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.groups import members, numbered
from ...corpus.utterances import by_recording
from ...features.batches import Failure, Surroundings, map_segments
from ...features.pieces import by_stretch, in_tasks, sample_bounds
from ...host.parallel import map_tasks, repays_processes
from ...host.records import Segment, Skipped
from ...runtime import ModelError
from ..job import Job
from ..sessions import open_model
from .nucleus import narrowed


class Classified(NamedTuple):
    kept: Ints
    """The segments that have a result, ascending."""
    segments: list[Segment]
    """Those, as they were classified: a bare recording may have been cut to its vowel."""
    classes: Ints
    probabilities: Floats
    known: Floats | None


def classify(job: Job, given: list[Segment]) -> Classified:
    """The other segments are added to the job's skipped."""
    usable = narrowed(job, given)
    segments = list(usable.values())
    if "speaker" in job.facts:
        voices = numbered(segment.speaker or segment.recording for segment in segments)
        shares = [own.tolist() for own in members(voices)]
    else:
        stretches = [indices for _, indices in by_stretch(segments)]
        seconds = [sum(segments[i].seconds for i in indices) for indices in stretches]
        shares = [list(chain(*task)) for task in in_tasks(stretches, seconds)]
    tasks = [[segments[i] for i in share] for share in shares]
    heavy = repays_processes(sum(segment.seconds for segment in segments), len(segments))
    results = map_tasks(partial(_task, job.path), tasks, job.jobs, "Predicting", processes=heavy)
    values = np.empty((len(segments), 1 + len(job.model.labels) + job.model.has_known), np.float32)
    failures: dict[int, Failure] = {}
    for share, (rows, failed) in zip(shares, results, strict=True):
        values[share] = rows
        failures |= {share[row]: failure for row, failure in failed.items()}
    job.skipped += [Skipped.of(segments[i], failures[i].cause) for i in sorted(failures)]
    kept = np.delete(np.arange(len(segments)), list(failures))
    return Classified(
        kept=np.array(list(usable), np.int64)[kept],
        segments=[segments[index] for index in kept.tolist()],
        classes=values[kept, 0].astype(np.int64),
        probabilities=values[kept, 1 : 1 + len(job.model.labels)],
        known=values[kept, -1] if job.model.has_known else None,
    )


def _task(path: Path, segments: list[Segment]) -> tuple[Floats, dict[int, Failure]]:
    """Each segment's class, probabilities and ``known``; and by row, why there are none."""
    model = open_model(path)
    values = np.zeros((len(segments), 1 + len(model.labels) + model.has_known), np.float32)
    groups = by_recording(segments)
    bounds = sample_bounds(segments, model.rate)
    requests = [(recording, bounds[rows]) for recording, rows in groups.items()]
    around = Surroundings(model.metadata["context_samples"], model.metadata.get("period_samples"))
    extra: dict[str, Floats] = {}

    def each(*names: str) -> list[Floats | Failure]:
        def call(audio: Floats, spans: Ints) -> Floats:
            outputs = model.run({"audio": audio, "segments": spans, **extra})
            return np.column_stack([outputs[name] for name in names])

        return map_segments(call, requests, model.rate, around)

    if "speaker" in model.metadata:

        def terms(statistics: Floats) -> list[Floats]:
            extra["speaker"] = statistics
            return [part for part in each("speaker_terms") if not isinstance(part, Failure)]

        try:
            extra["speaker"] = model.accumulate_speaker(terms)
        except ModelError as error:
            cause = str(error)
            if not segments[0].speaker:
                cause += "; name the speakers, so that recordings are pooled"
            return values, dict.fromkeys(range(len(segments)), Failure(cause))
    failures: dict[int, Failure] = {}
    outcomes = each("label", "probabilities", *(["known"] if model.has_known else []))
    for rows, outcome in zip(groups.values(), outcomes, strict=True):
        if isinstance(outcome, Failure):
            failures |= dict.fromkeys(rows, outcome)
        else:
            values[rows] = outcome
    return values, failures
