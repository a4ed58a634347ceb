"""Finds the reader for a path."""

from collections.abc import Callable, Mapping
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
    elif not (account.kept or reader.generates):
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
    waiting: list[Entry] = []
    broken: dict[str, Exception] = {}
    is_audio = _is_audio(path)
    for entry in registry().entries():
        if entry.kind == "reader":
            readers.append(entry)
            if _ask(entry, lambda reader: reader.gives_way(path), broken):
                waiting.append(entry)
            elif _ask(entry, lambda reader: reader.recognises(path), broken):
                found.append(entry)
            if is_audio and entry.owner.name == PROJECT:
                break  # The first takes any audio file, and loading the others takes time.
        elif found and readers[-1].owner.name == entry.owner.name == PROJECT:
            break
    if len(found) > 1:
        raise InputError(
            f"{path} could be read by {' or '.join(repr(entry.name) for entry in found)}. "
            f"{_how_to_choose(found[0].name)}"
        )
    if found:
        return found[0]
    # A plugin file is registered before this project, but counts as later, like a package.
    waiting.sort(key=lambda entry: entry.owner.name != PROJECT)
    for entry in reversed(waiting):
        if _ask(entry, lambda reader: reader.recognises(path), broken):
            return entry
    names = ", ".join(sorted(entry.name for entry in readers))
    failures = "".join(f" The reader '{n}' could not be asked: {why}." for n, why in broken.items())
    raise InputError(
        f"{path}: {_why_unknown(path)}. The readers are {names}. {_how_to_choose()}{failures}"
    )


def _ask(
    entry: Entry, question: Callable[[type[Reader]], bool], broken: dict[str, Exception]
) -> bool:
    try:
        return question(_load(entry))
    except Exception as error:  # One broken plugin must not stop the others.
        broken[entry.name] = error
        return False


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
