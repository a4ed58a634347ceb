"""From a corpus to its measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..base.columns import write_csv
from ..base.errors import InputError, listed
from ..base.groups import numbered
from ..base.limits import MAX_MEASURED_POINTS, MAX_MEASURED_SECONDS
from ..base.outputs import check_writable
from ..base.staging import staged_files
from ..corpus.checking import nothing_usable
from ..corpus.labels import Labels
from ..corpus.opening import open_corpus
from ..corpus.preparing import prepare_corpus, require_times
from ..corpus.selection import Selection
from ..corpus.utterances import by_recording
from ..host.parallel import workers_starting
from ..host.protocols import FormantTracker, Reader
from ..host.records import Corpus, Segment, Skipped
from ..host.registry import registry
from ..host.tracking import chosen_tracker, default_tracker
from . import normalization, quality
from .result import TITLE, Measurements
from .tracks import track

WHOLE_TRACK = tuple(range(0, 101, 5))
SHOWN_NAMES = 60
LOWEST_CEILING_HZ, HIGHEST_CEILING_HZ = 2500, 10_000
HEAD_BYTES = 1024
"""A report's title lies within this much of its start."""


def measure(
    corpus: Corpus | Path | str,
    *,
    at: Sequence[float] = (20, 50, 80),
    select: str | Sequence[str] = "vowels",
    fold_stress: bool = False,
    alphabet: str = "auto",
    ceiling_hz: float | None = None,
    tracker: FormantTracker | Mapping[str, Any] | str | None = None,
    reader: Reader | Mapping[str, Any] | str | None = None,
    out: Path | str | None = None,
    report: bool = True,
    overwrite: bool = False,
    jobs: int | None = None,
) -> Measurements:
    """Measure formants, F0 and intensity ``at`` percentages of each selected segment.

    ``select`` is ``"vowels"``, ``"all"``, a list of labels or a regular expression. Without
    ``ceiling_hz`` a ceiling is chosen for each token. ``tracker`` and ``reader`` are each a
    plugin, its name, or a table of its ``name`` and options. Given ``out``, the table is written
    there as CSV and, with ``report``, a page of the same name beside it.
    """
    percent = _checked_points(at)
    if ceiling_hz is not None and not LOWEST_CEILING_HZ <= ceiling_hz <= HIGHEST_CEILING_HZ:
        raise InputError(
            f"the ceiling must be from {LOWEST_CEILING_HZ} to {HIGHEST_CEILING_HZ} Hz, "
            f"not {ceiling_hz:g}"
        )
    rules = Labels.from_options(  # Each row shows its own label, and no map could merge two.
        {"select": select, "fold_stress": fold_stress, "alphabet": alphabet, "keep_case": True}
    )
    tracker = default_tracker() if tracker is None else chosen_tracker(tracker)
    files = [] if out is None else _output_files(Path(out), report)
    check_writable(files)
    with workers_starting(jobs, partial(_prepare, report and out is not None)):
        whole = corpus if isinstance(corpus, Corpus) else _opened(corpus, reader)
        try:
            chosen = _selected(whole, rules)
        except InputError as error:
            raise error if whole is corpus else InputError(f"{corpus}: {error}") from None
    if not files:
        return _measure(chosen, tracker, percent, ceiling_hz, jobs)
    with staged_files(files, inputs=_inputs(corpus, whole), overwrite=overwrite) as staging:
        measurements = _measure(chosen, tracker, percent, ceiling_hz, jobs)
        if report:
            from .report import write_with_report

            write_with_report(staging.path(files[0]), measurements, jobs)
        else:
            write_csv(staging.path(files[0]), measurements.header, measurements.blocks())
    return measurements


def _output_files(table: Path, report: bool) -> list[Path]:
    """The table and its report. An old table's report goes with it, even if no new one comes."""
    if table.suffix.lower() != ".csv" or table.is_dir():
        raise InputError(f"{table}: the table is written as CSV, so name a .csv file")
    page = table.with_suffix(".html")
    return [table, page] if report or (table.exists() and _is_report(page)) else [table]


