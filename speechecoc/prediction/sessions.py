"""One onnxruntime session per model file and process."""

from functools import lru_cache
from pathlib import Path

from ..errors import InputError
from ..runtime import Model, ModelError


def open_model(path: Path) -> Model:
    """On one thread: tasks run side by side, which scales better than threads within a graph."""
    if not path.is_file():
        raise InputError(f"{path}: no such model file")
    status = path.stat()
    try:
        return _open(path, status.st_mtime_ns, status.st_size)
    except ModelError as error:
        raise InputError(str(error)) from None


@lru_cache(1)
def _open(path: Path, modified: int, size: int) -> Model:
    return Model(path, threads=1)
