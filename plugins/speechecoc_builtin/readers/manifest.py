"""A table with a row for each segment."""

import math
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import speechecoc as se

from .delimited import Sheet, column_key, peek_header, read_delimited
from .json_lines import is_json_lines, json_sheet
from .numerals import MISSING, DecimalMark

# Each field's own name comes first and wins over the others.
NAMES = {
    "audio": (
        *("audio", "audio_file", "audio_path", "audio_filepath", "wav", "wav_file", "wav_path"),
        *("file", "filename", "file_name", "filepath", "file_path", "path", "recording"),
    ),
    "label": ("label", "class", "vowel", "phone", "phoneme"),
    "start": ("start", "start_time", "begin", "begin_time", "onset", "tmin", "xmin"),
    "end": ("end", "end_time", "stop", "stop_time", "tmax", "xmax"),
    "speaker": ("speaker", "speaker_id", "talker", "spk", "participant", "subject"),
    "fold": ("fold",),
    "split": ("split",),
    "channel": ("channel",),
    "text": (
        *("text", "transcript", "transcription", "sentence", "normalized_text"),
        *("normalised_text", "raw_text", "orthography"),
    ),
}
SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3}
SIDES = {"a": 0, "l": 0, "left": 0, "b": 1, "r": 1, "right": 1}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_AUDIO_CELL = re.compile(
    f"({'|'.join(map(re.escape, se.reading.AUDIO_SUFFIXES))})\\b", re.IGNORECASE
)


