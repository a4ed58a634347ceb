"""One onnxruntime session per model file and process."""

from functools import lru_cache
from importlib import resources
from pathlib import Path

from ..base.errors import InputError
from ..host import defaults
from ..runtime import Model, ModelError


def model_file(path: Path) -> Path:
    """A shipped model's name stands for its file, unless the user has a file of that name."""
    if str(path) not in defaults.MODEL_LEXICONS or path.is_file():
        return path
    return Path(str(resources.files("speechecoc_recipes") / f"{path}.onnx"))


def open_model(path: Path, threads: int = 1) -> Model:
    """One thread by default: tasks side by side scale better than threads within a graph."""
    path = model_file(path)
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
