"""Recordings without labels."""

from pathlib import Path
from typing import ClassVar

import speechecoc as se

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

    last_resort: ClassVar[bool] = True

    channel: int | None = None
    """The channel to read, from 1. By default they are mixed."""
    pattern: str | None = None
    """Where a file's path gives the ``{speaker}``, as in "{speaker}_*"."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        named = path.suffix.lower() in se.reading.AUDIO_SUFFIXES
        return named or path.is_dir() or _starts_as_audio(path)

    def read(self, path: Path) -> se.Corpus:
        files = se.reading.find_files(path, se.reading.AUDIO_SUFFIXES)
        if not files:
            raise se.InputError(f"{path}: no audio files, and no layout that a reader knows")
        corpus, root = se.Corpus(), se.reading.root_of(path)
        names = [se.reading.shown(file, root) for file in files]
        channel = None if self.channel is None else self.channel - 1
        if self.pattern is None:
            # Without labels there is no figure that a wrong level of folders could flatter.
            speakers = se.reading.folder_speakers(names, corpus.notes, guess=True)
        else:
            found = se.reading.path_fields(names, self.pattern)
            speakers = [(fields or {}).get("speaker") for fields in found]
            if not any(speakers):
                raise se.InputError(f"{path}: '{self.pattern}' finds no {{speaker}} in {names[0]}")
        corpus.segments = [
            se.Segment(se.Recording(file, name, channel), speaker=speaker)
            for file, name, speaker in zip(files, names, speakers, strict=True)
        ]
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
