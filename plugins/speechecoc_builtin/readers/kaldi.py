"""Kaldi data folders."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import speechecoc as se

from .ctm import channel_index
from .kaldi_alignment import align
from .lines import is_time, numbered_lines, to_time
from .parts import joined
from .wav_scp import audio_entry

SCP = "wav.scp"
# Kaldi's extract-segments cuts a segment that passes the end of its audio by up to this.
OVERSHOOT_SECONDS = 0.5


class Kaldi(se.Reader):
    """A Kaldi data folder: wav.scp, segments, utt2spk, and a CTM or else text for labels."""

    ctm: str | None = None
    """The alignment, if it is not the folder's one CTM, or its one with "phone" in the name."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.is_dir():
            return bool(se.reading.first_files(path, (SCP,), 1))
        named = path.name in (SCP, "segments", "text", "utt2spk") or _is_ctm(path)
        return named and (path.parent / SCP).is_file()

    def read(self, path: Path) -> se.Corpus:
        if not path.is_dir():
            return self._folder(path.parent, path if _is_ctm(path) else None)
        if (path / SCP).is_file():
            return self._folder(path, None)
        folders = [file.parent for file in se.reading.find_files(path, (SCP,))]
        parts = [f for f in folders if f.parent == path and _is_split(f.name)]
        if not parts:
            found = ", ".join(se.reading.shown(folder, path) for folder in folders[:20])
            raise se.InputError(f"{path}: no {SCP}" + (f"; name one of {found}" if found else ""))
        return joined(path, {folder.name: self._folder(folder, None) for folder in parts})

    def _folder(self, folder: Path, given: Path | None) -> se.Corpus:
        corpus = se.Corpus([])
        recordings = {}
        for key, entry in _table(folder / SCP).items():
            try:
                recordings[key] = audio_entry(entry, folder)
            except se.InputError as error:
                corpus.skipped.append(se.Skipped(f"{SCP}: {key}", str(error)))
        named: dict[str, se.Utterance] = {}
        sources = _utterances(folder, recordings, named, corpus)
        alignment = given or self._alignment(folder)
        if alignment is None:
            corpus.utterances = list(named.values())
            corpus.segments = [each.as_segment(each.text) for each in corpus.utterances]
            if any(segment.label for segment in corpus.segments):
                corpus.notes.append("There is no CTM, so each utterance's text is its label.")
        else:
            sides = _table(folder / "reco2file_and_channel", False)
            align(alignment, sides, sources, named, corpus)
            if given is None:
                corpus.tiers = None
        corpus.segments = se.reading.flag_overlaps(corpus.segments)
        return corpus

    def _alignment(self, folder: Path) -> Path | None:
        if self.ctm is not None:
            return folder / self.ctm if (folder / self.ctm).is_file() else Path(self.ctm)
        found = sorted(file for file in folder.iterdir() if _is_ctm(file))
        found = [file for file in found if "phone" in file.name.lower()] or found
        if len(found) > 1:
            names = " or ".join(file.name for file in found)
            raise se.InputError(f"{folder}: say with the option 'ctm' whether to use {names}")
        return found[0] if found else None


def _is_ctm(file: Path) -> bool:
    return file.name.lower().rpartition(".")[2] == "ctm" and file.is_file()


def _is_split(name: str) -> bool:
    try:
        return bool(se.reading.split_named(name, name))
    except se.InputError:
        return False


def _table(file: Path, required: bool = True) -> dict[str, str]:
    """The rest of each line, by its first word."""
    table: dict[str, str] = {}
    for number, line in numbered_lines(
        se.reading.read_text(file) if required or file.is_file() else ""
    ):
        key, rest = [*line.split(None, 1), ""][:2]
        if table.setdefault(key, rest) != rest:
            raise se.InputError(f"{file}, line {number}: '{key}' is listed twice")
    return table


def _utterances(
    folder: Path,
    recordings: dict[str, se.Recording],
    named: dict[str, se.Utterance],
    corpus: se.Corpus,
) -> dict[str, list[str]]:
    """Fill in the utterances, and return their ids by recording, in time order."""
    speakers, texts = _table(folder / "utt2spk", False), _table(folder / "text", False)
    spans = _table(folder / "segments", False) or {key: key for key in recordings}
    # Kaldi's way to say that speakers are unknown is to give each utterance its own.
    if all(key == speaker for key, speaker in speakers.items()):
        speakers = {}
    sources = defaultdict(list)
    for key, span in spans.items():
        source, *rest = span.split() or [""]
        times = rest[:2] or ["0", "-1"]
        if source not in recordings:
            corpus.skipped.append(se.Skipped(f"segments: {key}", f"no usable recording '{source}'"))
        elif len(times) < 2 or not all(map(is_time, times)):
            corpus.skipped.append(se.Skipped(f"segments: {key}", f"no start and end in '{span}'"))
        else:
            start, end = map(to_time, times)
            recording = recordings[source]
            if rest[2:]:
                recording = replace(recording, channel=channel_index(rest[2], first=0))
            text = " ".join(texts.get(key, "").split()) or None
            named[key] = se.Utterance(
                recording, start, _end(recording, start, end), speakers.get(key), text, id=key
            )
            sources[source].append(key)
    return {
        source: sorted(keys, key=lambda key: named[key].start) for source, keys in sources.items()
    }


def _end(recording: se.Recording, start: float, end: float) -> float | None:
    if end == -1:
        return None
    try:
        seconds = se.audio_info(recording.path).seconds
    except se.InputError:
        return end  # Checking the segments reports it.
    return seconds if start < seconds < end <= seconds + OVERSHOOT_SECONDS else end
