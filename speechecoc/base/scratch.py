"""Temporary files and folders, named so that a later run can remove those of a killed one.

Each is ``.speechecoc-KEY.HOST.RANDOM``. A folder is in use while ``.speechecoc-KEY.lock`` is
locked, which the system ends with the process. A lone file is too short-lived to repay a lock:
its key is its writer's process id.
"""

import os
import platform
import re
import shutil
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .switching import is_switching, settle

FOREIGN_SECONDS = 30 * 24 * 3600
"""How long another host's files stay. Some network file systems do not share locks."""

_PREFIX = ".speechecoc-"
_NAME = re.compile(r"\.speechecoc-(?P<key>\w+)\.(?:lock|(?P<host>\w{8})\.\w{12}(?:\.[^.]*)?)")


class BusyError(Exception):
    """A live process holds the key."""


def is_temporary(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def temporary_file(path: Path) -> Path:
    """A new name beside ``path``, with its suffix."""
    return path.with_name(_new_name(f"pid{os.getpid()}") + path.suffix)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder in ``parent``, or among the system's temporary files, for the block."""
    parent = Path(tempfile.gettempdir()) if parent is None else parent
    with work_folder(parent, uuid.uuid4().hex[:12]) as folder:
        folder.chmod(0o700)
        yield folder


@contextmanager
def work_folder(parent: Path, key: str, wait_seconds: float = 0) -> Iterator[Path]:
    """A new folder in ``parent``. ``BusyError`` if another of this key is in use there."""
    parent.mkdir(parents=True, exist_ok=True)
    parent = parent.resolve()
    sweep(parent)
    with _locked(parent, key, wait_seconds):
        folder = parent / _new_name(key)
        try:
            folder.mkdir()
            yield folder
        finally:
            _remove(folder)


def sweep(folder: Path) -> None:
    """Complete or remove what killed processes left in ``folder``."""
    try:
        names = [name for name in os.listdir(folder) if name.startswith(_PREFIX)]  # noqa: PTH208
    except OSError:
        return
    for match in filter(None, map(_NAME.fullmatch, names)):
        path, key = folder / match[0], match["key"]
        with suppress(OSError, BusyError):  # Another user's, or another sweep came first.
            if match["host"] not in (None, _host()) and not is_switching(path):
                if time.time() - path.lstat().st_mtime < FOREIGN_SECONDS:
                    continue
            elif key.startswith("pid") and _is_running(key.removeprefix("pid")):
                continue
            with _locked(folder, key, 0):
                if match["host"]:
                    _remove(path)


@contextmanager
def _locked(folder: Path, key: str, wait_seconds: float) -> Iterator[None]:
    from filelock import FileLock, Timeout

    path = folder / f"{_PREFIX}{key}.lock"
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise BusyError(key) from None
    try:
        yield
    finally:
        with suppress(OSError):  # While it is held, or it might be the next holder's.
            path.unlink()
        lock.release()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        settle(path)
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _is_running(pid: str) -> bool:
    import psutil

    try:
        return bool(psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE)
    except (psutil.NoSuchProcess, ValueError):
        return False


def _new_name(key: str) -> str:
    return f"{_PREFIX}{key}.{_host()}.{uuid.uuid4().hex[:12]}"


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"
