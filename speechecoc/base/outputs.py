"""Writing a file whole or not at all, never over another unasked, and never over an input."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from .errors import InputError
from .scratch import sweep, temporary_file
from .text import encodable

_sweep_once = lru_cache(256)(sweep)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that replaces ``path`` if the block ends well, and vanishes otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep_once(path.parent.absolute())
    temporary = temporary_file(path)
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        if error.filename is None or Path(error.filename) == temporary:
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(encodable(text), encoding="utf-8", newline="\n")


def refuse_existing(paths: Iterable[Path], overwrite: bool) -> None:
    for path in paths:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; choose another --out, or pass --overwrite")


def check_outputs(paths: Iterable[Path], *, inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write files that are ``inputs``, that cannot be written, or that exist unasked."""
    paths = list(paths)
    refuse_inputs(paths, inputs)
    check_writable(paths)
    refuse_existing(paths, overwrite)


def refuse_inputs(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Files are compared by device and inode, which links and letter case do not change."""
    existing = {_identity(path): path for path in paths}
    existing.pop(None, None)
    if not existing:
        return
    for source in inputs:
        if (path := existing.get(_identity(source))) is not None:
            alias = "" if path.absolute() == source.absolute() else f" (as {source})"
            raise InputError(
                f"{path} is an input of this command{alias}, and is never replaced; "
                "choose another --out"
            )


def check_writable(paths: Iterable[Path]) -> None:
    """Refuse files that cannot be written. It needs no inputs, so it can precede all reading."""
    folders: dict[Path, Path] = {}
    for path in paths:
        folders.setdefault(path.parent, path)
        try:
            mode = path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise unwritable(path, error.strerror) from None
        if not stat.S_ISREG(mode):
            raise unwritable(path, "it is a folder" if stat.S_ISDIR(mode) else "it is not a file")
    nearest = {nearest_existing(folder): path for folder, path in folders.items()}
    for folder, path in nearest.items():
        if not folder.is_dir():
            raise unwritable(path, f"{folder} is not a folder")
        try:
            tempfile.TemporaryFile(dir=folder).close()  # Permission bits do not tell it all.
        except OSError as error:
            raise unwritable(path, error.strerror) from None


def unwritable(path: Path, cause: str | None) -> InputError:
    return InputError(f"{path} cannot be written: {cause}; choose another --out")


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