def _is_report(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return f"<title>{TITLE}</title>".encode() in file.read(HEAD_BYTES)


def _inputs(given: Corpus | Path | str, corpus: Corpus) -> list[Path]:
    audio = [recording.path for recording in by_recording([*corpus.segments, *corpus.utterances])]
    named = [] if isinstance(given, Corpus) else [Path(given)]
    return [*named, *corpus.files, *audio, *registry().files]


def _prepare(report: bool) -> None:
    """Import what a worker will need."""
    default_tracker()
    import_module("scipy.fft")
    import_module("scipy.linalg")
    if report:
        import_module(".report", __package__)


def _opened(path: Path | str, reader: Reader | Mapping[str, Any] | str | None) -> Corpus:
    corpus = open_corpus(path, None if reader is None else Reader.coerce(reader))
    if not isinstance(corpus, Corpus):
        raise InputError(f"{path} is a table of features; measuring needs recordings")
    return corpus


def _checked_points(at: Sequence[float]) -> list[float]:
    percent = list(dict.fromkeys(map(float, at)))
    if not 1 <= len(percent) <= MAX_MEASURED_POINTS:
        raise InputError(f"give 1 to {MAX_MEASURED_POINTS} percentages, not {len(percent):,}")
    for value in percent:
        if not 0 <= value <= 100:
            raise InputError(f"a percentage must be from 0 to 100, not {value:g}")
    if len(percent) > 1 and max(percent) < 1:
        raise InputError("the points are percentages, not fractions: the middle is 50")
    return percent


def _selected(corpus: Corpus, rules: Labels) -> Corpus:
    """The segments to measure, under their folded labels. Those without a label all count."""
    require_times(corpus)
    corpus = prepare_corpus(corpus)
    if not corpus.segments:
        return corpus
    selection = Selection.of(rules, (segment.label for segment in corpus.segments))
    wanted = [s for s in corpus.segments if not s.label or selection.classes[s.label]]
    segments, skipped = [], list(corpus.skipped)
    for segment in selection.apply(_with_origin(s, rules.fold_stress) for s in wanted):
        if segment.seconds <= MAX_MEASURED_SECONDS:
            segments.append(segment)
        else:
            cause = f"longer than {MAX_MEASURED_SECONDS} s; label the vowels within it"
            skipped.append(Skipped.of(segment, cause))
    return Corpus(segments, skipped, [*corpus.notes, *selection.notes()])


def _with_origin(segment: Segment, folding: bool) -> Segment:
    """With columns for its channel, and for its label before folding."""
    extra = {}
    if folding and segment.label is not None:
        extra["original_label"] = segment.label
    if segment.recording.channel is not None:
        extra["channel"] = str(segment.recording.channel + 1)
    return replace(segment, extra={**(segment.extra or {}), **extra}) if extra else segment


def _measure(
    corpus: Corpus,
    tracker: FormantTracker,
    percent: list[float],
    ceiling_hz: float | None,
    jobs: int | None,
) -> Measurements:
    if not corpus.segments:
        raise nothing_usable("there is no segment to measure", corpus.skipped)
    voices = numbered(segment.speaker or segment.recording for segment in corpus.segments)
    tracks, kept, unreadable = track(tracker, corpus.segments, voices, percent, ceiling_hz, jobs)
    segments, voices = [corpus.segments[index] for index in kept], voices[kept]
    skipped, notes = corpus.skipped + unreadable, corpus.notes
    if not segments:
        raise nothing_usable("there is no segment to measure", skipped)

    labels = numbered(segment.label for segment in segments)
    hz = tracks.values[:, [tracks.percent.index(value) for value in percent], :3]
    lobanov, nearey, refused = normalization.by_speaker(hz, voices, labels)
    if any(not segment.speaker for segment in segments):
        notes.append("Where no speaker is known, each recording counts as one.")
    if refused:
        names = [segments[index].speaker or segments[index].recording.name for index in refused]
        notes.append(
            f"No Lobanov or Nearey values for speakers with fewer than "
            f"{normalization.FEWEST_LABELS} different labels: {listed(names, SHOWN_NAMES)}."
        )
    doubt = quality.doubt(tracks, voices, labels)
    flag = quality.flags(doubt)
    return Measurements(
        segments, percent, tracks, voices, lobanov, nearey, doubt, flag, skipped, notes
    )
