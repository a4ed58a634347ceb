"""From input paths and a model file to an output file."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.outputs import refuse_existing
from ..corpus.audio import audio_info
from ..corpus.checking import check_segments, nothing_usable
from ..corpus.opening import open_corpus, recognise
from ..features.pieces import by_recording
from ..host.parallel import workers_starting
from ..host.records import Corpus, Recording, Skipped, Table
from ..host.registry import make
from ..runtime import Model, ModelError
from . import writers
from .frames import Form, predict_frames
from .results import Predicted
from .segments import predict_segments
from .sessions import open_model
from .tables import predict_tables

FORMS: dict[str, Form] = {
    ".csv": "probabilities",
    ".textgrid": "phones",
    ".ctm": "phones",
    ".ark": "log_likelihood",
}
SUFFIXES = {
    "table": (".csv",),
    "segments": (".csv", ".TextGrid", ".ctm"),
    "frames": (".csv", ".TextGrid", ".ctm", ".ark"),
}


def predict(
    model: str | PathLike[str],
    inputs: Sequence[str | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    reader: str | None = None,
    options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
) -> list[Skipped]:
    """Write predictions in the format of ``out``'s suffix, or print CSV. Returns what was skipped.

    ``reader`` and its ``options`` are needed only for a layout that is not recognised.
    """
    file, paths, target = Path(model), list(map(Path, inputs)), None if out is None else Path(out)
    loaded = open_model(file)
    task, suffix = loaded.metadata["task"], target.suffix.lower() if target else ".csv"
    if suffix not in map(str.lower, SUFFIXES[task]):
        raise InputError(f"{out}: a model of {task} writes {' or '.join(SUFFIXES[task])}")
    if target is not None:
        refuse_existing(writers.kaldi_paths(target) if suffix == ".ark" else [target], overwrite)
    if task == "table":
        return predict_tables(loaded, paths, target, reader or "table", options or {})

    with workers_starting(jobs, partial(_prepare, file)):
        corpus = _usable(loaded, _read(paths, reader, options or {}))
    skipped = list(corpus.skipped)
    grids = {}
    if target is not None and suffix == ".textgrid":
        grids = writers.textgrid_paths(target, list(by_recording(corpus.segments)))
        refuse_existing(grids.values(), overwrite)
    if task == "frames":
        results = predict_frames(file, corpus, FORMS[suffix], jobs, skipped)
    else:
        results = predict_segments(file, corpus, jobs, skipped)
    results = _at_least_one(results, skipped)
    if target is None or suffix == ".csv":
        labelled = task == "segments" and any(segment.label for segment in corpus.segments)
        channels = any(segment.recording.channel is not None for segment in corpus.segments)
        writers.write_table(target, results, loaded.labels, labelled, channels)
    elif suffix == ".textgrid":
        writers.write_textgrids(grids, results, loaded.labels)
    else:
        (writers.write_ark if suffix == ".ark" else writers.write_ctm)(
            target, results, loaded.labels
        )
    return skipped


def _prepare(model: Path) -> None:
    open_model(model)


def _read(paths: list[Path], reader: str | None, options: Mapping[str, Any]) -> Corpus:
    """All inputs as one corpus. Of several, each recording's name includes its input's path."""
    merged = Corpus([])
    for number, path in enumerate(dict.fromkeys(paths)):
        try:
            named = reader or options
            chosen = make("reader", reader or recognise(path).name, **options) if named else None
            corpus = open_corpus(path, chosen)
        except InputError as error:
            if len(paths) == 1:
                raise
            merged.skipped.append(Skipped(str(path), str(error).removeprefix(f"{path}: ")))
            continue
        if isinstance(corpus, Table):
            raise InputError(f"{path} is a table, but this model needs recordings")
        if len(paths) == 1:
            return corpus
        folder = path if path.is_dir() else path.parent

        def moved(segment: Any, folder: Path = folder, number: int = number) -> Any:
            name = (folder / segment.recording.name).as_posix()
            # One name in two corpora need not be one person.
            speaker = segment.speaker and f"{number}/{segment.speaker}"
            return replace(
                segment, recording=replace(segment.recording, name=name), speaker=speaker
            )

        merged.segments += map(moved, corpus.segments)
        merged.skipped += corpus.skipped
        if twice := {u.id for u in merged.utterances} & {u.id for u in corpus.utterances if u.id}:
            raise InputError(
                f"{path}: the utterance id '{twice.pop()}' is also in an earlier input"
            )
        merged.utterances += map(moved, corpus.utterances)
    return merged


def _usable(model: Model, corpus: Corpus) -> Corpus:
    corpus = check_segments(corpus)
    narrow: set[Recording] = set()
    for recording in by_recording(corpus.segments):
        try:
            model.require_band(audio_info(recording.path).rate)
        except ModelError as error:
            narrow.add(recording)
            corpus.skipped.append(Skipped(recording.name, str(error)))
    if not narrow:
        return corpus
    return replace(corpus, segments=[s for s in corpus.segments if s.recording not in narrow])


def _at_least_one(results: Iterator[Predicted], skipped: list[Skipped]) -> Iterator[Predicted]:
    """Fail before anything is written if there is nothing to write."""
    if (first := next(results, None)) is not None:
        return itertools.chain([first], results)
    raise nothing_usable("nothing could be classified", skipped)
