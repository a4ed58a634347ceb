"""Lhotse's manifests: recordings with supervisions, or cuts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import speechecoc as se

from .json_lines import as_text, json_objects
from .parts import joined, label_single_words
from .wav_scp import audio_entry

SUFFIXES = (".jsonl", ".jsonl.gz", ".json", ".json.gz")
# A key that only each kind of manifest has. A cut holds the other two, so it is tried first.
KINDS = {"cuts": "supervisions", "recordings": "sources", "supervisions": "recording_id"}
PHONES, WORDS = ("phone", "phones", "phoneme", "phonemes"), ("word", "words")
_SPLIT = re.compile(r"(?<![a-z])(train|dev|valid|test|eval)(?![a-z])")

Item = dict[str, Any]


class Lhotse(se.Reader):
    """Lhotse's recordings and supervisions, or its cuts, as .jsonl or .jsonl.gz."""

    last_resort: ClassVar[bool] = True

    alignment: str | None = None
    """The kind of alignment that gives the labels. By default phones, or else words."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return any(map(_kind, se.reading.first_files(path, SUFFIXES)))

    def read(self, path: Path) -> se.Corpus:
        files = _manifests(path)
        # Cuts are made from supervisions, and would repeat them.
        used = files["supervisions"] or files["cuts"]
        if not used or (files["supervisions"] and not files["recordings"]):
            raise se.InputError(f"{path}: expected Lhotse's cuts, or recordings and supervisions")
        recordings = {
            as_text(item.get("id")): item
            for file in files["recordings"]
            for _, item in json_objects(file)
        }
        parts = {}
        for file in used:
            split = _SPLIT.search(file.name.lower())
            name = se.reading.shown(file, se.reading.root_of(path))
            parts[f"{split[1]}/{name}" if split else name] = self._part(file, recordings)
        corpus = joined(path, parts)
        corpus.segments = se.reading.flag_overlaps(corpus.segments)
        return label_single_words(corpus)

    def _part(self, file: Path, recordings: dict[str, Item]) -> se.Corpus:
        corpus, seen = se.Corpus(), dict[str | None, se.Utterance]()
        for number, item in json_objects(file):
            try:
                for supervision, recording, offset in _supervisions(item, recordings):
                    utterance = _utterance(supervision, recording, offset, file.parent)
                    if utterance.id not in seen:
                        corpus.segments += self._segments(supervision, utterance)
                        corpus.utterances.append(seen.setdefault(utterance.id, utterance))
                    # Windows over one recording each hold the supervisions that they touch.
                    elif seen[utterance.id] != utterance:
                        raise se.InputError(f"the id '{utterance.id}' is used twice")
            except se.InputError as error:
                corpus.skipped.append(se.Skipped(file.name, f"line {number}: {error}"))
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                cause = (
                    f"no {error}" if isinstance(error, KeyError) else "a value of the wrong type"
                )
                corpus.skipped.append(se.Skipped(file.name, f"line {number}: {cause}"))
        return corpus

    def _segments(self, supervision: Item, utterance: se.Utterance) -> list[se.Segment]:
        kinds = list(supervision.get("alignment") or ())
        if self.alignment is not None and self.alignment not in kinds:
            raise se.InputError(f"no alignment '{self.alignment}' among {kinds}")
        labels = _level(
            supervision, [self.alignment] if self.alignment else [*PHONES, *WORDS, *kinds]
        )
        words = _level(supervision, WORDS)
        segments = [
            se.Segment(utterance.recording, *interval, utterance.speaker, extra=extra)
            for interval, extra in se.reading.in_context(labels, words)
        ]
        middles = [(start + end) / 2 for start, end, _ in labels]
        if middles and not any(utterance.start <= t <= (utterance.end or t) for t in middles):
            raise se.InputError(
                f"the alignment of '{utterance.id}' lies outside it; Lhotse counts its times from "
                "the start of the recording"
            )
        return segments


def _kind(file: Path) -> str | None:
    start = se.reading.peek(file, 2**16)
    if re.search(r'"type":\s*"\w+Cut"', start):
        return "cuts"
    if '"id"' in start and '"duration"' in start:
        return next((kind for kind, key in KINDS.items() if f'"{key}"' in start), None)
    # Reading a damaged manifest names the damage.
    is_damaged = '"' not in start and ".jsonl" in file.name
    return next((kind for kind in KINDS if is_damaged and kind in file.name), None)


def _manifests(path: Path) -> dict[str | None, list[Path]]:
    """By kind. One file of recordings or supervisions goes with the other kind beside it."""
    files: dict[str | None, list[Path]] = defaultdict(list)
    for file in se.reading.first_files(path, SUFFIXES, None) if path.is_dir() else [path]:
        files[_kind(file)].append(file)
    if not path.is_dir() and _kind(path) in ("recordings", "supervisions"):
        own, other = "recordings", "supervisions"
        if files[other]:
            own, other = other, own
        twin = path.with_name(path.name.replace(own, other))
        beside = [twin] if twin != path and twin.is_file() else sorted(path.parent.glob("*.json*"))
        files[other] = [file for file in beside if _kind(file) == other]
    return files


def _supervisions(item: Item, recordings: dict[str, Item]) -> Iterator[tuple[Item, Item, float]]:
    """Each with its recording, and the time in that from which its start counts."""
    if "recording_id" in item and "supervisions" not in item:
        if as_text(item["recording_id"]) not in recordings:
            raise se.InputError(f"no recording '{item['recording_id']}'")
        yield item, recordings[as_text(item["recording_id"])], 0.0
    elif "recording" not in item:
        raise se.InputError(f"the cut '{item['id']}' is mixed or has no audio; save it as audio")
    else:
        whole = {"id": item["id"], "start": 0, "duration": item["duration"]}
        for supervision in item.get("supervisions") or [
            whole | {"channel": item.get("channel", 0)}
        ]:
            yield supervision, item["recording"], float(item["start"])


def _utterance(supervision: Item, recording: Item, offset: float, folder: Path) -> se.Utterance:
    start = round(offset + float(supervision["start"]), 8)
    words = _level(supervision, WORDS)
    text = as_text(supervision.get("text")) or " ".join(word.label for word in words)
    extra = {
        key: as_text(supervision[key]) for key in ("gender", "language") if supervision.get(key)
    }
    return se.Utterance(
        _audio(recording, supervision.get("channel", 0), folder),
        start,
        round(start + float(supervision["duration"]), 8),
        as_text(supervision.get("speaker")) or None,
        text or None,
        id=as_text(supervision["id"]),
        extra=extra or None,
    )


def _audio(recording: Item, channel: int | list[int], folder: Path) -> se.Recording:
    """A recording's channels may be spread over several files."""
    changes = {change["name"] for change in recording.get("transforms") or ()} - {"Resample"}
    if changes:
        raise se.InputError(f"'{recording['id']}' is changed by {min(changes)}; save it as audio")
    wanted = channel if isinstance(channel, list) else [channel]
    source = next((each for each in recording["sources"] if wanted[0] in each["channels"]), None)
    if source is None:
        raise se.InputError(f"'{recording['id']}' has no channel {wanted[0]}")
    if source["type"] not in ("file", "command"):
        raise se.InputError(f"audio of type '{source['type']}' is not read; save it as a file")
    found = audio_entry(source["source"] + (" |" if source["type"] == "command" else ""), folder)
    if len(wanted) == 1 and len(source["channels"]) > 1:
        return se.Recording(found.path, found.name, source["channels"].index(wanted[0]))
    return found


def _level(supervision: Item, kinds: Sequence[str]) -> list[se.Interval]:
    """The first of these alignments that is there."""
    levels = supervision.get("alignment") or {}
    intervals = []
    for item in next((levels[kind] for kind in kinds if levels.get(kind)), []):
        # A list of symbol, start, duration and score; before Lhotse 1.8, an object.
        fields = (
            [item["symbol"], item["start"], item["duration"]] if isinstance(item, dict) else item
        )
        symbol, start, duration = as_text(fields[0]), float(fields[1]), float(fields[2])
        if symbol:
            intervals.append(se.Interval(start, round(start + duration, 8), symbol))
    return intervals
