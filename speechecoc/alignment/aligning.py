"""From a corpus with transcripts to TextGrids."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import InputError, listed
from ..base.scratch import scratch_folder
from ..base.staging import Staging, result_folder
from ..corpus.audio import audio_info
from ..corpus.checking import nothing_usable
from ..corpus.opening import open_corpus, recognise
from ..corpus.preparing import prepare_corpus
from ..experiment.exporting import export_obstacle
from ..host import defaults
from ..host.description import files_named
from ..host.parallel import cluster, job_count
from ..host.protocols import Lexicon, Reader
from ..host.records import Corpus, Skipped, Utterance
from ..host.registry import make, registry
from ..reading.folders import AUDIO_SUFFIXES
from ..recipe.loading import load_recipe
from ..recipe.schema import FrameRecipe
from ..tasks.job import Job
from ..tasks.recordings import missing_bands
from ..tasks.sessions import model_file
from . import outputs
from .aligned import Aligned, align_with
from .phones import Inventory
from .report import write_report
from .training import Spoken, train
from .words import Word, open_lexicon, scripts_of

TRANSCRIPT_SUFFIXES = (".TextGrid", ".eaf", ".lab", ".txt")


@dataclass
class Alignment:
    """What ``align`` found."""

    utterances: list[Aligned] = field(default_factory=list)
    guessed: Counter[Word] = field(default_factory=Counter)
    """The words that the lexicon lacks, and how often each occurs."""
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def align(
    corpus: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    lexicon: Lexicon | str | Path | None = None,
    model: str | PathLike[str] | None = None,
    recipe: str | PathLike[str] | None = None,
    reader: str | None = None,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Alignment:
    """Give times to the words and phones of a corpus. Files are written only if ``out`` is given.

    ``lexicon`` is a dictionary file, a name such as ``"espeak:de"``, or a plugin. ``model`` is a
    frame model's file or ``"english"``; without one, ``recipe`` is trained on the corpus itself.
    ``reader`` and its ``options`` are needed only for a layout that is not recognised.
    """
    if model is not None and recipe is not None:
        raise InputError("give --model to use a model, or --recipe to train one, not both")
    # A cluster's workers have their own working folders.
    path = Path(corpus) if scheduler is None else Path(corpus).absolute()
    path = path if reader else _transcript_of(path)
    chosen = open_lexicon(lexicon or defaults.MODEL_LEXICONS.get(str(model), defaults.LEXICON))
    source = _Source(path, make("reader", reader or _layout(path), **options or {}), chosen)
    inputs = [*source.inputs, *map(Path, filter(None, [recipe, model]))]
    files = [outputs.TABLE, outputs.WORDS, outputs.GUESSES, outputs.REPORT, *source.names.values()]
    if model is None:
        files.append(outputs.MODEL)
    with ExitStack() as stack:
        staging = None
        if out is not None:
            holding = result_folder(
                Path(out), name="", files=files, inputs=inputs, overwrite=overwrite
            )
            staging = stack.enter_context(holding)
        stack.enter_context(cluster(scheduler))
        if model is None:
            folder = staging.folder if staging else stack.enter_context(scratch_folder())
            model = folder / outputs.MODEL
            model.write_bytes(source.trained(recipe or defaults.ALIGNING_RECIPE, job_count(jobs)))
        source.align(Job(model_file(Path(model)).absolute(), jobs))
        if staging is not None:
            source.write(staging)
    return source.result


class _Source:
    """A corpus whose transcripts have pronunciations."""

    def __init__(self, path: Path, reader: Reader, lexicon: Lexicon) -> None:
        corpus = open_corpus(path, reader)
        if not isinstance(corpus, Corpus):
            raise InputError(f"{path} is a table, and has no recordings to align")
        self._path, self._reader, self._corpus = path, reader, prepare_corpus(corpus)
        self.result = Alignment(skipped=self._corpus.skipped, notes=self._corpus.notes)
        self._spoken = self._with_words(lexicon)
        self.result.guessed.update(w for each in self._spoken for w in each.words if w.guessed)
        self.names = outputs.textgrid_names([each.span.recording for each in self._spoken])
        named = files_named(lexicon, folders=False)
        self.inputs = [path, *corpus.files, *self.names, *named, *registry().files]

    def _with_words(self, lexicon: Lexicon) -> list[Spoken]:
        spans, skipped = [_with_end(u) for u in self._corpus.utterances], self.result.skipped
        scripts = scripts_of([span.text or "" for span in spans], lexicon)
        spoken = []
        for span, words in zip(spans, scripts, strict=True):
            if not words:
                skipped.append(Skipped.of(span, "no words" if span.text else "no transcript"))
            elif span.seconds <= 0:
                skipped.append(Skipped.of(span, "it has no audio"))
            else:
                spoken.append(Spoken(span, words))
        if not spoken:
            raise nothing_usable(
                f"{self._path}: nothing to align. Put each recording's words in a .lab or .txt "
                "file of the same name, or in a manifest's 'text' column",
                skipped,
            )
        return spoken

    def trained(self, recipe: str | PathLike[str], jobs: int) -> bytes:
        start, final = _frame_recipe(defaults.FLAT_START_RECIPE), _frame_recipe(recipe)
        try:
            return train(start, final, self._spoken, jobs)
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None

    def align(self, job: Job) -> None:
        if job.facts["task"] != "frames":
            raise InputError(f"{job.path} is no frame model, so it cannot align")
        if unknown := Inventory(job.model.labels).unknown(each.words for each in self._spoken):
            self.result.notes.append(
                f"The model lacks the phones {listed(unknown, 20, ' ')}; any speech may be one."
            )
        job.skipped = self.result.skipped
        causes = missing_bands(job, list({each.span.recording: None for each in self._spoken}))
        job.skipped += [Skipped(recording.name, cause) for recording, cause in causes.items()]
        usable = [each for each in self._spoken if each.span.recording not in causes]
        self.result.utterances = list(align_with(job, usable))
        if not self.result.utterances:
            raise nothing_usable(f"{self._path}: nothing could be aligned", job.skipped)

    def write(self, staging: Staging) -> None:
        result, folder = self.result, staging.folder
        files = {audio: folder / name for audio, name in self.names.items()}
        kept = outputs.own_tiers(self._reader, self._corpus, list(self.names))
        outputs.write_textgrids(result.utterances, files, kept)
        outputs.write_utterances(folder / outputs.TABLE, result.utterances, self.names)
        outputs.write_words(folder / outputs.WORDS, result.utterances)
        outputs.write_guesses(folder / outputs.GUESSES, result.guessed)
        title = f"Alignment of {self._path.absolute().name}"
        write_report(
            folder / outputs.REPORT,
            title,
            result.utterances,
            result.guessed,
            result.skipped,
            result.notes,
        )


def _transcript_of(path: Path) -> Path:
    """A recording that is given alone stands for the transcript beside it."""
    if path.suffix.lower() not in AUDIO_SUFFIXES:
        return path
    beside = (
        path.with_suffix(form) for s in TRANSCRIPT_SUFFIXES for form in (s, s.lower(), s.upper())
    )
    return next((file for file in beside if file.is_file()), path)


def _layout(path: Path) -> str:
    """One line of words also looks like the header of a table, which could not be aligned."""
    name = recognise(path).name
    is_text = name == defaults.TABLE_READER and path.suffix.lower() in TRANSCRIPT_SUFFIXES
    return defaults.TRANSCRIPT_READER if is_text else name


def _with_end(span: Utterance) -> Utterance:
    seconds = audio_info(span.recording.path).seconds
    return replace(span, end=seconds if span.end is None else min(span.end, seconds))


def _frame_recipe(source: str | PathLike[str]) -> FrameRecipe:
    recipe, _ = load_recipe(source)
    if not isinstance(recipe, FrameRecipe):
        raise InputError(f'{source}: a recipe for aligning needs task = "frames"')
    if obstacle := export_obstacle(recipe):
        raise InputError(f"{source}: aligning needs a model file, but {obstacle}")
    try:
        for extractor in recipe.extractors:
            extractor.provenance()  # This fetches any weights, before the work and not after it.
    except InputError as error:
        remedy = f"--recipe {defaults.FLAT_START_RECIPE} needs no download"
        raise InputError(f"{str(error).rstrip('.')}. {remedy}") from None
    return recipe
