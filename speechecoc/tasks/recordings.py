"""What the two tasks on audio share: reading corpora, and matching their band to the model's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..corpus.band import recording_band_hz
from ..corpus.opening import open_corpus, recognise
from ..corpus.preparing import prepare_corpus, require_times
from ..corpus.utterances import by_recording
from ..host.parallel import workers_starting
from ..host.protocols import Reader
from ..host.records import Corpus, Recording, Segment, Skipped, Table, Utterance
from ..host.registry import make
from ..runtime import ModelError
from .job import Job
from .sessions import open_model
from .task import Task

Stretch = TypeVar("Stretch", Segment, Utterance)

# Audio that fills less than this share of a model's band has come through a narrower channel.
# At 16 kHz that is audio from 11 kHz or less, and not the roll-off of a codec.
LEAST_BAND_SHARE = 0.7
# Listening to a short file costs more than classifying it. If none of so many files, spread over
# the input, is narrow, the others are taken not to be.
FILES_LISTENED_TO = 100


class AudioTask(Task[Corpus]):
    def read_for_training(self, path: Path, reader: Reader | None) -> Corpus:
        corpus = open_corpus(path, reader)
        if isinstance(corpus, Table):
            raise InputError(f"{path} holds a table, which this recipe cannot use; try 'table'")
        try:
            require_times(corpus)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return prepare_corpus(corpus)

    def read_for_model(
        self, job: Job, paths: Sequence[Path], reader: str | None, options: Mapping[str, object]
    ) -> Corpus:
        with workers_starting(job.jobs, partial(_prepare_worker, job.path)):
            corpus = prepare_corpus(_read_all(list(dict.fromkeys(paths)), reader, options))
        causes = missing_bands(job, list(by_recording(corpus.segments)))
        job.skipped += corpus.skipped
        job.skipped += [Skipped(recording.name, cause) for recording, cause in causes.items()]
        return without_recordings(corpus, causes)

    def files(self, source: Corpus) -> list[Path]:
        return [*source.files, *(recording.path for recording in by_recording(source.segments))]


def without_recordings(corpus: Corpus, unwanted: Mapping[Recording, str]) -> Corpus:
    if not unwanted:
        return corpus
    return replace(
        corpus,
        segments=[s for s in corpus.segments if s.recording not in unwanted],
        utterances=[u for u in corpus.utterances if u.recording not in unwanted],
        files=[*corpus.files, *(recording.path for recording in unwanted)],
    )


def spread(recordings: Sequence[Recording], most: int) -> list[Recording]:
    places = np.linspace(0, len(recordings) - 1, min(most, len(recordings)))
    return [recordings[index] for index in places.round().astype(int)]


def band_or_rate_hz(recording: Recording) -> float:
    try:
        return recording_band_hz(recording)
    except InputError:  # It is listed when it is read for its features.
        return audio_info(recording.path).rate / 2


def missing_bands(job: Job, recordings: list[Recording]) -> dict[Recording, str]:
    model, causes = job.model, {}
    for recording in recordings:
        try:
            model.require_band(audio_info(recording.path).rate)
        except ModelError as error:
            causes[recording] = str(error)
    if "band_hz" not in model.metadata:  # Release 0.1 did not record what its models had heard.
        return causes
    trained = model.metadata["band_hz"]
    others = [recording for recording in recordings if recording not in causes]
    bands = {each: band_or_rate_hz(each) for each in spread(others, FILES_LISTENED_TO)}
    if min(bands.values(), default=trained) < LEAST_BAND_SHARE * trained:
        bands |= {each: band_or_rate_hz(each) for each in others if each not in bands}
    return causes | {
        recording: f"it holds nothing above {band:.0f} Hz, as after a telephone or upsampling, "
        f"and the model was trained on sound up to {trained:.0f} Hz; train one on such audio, "
        "or with a lower sample_rate"
        for recording, band in bands.items()
        if band < LEAST_BAND_SHARE * trained
    }


def _prepare_worker(model: Path) -> None:
    open_model(model)


def _read_all(paths: list[Path], reader: str | None, options: Mapping[str, object]) -> Corpus:
    """All inputs as one corpus. Of several, each recording's name includes its input's path."""
    parts, merged = {}, Corpus()
    for path in paths:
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
        parts[path] = corpus
    named_in = Counter(name for c in parts.values() for name in {s.speaker for s in c.segments})
    ids: set[str] = set()
    for path, corpus in parts.items():
        if twice := [u.id for u in corpus.utterances if u.id in ids]:
            raise InputError(f"{path}: the utterance id '{twice[0]}' is also in an earlier input")
        ids.update(utterance.id for utterance in corpus.utterances if utterance.id)
        folder = path if path.is_dir() else path.parent
        merged.segments += [_moved(s, path, folder, named_in) for s in corpus.segments]
        merged.utterances += [_moved(u, path, folder, named_in) for u in corpus.utterances]
        merged.skipped += corpus.skipped
        merged.files += corpus.files
    return merged


def _moved(stretch: Stretch, path: Path, folder: Path, named_in: Counter[str | None]) -> Stretch:
    recording = replace(stretch.recording, name=(folder / stretch.recording.name).as_posix())
    speaker = stretch.speaker
    if speaker and named_in[speaker] > 1:  # One name in two corpora need not be one person.
        speaker = f"{speaker} ({path.as_posix()})"
    return replace(stretch, recording=recording, speaker=speaker)
