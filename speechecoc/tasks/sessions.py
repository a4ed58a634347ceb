"""One onnxruntime session per model file and process."""

from functools import lru_cache
from pathlib import Path

from ..base.errors import InputError
from ..runtime import Model, ModelError


def open_model(path: Path, threads: int = 1) -> Model:
    """One thread by default: tasks side by side scale better than threads within a graph."""
    if not path.is_file():
        raise InputError(f"{path}: no such model file")
    status = path.stat()
    try:
        return _open(path, threads, (status.st_ino, status.st_mtime_ns, status.st_size))
    except ModelError as error:
        raise InputError(str(error)) from None


@lru_cache(1)
def _open(path: Path, threads: int, version: object) -> Model:
    return Model(path, threads)
