"""From a corpus to its measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..base.columns import write_csv
from ..base.errors import InputError, listed
from ..base.groups import numbered
from ..base.limits import MAX_MEASURED_POINTS, MAX_MEASURED_SECONDS
from ..base.outputs import check_writable
from ..base.staging import staged_files
from ..corpus.checking import nothing_usable
from ..corpus.conditions import Conditions
from ..corpus.context import stresses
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
from . import normalization, quality, verdict, voicing
from .corrections import REJECT, Corrections, token_ids
from .outputs import Outputs
from .result import Measurements
from .tracker_rows import FORMANT_VALUES
from .tracks import CORE, F0, Plan, track

WHOLE_TRACK = tuple(range(0, 101, 5))
SHOWN_NAMES = 60
LOWEST_CEILING_HZ, HIGHEST_CEILING_HZ = 2500, 10_000


@dataclass
class _Chosen:
    """The tokens to measure."""

    corpus: Corpus
    stress: list[str]
    are_vowels: bool


def measure(
    corpus: Corpus | Path | str,
    *,
    at: Sequence[float] = (20, 50, 80),
    select: str | Sequence[str] = "vowels",
    fold_stress: bool = False,
    alphabet: str = "auto",
    where: Conditions | None = None,
    classes: Mapping[str, Conditions] | None = None,
    speakers: Path | str | None = None,
    ceiling_hz: float | None = None,
    pitch_floor_hz: float | None = None,
    pitch_ceiling_hz: float | None = None,
    corrections: Path | str | None = None,
    tracker: FormantTracker | Mapping[str, Any] | str | None = None,
    reader: Reader | Mapping[str, Any] | str | None = None,
    out: Path | str | None = None,
    report: bool = True,
    overwrite: bool = False,
    jobs: int | None = None,
) -> Measurements:
    """Measure formants, F0 and intensity ``at`` percentages of each selected segment.

    ``select`` is ``"vowels"``, ``"all"``, a list of labels or a regular expression. ``where``,
    ``classes`` and ``speakers`` are as in a recipe's ``[labels]``. Without ``ceiling_hz`` a ceiling
    is chosen for each token, and without pitch limits they follow the speaker. ``corrections`` is
    the file that the report saves. ``tracker`` and ``reader`` are each a plugin, its name, or a
    table of its ``name`` and options. Given ``out``, the table is written there as CSV. Beside it
    go the tables of tokens and means and, with ``report``, the page and the charts.
    """
    percent = _checked_points(at)
    if ceiling_hz is not None and not LOWEST_CEILING_HZ <= ceiling_hz <= HIGHEST_CEILING_HZ:
        raise InputError(
            f"the ceiling must be from {LOWEST_CEILING_HZ} to {HIGHEST_CEILING_HZ} Hz, "
            f"not {ceiling_hz:g}"
        )
    rules = Labels.from_options(  # Each row shows its own label, and no map could merge two.
        {"select": select, "fold_stress": fold_stress, "alphabet": alphabet, "keep_case": True}
        | {"where": where, "classes": classes, "speakers": speakers and str(speakers)}
    )
    limits = voicing.given_limits(pitch_floor_hz, pitch_ceiling_hz)
    trackers = [
        default_tracker() if tracker is None else chosen_tracker(tracker),
        default_tracker(),
    ]
    if limits:
        trackers = [each.with_pitch_limits(*limits) for each in trackers]
    plan = Plan(trackers[0], trackers[1], percent, ceiling_hz)
    reviewed = (
        Corrections.read(Path(corrections), plan.candidates) if corrections else Corrections()
    )
    outputs = None if out is None else Outputs.beside(Path(out), report)
    check_writable(outputs.files if outputs else [])
    with workers_starting(jobs, partial(_prepare, report and out is not None)):
        whole = corpus if isinstance(corpus, Corpus) else _opened(corpus, reader)
        try:
            chosen = _selected(whole, rules)
        except InputError as error:
            raise error if whole is corpus else InputError(f"{corpus}: {error}") from None
    measured = partial(_measure, chosen, plan, percent, limits, reviewed, jobs)
    if outputs is None:
        return measured()
    inputs = [*_inputs(corpus, whole), *(Path(file) for file in (speakers, corrections) if file)]
    with staged_files(
        outputs.files, folders=outputs.folders, inputs=inputs, overwrite=overwrite
    ) as staging:
        measurements, staged = measured(), Outputs(staging.path(outputs.table))
        write_csv(staged.table, measurements.header, measurements.blocks())
        write_csv(staged.tokens, *measurements.token_table())
        write_csv(staged.summary, *measurements.summary_table())
        if report:
            from .report import write_report

            write_report(staged, measurements, jobs)
    return measurements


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


def _selected(corpus: Corpus, rules: Labels) -> _Chosen:
    """The segments to measure, under their classes. Those without a label all count."""
    require_times(corpus)
    corpus = prepare_corpus(corpus)
    if not corpus.segments:
        raise nothing_usable("there is no segment to measure", corpus.skipped)
    selection = Selection.of(rules, corpus.segments)
    wanted, skipped = [], list(corpus.skipped)
    for segment in corpus.segments:
        if segment.label and not selection.class_of(segment):
            continue
        if segment.seconds <= MAX_MEASURED_SECONDS:
            wanted.append(segment)
        else:
            cause = f"longer than {MAX_MEASURED_SECONDS} s; label the vowels within it"
            skipped.append(Skipped.of(segment, cause))
    renaming = rules.fold_stress or bool(rules.classes)
    segments = selection.apply(_with_origin(segment, renaming) for segment in wanted)
    stress = stresses(selection.rules, selection.counts)
    return _Chosen(
        Corpus(segments, skipped, [*corpus.notes, *selection.notes()]),
        [stress.get(segment.label or "", "") for segment in wanted],
        rules.select == "vowels" and bool(selection.counts),
    )


def _with_origin(segment: Segment, renaming: bool) -> Segment:
    """With columns for its channel, and for its label in the corpus."""
    extra = {}
    if renaming and segment.label is not None:
        extra["original_label"] = segment.label
    if segment.recording.channel is not None:
        extra["channel"] = str(segment.recording.channel + 1)
    return replace(segment, extra={**(segment.extra or {}), **extra}) if extra else segment


def _measure(
    chosen: _Chosen,
    plan: Plan,
    percent: list[float],
    pitch_limits: voicing.Limits | None,
    corrections: Corrections,
    jobs: int | None,
) -> Measurements:
    corpus = chosen.corpus
    if not corpus.segments:
        raise nothing_usable("there is no segment to measure", corpus.skipped)
    ids = token_ids(corpus.segments)
    notes = corpus.notes + corrections.notes(ids)
    voices = numbered(segment.speaker or segment.recording for segment in corpus.segments)
    picked = corrections.picked(ids, plan.candidates)
    tracks, kept, unreadable = track(plan, corpus.segments, voices, picked, jobs)
    if tracks is None:
        raise nothing_usable("there is no segment to measure", corpus.skipped + unreadable)
    segments, ids = [corpus.segments[i] for i in kept], [ids[i] for i in kept]
    voices, labels = voices[kept], numbered(segment.label for segment in segments)

    voicing.unvoice_silence(tracks, segments, voices)
    if pitch_limits is None:
        voicing.follow_speakers(tracks, plan, segments, voices, jobs)
    doubt = quality.doubt(tracks, voices, labels)
    choices = np.array([corrections.choices.get(token, "") for token in ids])
    doubt[choices != ""] = 0
    tracks.values[choices == REJECT, :, : len(FORMANT_VALUES)] = np.nan
    tracks.values[choices == REJECT, :, F0] = np.nan
    scales = normalization.by_speaker(tracks.values[:, : len(CORE), :3], voices, labels)
    measured = Measurements(
        segments=segments,
        ids=ids,
        stress=[chosen.stress[index] for index in kept],
        percent=percent,
        tracks=tracks,
        voices=voices,
        scales=scales,
        doubt=doubt,
        flag=doubt > quality.FLAGGED_DOUBT,
        corrections=corrections,
        skipped=corpus.skipped + unreadable,
        notes=notes + _speaker_notes(segments, scales.refused),
    )
    measured.warnings = verdict.warnings(measured, chosen.are_vowels)
    return measured


def _speaker_notes(segments: list[Segment], refused: list[int]) -> list[str]:
    notes = []
    if any(not segment.speaker for segment in segments):
        notes.append("Where no speaker is known, each recording counts as one.")
    if refused:
        names = [segments[index].speaker or segments[index].recording.name for index in refused]
        notes.append(
            f"No Lobanov or Nearey values for speakers with fewer than "
            f"{normalization.FEWEST_LABELS} different labels: {listed(names, SHOWN_NAMES)}."
        )
    return notes
