"""What a corpus, table or label file holds, as plain data."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..base.errors import InputError
from ..host.protocols import Reader
from ..host.records import Corpus, Recording, Skipped, Table, Tier
from ..host.registry import make, registry
from .audio import audio_info, stream_audio
from .checking import cause_of
from .opening import read_corpus, recognise
from .preparing import prepare_corpus, prepare_table, with_one_spelling


def summarise(
    path: Path | str,
    reader: Reader | str | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    decode: bool = False,
) -> dict[str, Any]:
    """The JSON of ``speechecoc inspect``.

    ``segments`` counts the labelled intervals: in all tiers of a label file, and before any is
    found unusable. ``options`` go to a reader that is named or recognised. With ``decode`` all
    audio is read, which finds damage behind a sound header.
    """
    path = Path(path)
    if isinstance(reader, Reader):
        entry = registry().entry_of(reader)
        name = entry.name if entry else type(reader).__name__
    else:
        name = reader or recognise(path).name
        reader = cast(Reader, make("reader", name, **(options or {})))
    read = read_corpus(path, reader)
    found = _table(prepare_table(read)) if isinstance(read, Table) else _corpus(read, decode)
    return {"path": str(path), "reader": name, **found}


def _corpus(read: Corpus, decode: bool) -> dict[str, Any]:
    read = with_one_spelling(read)
    corpus = prepare_corpus(read)
    if decode:
        corpus = _decoded(corpus)
    segments = corpus.segments
    headers = [audio_info(path) for path in {segment.recording.path for segment in segments}]
    labelled = [segment for segment in read.segments if segment.label is not None]
    summary = {
        "kind": "corpus",
        "segments": len(labelled),
        "unlabelled": len(read.segments) - len(labelled),
        "transcripts": sum(bool(utterance.text) for utterance in read.utterances),
        "usable": len(segments),
        "recordings": len(headers),
        "audio_seconds": round(math.fsum(header.seconds for header in headers), 3),
        "rates": _counts(header.rate for header in headers),
        "channels": _counts(header.channels for header in headers),
        "durations": _durations([s.seconds for s in segments]),
        "labels": _counts(segment.label for segment in labelled),
        "speakers": _counts(segment.speaker for segment in read.segments),
        "folds": _counts(segment.fold for segment in read.segments),
        "splits": _counts(segment.split for segment in read.segments),
        "overlapped": sum((segment.extra or {}).get("overlap") == "1" for segment in segments),
        "problems": [_problem(item) for item in corpus.skipped],
        "notes": corpus.notes + _warnings(corpus),
    }
    return summary if read.tiers is None else summary | _label_file(read.tiers)


def _label_file(tiers: list[Tier]) -> dict[str, Any]:
    intervals = [interval for tier in tiers for interval in tier.intervals]
    return {
        "kind": "label file",
        "segments": len(intervals),
        "tiers": [{"name": tier.name, "segments": len(tier.intervals)} for tier in tiers],
        "durations": _durations([end - start for start, end, _ in intervals]),
        "labels": _counts(interval.label for interval in intervals),
    }


def _table(table: Table) -> dict[str, Any]:
    return {
        "kind": "table",
        "segments": len(table.labels or ()),
        "rows": len(table.x),
        "columns": table.columns,
        "categories": table.categories,
        "missing": int(np.isnan(table.x).sum()),
        "labels": _counts(table.labels or ()),
        "speakers": _counts(table.speakers or ()),
        "folds": _counts(table.folds or ()),
        "splits": _counts(table.splits or ()),
        "problems": [_problem(item) for item in table.skipped],
        "notes": table.notes,
    }


def _decoded(corpus: Corpus) -> Corpus:
    """Without the segments of recordings that cannot be decoded to their end."""
    damaged: dict[Recording, str] = {}
    for recording in dict.fromkeys(segment.recording for segment in corpus.segments):
        try:
            for _ in stream_audio(recording, audio_info(recording.path).rate):
                pass
        except InputError as error:
            damaged[recording] = cause_of(error, recording)
    return replace(
        corpus,
        segments=[segment for segment in corpus.segments if segment.recording not in damaged],
        skipped=corpus.skipped + [Skipped(item.name, cause) for item, cause in damaged.items()],
    )


def _warnings(corpus: Corpus) -> list[str]:
    """What would not stop a run, but could spoil its result."""
    segments = [segment for segment in corpus.segments if segment.label is not None]
    warnings = []
    if corpus.tiers is None and (unknown := sum(s.speaker is None for s in segments)):
        warnings.append(f"{unknown:,} segments have no speaker, so they are split by recording.")
    if repeats := len(segments) - len({(s.recording, s.start, s.end) for s in segments}):
        warnings.append(f"{repeats:,} segments repeat the audio and times of another.")
    for what in ("split", "fold"):
        pairs = {(s.speaker, getattr(s, what)) for s in segments if s.speaker and getattr(s, what)}
        shared = sorted(who for who, n in Counter(who for who, _ in pairs).items() if n > 1)
        if shared:
            warnings.append(f"Speakers in more than one {what}: {', '.join(shared[:10])}.")
    return warnings


def _problem(item: Skipped) -> dict[str, Any]:
    """JSON has no NaN, which a label file may give as a time."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in asdict(item).items()
    }


def _counts(values: Iterable[Any]) -> dict[str, int]:
    counted = Counter(value for value in values if value is not None)
    return {str(value): counted[value] for value in sorted(counted)}


def _durations(seconds: Sequence[float]) -> dict[str, float] | None:
    finite = [value for value in seconds if math.isfinite(value)]
    if not finite:
        return None
    figures = {"total": math.fsum, "shortest": min, "median": np.median, "longest": max}
    return {name: round(float(cast(Any, figure)(finite)), 6) for name, figure in figures.items()}
