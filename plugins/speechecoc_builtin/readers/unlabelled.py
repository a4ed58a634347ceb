"""Recordings without labels."""

import re
from itertools import islice
from pathlib import Path

import speechecoc as se

from .names import known_pattern

_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|thumbs\.db|desktop\.ini).*", re.IGNORECASE)
_SIGNATURES = (
    b"RIFF",
    b"RIFX",
    b"RF64",
    b"fLaC",
    b"OggS",
    b"NIST_1A",
    b"FORM",
    b"ID3\x03",
    b"ID3\x04",
)


class Audio(se.Reader):
    """An audio file, or a folder of them, without labels."""

    channel: int | None = None
    """The channel to read, from 1. By default they are mixed."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if not path.is_dir():
            return path.suffix.lower() in se.reading.AUDIO_SUFFIXES or _starts_as_audio(path)
        names = islice(se.reading.walk(path), se.reading.SURVEYED_FILES)
        others = (name for name in names if not name.lower().endswith(se.reading.AUDIO_SUFFIXES))
        bare = all(_PAPERWORK.fullmatch(Path(name).name) for name in others)
        return bare and known_pattern(path) is None

    def read(self, path: Path) -> se.Corpus:
        files = se.reading.find_files(path, se.reading.AUDIO_SUFFIXES)
        if not files:
            raise se.InputError(f"{path}: no audio files, and no layout that a reader knows")
        names = [se.reading.shown(file, se.reading.root_of(path)) for file in files]
        channel = None if self.channel is None else self.channel - 1
        corpus = se.Corpus(
            [
                se.Segment(se.Recording(file, name, channel), speaker=fields.get("speaker"))
                for file, name, fields in zip(
                    files, names, se.reading.folder_fields(names), strict=True
                )
            ]
        )
        if any(segment.speaker for segment in corpus.segments):
            corpus.notes.append("Speakers are taken from folder names.")
        if path.is_dir():
            tables = sorted(file.name for file in path.glob("*.[ct]sv"))
            corpus.notes.append(
                "No labels were found. The reader 'names' takes them from file or folder names."
                + (f" If {tables[0]} is a manifest, give its path." if tables else "")
            )
        return corpus


def _starts_as_audio(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError:
        return False
    return start.startswith(_SIGNATURES) and (b"\0" in start or start.startswith(b"NIST"))
