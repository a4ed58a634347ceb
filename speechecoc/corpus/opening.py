"""Finds the reader for a path."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from ..base.errors import InputError
from ..host.protocols import Reader
from ..host.records import Corpus, Table
from ..host.registry import PROJECT, Entry, make, registry
from .audio import audio_info
from .checking import nothing_usable
from .files_read import account_of_files


def open_corpus(
    path: Path | str, reader: Reader | str | Mapping[str, object] | None = None
) -> Corpus | Table:
    """The corpus or table at ``path``.

    ``reader`` is a name, a table of options, or a ``Reader``. Without it, or without ``name``
    among the options, the layout is recognised.
    """
    corpus = read_corpus(Path(path), _reader(Path(path), reader))
    if isinstance(corpus, Corpus) and not corpus.segments:
        raise nothing_usable(f"{path}: no usable segments", corpus.skipped)
    return corpus


def read_corpus(path: Path, reader: Reader) -> Corpus | Table:
    """What the reader finds, completed by the host. Nothing in it need be usable."""
    with account_of_files() as account:
        corpus = reader.read(path)
    audio: set[Path] = set()
    if isinstance(corpus, Corpus):
        if not corpus.segments:
            corpus.segments = [s for u in corpus.utterances for s in u.segments or [u.as_segment()]]
        audio = {segment.recording.path for segment in corpus.segments}
    if not path.is_dir():
        account.files.append(path)
    elif not account.kept:
        account.files += sorted(file for file in path.rglob("*") if file.is_file())
    corpus.files = [f for f in dict.fromkeys(corpus.files + account.files) if f not in audio]
    return corpus


def recognise(path: Path) -> Entry:
    """The one reader that knows this layout.

    Other distributions are imported unless the path is an audio file, or one of this project's
    readers knows it and does not give way.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    readers: list[Entry] = []
    found: list[Entry] = []
    last_resorts: list[Entry] = []
    broken = ""
    for entry in registry().entries():
        if entry.kind != "reader":
            if found and readers[-1].owner.name == entry.owner.name == PROJECT:
                break
            continue
        readers.append(entry)
        try:
            reader = _load(entry)
            knows = not (reader.last_resort and found) and reader.recognises(path)
            gives_way = knows and (reader.gives_way(path) or entry.name == "table")
        except Exception as error:  # One broken plugin must not stop the others.
            broken += f" The reader '{entry.name}' could not be asked: {error}."
            continue
        if knows:
            (last_resorts if gives_way else found).append(entry)
            if entry.owner.name == PROJECT and _is_audio(path):
                break  # No other layout is an audio file, and loading readers takes time.
    if len(found) > 1:
        raise InputError(
            f"{path} could be read by {' or '.join(repr(entry.name) for entry in found)}. "
            f"{_how_to_choose(found[0].name)}"
        )
    # A plugin file is registered before this project, but counts as later, like a package.
    found = found or sorted(last_resorts, key=lambda entry: entry.owner.name != PROJECT)
    if not found:
        what = _why_unknown(path)
        names = ", ".join(sorted(entry.name for entry in readers))
        raise InputError(f"{path}: {what}. The readers are {names}. {_how_to_choose()}{broken}")
    return found[-1]


def _reader(path: Path, given: Reader | str | Mapping[str, object] | None) -> Reader:
    if not given:
        return _load(recognise(path))()  # With no options to check, pydantic need not load.
    if isinstance(given, Mapping) and "name" not in given:
        return cast(Reader, make("reader", recognise(path).name, **given))
    return Reader.coerce(given)


def _is_audio(path: Path) -> bool:
    try:
        audio_info(path)
    except InputError:
        return False
    return True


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