class Manifest(se.Reader):
    """A table of audio and any of label, text, start, end, speaker, fold and split."""

    last_resort: ClassVar[bool] = True
    more_names: ClassVar[dict[str, tuple[str, ...]]] = {"speaker": ("client_id",)}
    """For a field that has none of its usual columns, other names in order of preference."""

    columns: dict[str, str] | None = None
    """The file's name for a column, as in ``{ label = "Vowel" }``."""
    decimal: DecimalMark | None = None
    """The decimal mark, for a file whose numbers leave it open."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if not path.is_file() or path.suffix.lower() in (
            *se.reading.AUDIO_SUFFIXES,
            ".arff",
            ".textgrid",
        ):
            return False
        if is_json_lines(path):
            start = se.reading.peek(path)
            named_keys = any(f'"{name}"' in start for name in NAMES["audio"])
            return named_keys and bool(_AUDIO_CELL.search(start))
        header = peek_header(path, NAMES["audio"]) or []
        if "audio" in header:
            return True
        # A feature table may also have a column of file names, but it has many of numbers.
        named = set(header) & set(NAMES["audio"]) or (header and path.suffix.lower() == ".csv")
        timed = set(header) & set(NAMES["start"])
        return bool(
            named and (timed or len(header) < 6) and _AUDIO_CELL.search(se.reading.peek(path))
        )

    @classmethod
    def gives_way(cls, path: Path) -> bool:
        """A column called ``audio`` is this program's own form; other names are a guess."""
        return path.is_dir() or "audio" not in (peek_header(path, NAMES["audio"]) or ())

    def read(self, path: Path) -> se.Corpus:
        return self.read_table(path, path.parent, "")

    def read_table(self, path: Path, root: Path, folder: str) -> se.Corpus:
        """A table whose paths start from ``folder``, which is within the corpus at ``root``."""
        if is_json_lines(path):
            sheet = json_sheet(path)
        else:
            names = [name for group in NAMES.values() for name in group]
            names += (self.columns or {}).values()
            sheet = read_delimited(path, header=True, names=names, decimal=self.decimal)
        where = self._columns(sheet)
        blank = [""] * len(sheet)
        cells = {field: sheet.text(where[field]) if field in where else blank for field in NAMES}
        for field in ("label", "speaker", "fold"):
            cells[field] = _whole_numbers(cells[field])
        starts, ends = _times(sheet, where)
        channels = _channels(sheet, cells["channel"])
        others = {
            name: sheet.text(column)
            for column, name in enumerate(sheet.header or ())
            if name and column not in {where[field] for field in where if field != "text"}
        }
        corpus = se.Corpus([], sheet.skipped, sheet.notes)
        locate = cache(lambda name, channel: _recording(root, folder, name, channel))
        texts = []
        rows = zip(
            cells["audio"],
            channels,
            starts,
            ends,
            cells["label"],
            *(map(cache(_known), cells[field]) for field in ("speaker", "fold", "split")),
            strict=True,
        )
        for row, (audio, channel, start, end, label, speaker, fold, split) in enumerate(rows):
            if not (audio and type(start) is type(end) is not str):
                cause = f"line {sheet.lines[row]}: {_fault(audio, start, end)}"
                corpus.skipped.append(se.Skipped(path.name, cause))
                continue
            split = (
                se.reading.split_named(split, f"{path}, line {sheet.lines[row]}") if split else None
            )
            extra = {name: values[row] for name, values in others.items()} if others else None
            texts.append(cells["text"][row])
            corpus.segments.append(
                se.Segment(
                    locate(audio, channel),
                    start or 0.0,
                    end,
                    label or None,
                    speaker,
                    fold,
                    split,
                    extra,
                )
            )
        corpus.segments = se.reading.flag_overlaps(corpus.segments)
        if any(texts):
            corpus.utterances = _utterances(corpus.segments, texts)
        return corpus

    def _columns(self, sheet: Sheet) -> dict[str, int]:
        header, given = sheet.header or [], self.columns or {}
        for field, name in given.items():
            if field not in NAMES:
                raise se.InputError(
                    f"columns: no field '{field}'. {se.toolkit.did_you_mean(field, NAMES)}"
                )
            if not sheet.find(name):
                hint = se.toolkit.did_you_mean(name, header)
                raise se.InputError(f"{sheet.path}: no column '{name}'. {hint}")
        where = {}
        for field, names in NAMES.items():
            if field in ("start", "end"):
                names += tuple(f"{name}_{unit}" for name in names for unit in (*SECONDS, "sample"))
            found = sheet.find(given.get(field, field)) or sheet.find(*names)
            found = found or _first_of(sheet, self.more_names.get(field, ()))
            if field == "text" and field not in given:
                found = _first_of(sheet, names)  # A corpus may well spell its text in several ways.
            if len(found) > 1:
                raise se.InputError(
                    f"{sheet.path}: the {field} could be in the column "
                    f"{' or '.join(repr(header[i]) for i in found)}; rename one, or choose with "
                    f"the option columns = {{ {field} = ... }}"
                )
            if found:
                where[field] = found[0]
                if column_key(header[found[0]]) != field and field not in given:
                    sheet.notes.append(
                        f"The {field} is taken from the column '{header[found[0]]}'."
                    )
        if "audio" not in where:
            raise se.InputError(
                f"{sheet.path}: a manifest needs a header with the column 'audio'; "
                f"found {', '.join(header[:20])}"
            )
        if "start" not in where and sheet.find("offset") and sheet.find("duration"):
            where["start"] = sheet.find("offset")[0]  # As NeMo's manifests have it.
        if "start" in where and "end" not in where:
            if not sheet.find("duration", "dur", "offset"):
                raise se.InputError(f"{sheet.path}: there is a start column but no 'end'")
            key = "duration" if sheet.find("duration", "dur") else "end"
            where[key] = (sheet.find("duration", "dur") or sheet.find("offset"))[0]
        if "end" in where and "start" not in where:
            raise se.InputError(f"{sheet.path}: there is an end column but no 'start'")
        return where


def _first_of(sheet: Sheet, names: Sequence[str]) -> list[int]:
    return next((found[:1] for name in names if (found := sheet.find(name))), [])


