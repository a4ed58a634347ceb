"""Finds the reader for a path."""

from pathlib import Path
from typing import cast

from ..base.errors import InputError
from ..host.protocols import Reader
from ..host.records import Corpus, Table
from ..host.registry import PROJECT, Entry, registry
from .checking import nothing_usable

# These take any audio and any table, so they give way to a reader that knows more.
BARE_AUDIO, ANY_TABLE = "audio", "table"


def open_corpus(path: Path | str, reader: Reader | None = None) -> Corpus | Table:
    """The corpus or table at ``path``. Without ``reader``, the layout is recognised."""
    path = Path(path)
    corpus = (reader or _load(recognise(path))()).read(path)
    if isinstance(corpus, Corpus) and not corpus.segments:
        corpus.segments = [s for u in corpus.utterances for s in u.segments or [u.as_segment()]]
    if isinstance(corpus, Corpus) and not corpus.segments:
        raise nothing_usable(f"{path}: no usable segments", corpus.skipped)
    return corpus


def recognise(path: Path) -> Entry:
    """The one reader that knows this layout.

    Other distributions are imported only if none of this project's readers does.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    readers: list[Entry] = []
    found: list[Entry] = []
    broken = ""
    for entry in registry().entries():
        if entry.kind == "reader":
            readers.append(entry)
            try:
                if _load(entry).recognises(path):
                    found.append(entry)
            except Exception as error:  # One broken plugin must not stop the others.
                broken += f" The reader '{entry.name}' could not be asked: {error}."
            if found and found[-1].name == BARE_AUDIO and path.is_file():
                break  # No other layout is an audio file, and loading readers takes time.
        elif found and readers[-1].owner.name == entry.owner.name == PROJECT:
            break
    found = [entry for entry in found if entry.name not in (BARE_AUDIO, ANY_TABLE)] or found
    if len(found) > 1:
        raise InputError(
            f"{path} could be read by {' or '.join(repr(entry.name) for entry in found)}. "
            f"{_how_to_choose(found[0].name)}"
        )
    if not found and path.is_dir():
        found = [entry for entry in readers if entry.name == BARE_AUDIO]
    if not found:
        what = _why_unknown(path)
        names = ", ".join(sorted(entry.name for entry in readers))
        raise InputError(f"{path}: {what}. The readers are {names}. {_how_to_choose()}{broken}")
    return found[0]


def _load(entry: Entry) -> type[Reader]:
    return cast(type[Reader], entry.load())


def _why_unknown(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(4096)
    if not start.strip():
        return "the file is empty"
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return "an archive or a workbook; unpack it, or save the sheet as CSV"
    if b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it has NUL bytes, so it is not plain text, and it is no known audio"
    return "no reader recognises its layout"


def _how_to_choose(name: str = "NAME") -> str:
    return f"Choose with --set corpus.reader={name}, or for inspect with --reader {name}."
