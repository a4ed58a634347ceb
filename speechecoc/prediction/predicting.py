"""From input paths and a model file to output files."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.columns import write_csv
from ..base.errors import InputError
from ..base.outputs import check_writable
from ..base.staging import staged_files
from ..corpus.conditions import Conditions
from ..host.protocols import Writer
from ..host.records import Skipped
from ..host.registry import make, registry
from ..tasks.job import Job
from ..tasks.named import TASKS

log = logging.getLogger("speechecoc")


def predict(
    model: str | PathLike[str],
    inputs: Sequence[str | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    select: str | list[str] | None = None,
    map: str | Mapping[str, str] | None = None,
    where: Conditions | None = None,
    tier: str | None = None,
    reader: str | None = None,
    options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
) -> list[Skipped]:
    """Write predictions in the format of ``out``'s suffix, or print CSV. Returns what was skipped.

    Labels are chosen as in training, unless ``select``, ``map`` or ``where`` says otherwise; those
    left out are logged. ``tier`` names the new tier of a TextGrid.
    ``reader`` and its ``options`` are needed only for a layout that is not recognised.
    """
    job, paths = Job(Path(model), jobs, select, map, where), [Path(each) for each in inputs]
    task = TASKS[job.facts["task"]]
    if out is None and tier is not None:
        raise InputError("--tier names a tier of a TextGrid, so give --out FILE.TextGrid")
    if out is not None:
        target, writer = Path(out), _writer(Path(out), tier)
        check_writable([target])
    source = task.read_for_model(job, paths, reader, options or {})
    try:
        predictions = task.predictions(job, source)
    except InputError as error:
        raise InputError(f"{', '.join(str(path) for path in paths[:3])}: {error}") from None
    if out is None:
        write_csv(None, *predictions.table())
    else:
        predictions.files = task.files(source)
        files = writer.paths(target, predictions)
        read = [job.path, *paths, *predictions.files, *registry().files]
        with staged_files(files or [target], inputs=read, overwrite=overwrite) as staging:
            writer.write(predictions, target, {file: staging.path(file) for file in files})
    for note in job.notes:
        log.warning("%s", note)
    if job.unknown:
        log.warning("Left unclassified, as none of the model's classes: %s.", f"{job.unknown:,}")
    return job.skipped


def _writer(out: Path, tier: str | None) -> Writer:
    name = out.suffix.lower().removeprefix(".")
    entries = (entry for entry in registry().entries() if entry.kind == "writer")
    if not any(entry.name == name for entry in entries):
        known = " or ".join(f".{each}" for each in registry().names("writer"))
        raise InputError(f"{out}: the suffix gives the format, and must be {known}")
    writer: Writer = make("writer", name, **({} if tier is None else {"tier": tier}))
    return writer