def _utterances(segments: list[se.Segment], texts: list[str]) -> list[se.Utterance]:
    """One for each row; or for each run of labelled rows that repeat the sentence they are in."""
    runs: dict[object, list[se.Utterance]] = {(s.recording, s.speaker): [] for s in segments}
    for row, text in sorted(zip(segments, texts, strict=True), key=lambda pair: pair[0].start):
        own, said = runs[row.recording, row.speaker], " ".join(text.split()) or None
        if own and row.label is not None and own[-1].text == said and own[-1].split == row.split:
            ends = (own[-1].end, row.end)
            end = None if None in ends else max(end or 0.0 for end in ends)
            own[-1] = replace(own[-1], end=end, extra=None)
        else:
            new = se.Utterance(row.recording, row.start, row.end, row.speaker, said)
            own.append(replace(new, fold=row.fold, split=row.split, extra=row.extra))
    return [utterance for own in runs.values() for utterance in own]


def _fault(audio: str, start: float | str | None, end: float | str | None) -> str:
    if not audio:
        return "no audio file"
    missing = "a start but no end" if end is None else "an end but no start"
    return next((time for time in (start, end) if isinstance(time, str)), missing)


def _times(sheet: Sheet, where: dict[str, int]) -> list[Sequence[Any]]:
    """Starts and ends in seconds; ``None`` where empty, and the complaint where not a time."""
    if "start" not in where:
        return [[None] * len(sheet)] * 2
    columns = [where["start"], where.get("end", where.get("duration", 0))]
    values, is_text = sheet.numbers(columns)
    both: list[list[float | str | None]] = []
    for index, column in enumerate(columns):
        name = (sheet.header or [])[column]
        unit = re.findall(r"[a-z]+", (sheet.units.get(column) or name).lower())[-1:] or [""]
        if unit[0].startswith(("sample", "frame")):
            raise se.InputError(f"{sheet.path}: give the column '{name}' in seconds")
        scaled = (values[:, index] * SECONDS.get(unit[0], 1.0)).tolist()
        times: list[float | str | None] = [None if math.isnan(t) else t for t in scaled]
        if is_text[:, index].any():
            for row, cell in enumerate(sheet.text(column)):
                if is_text[row, index]:
                    times[row] = _clock_seconds(cell)
        both.append(times)
    starts, ends = both
    if "duration" in where:
        ends = [
            start + length if isinstance(start, float) and isinstance(length, float) else length
            for start, length in zip(starts, ends, strict=True)
        ]
    return [starts, ends]


def _clock_seconds(cell: str) -> float | str:
    parts = _CLOCK.fullmatch(cell)
    if not parts:
        return f"'{cell}' is not a time in seconds"
    return 3600 * int(parts[1] or 0) + 60 * int(parts[2]) + float(parts[3].replace(",", "."))


def _channels(sheet: Sheet, cells: list[str]) -> list[int | None]:
    first = 0 if "0" in cells else 1
    known: dict[str, int | None] = {}
    for cell in dict.fromkeys(cells):
        if cell.isdecimal():
            known[cell] = int(cell) - first
        elif cell.lower() in SIDES or cell.lower() in MISSING:
            known[cell] = SIDES.get(cell.lower())
        else:
            line = sheet.lines[cells.index(cell)]
            raise se.InputError(f"{sheet.path}, line {line}: '{cell}' is not a channel")
    if any(cell.isdecimal() for cell in known):
        sheet.notes.append(f"Channels are counted from {first}.")
    return [known[cell] for cell in cells]


def _whole_numbers(cells: list[str]) -> list[str]:
    """``3.0`` as ``3``: pandas writes a column of integers so once it has had a gap."""
    if all(re.fullmatch(r"(-?\d+[.,]0)?", cell) for cell in set(cells)):
        return [cell[:-2] for cell in cells]
    return cells


def _known(cell: str) -> str | None:
    return None if cell in ("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL") else cell


def _recording(root: Path, folder: str, written: str, channel: int | None) -> se.Recording:
    name = posixpath.join(folder, written.replace("\\", "/").removeprefix("./"))
    # Text is composed on reading, while macOS leaves decomposed names in archives.
    decomposed = unicodedata.normalize("NFD", name)
    found = decomposed if decomposed != name and (root / decomposed).exists() else name
    return se.Recording(root / found, name, channel)
