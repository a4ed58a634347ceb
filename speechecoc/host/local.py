"""Plugins from a ``.py`` file that the user names."""

import hashlib
import importlib.util
import sys
import threading
import traceback
from os import PathLike
from pathlib import Path

from ..base.errors import InputError
from .registry import Owner, cause, registry

_adopting = threading.Lock()


def load_plugin(file: str | PathLike[str]) -> None:
    """Run this file and register its plugins. Loading it again does nothing."""
    path = Path(file).resolve()
    if path in registry().files:
        return
    if not path.is_file():
        raise InputError(f"{file}: no such plugin file")
    _run(file, path, path.read_bytes())


def adopt_plugins(files: dict[Path, bytes]) -> None:
    """In a worker: have the caller's files, as the caller read them, and no earlier job's."""
    with _adopting:
        if registry().files != files:
            registry.cache_clear()
            for path, source in files.items():
                _run(path, path, source)


def _run(file: str | PathLike[str], path: Path, source: bytes) -> None:
    name = f"speechecoc_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None:
        raise InputError(f"{file}: a plugin file must end in .py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    version = f"sha256:{hashlib.sha256(source).hexdigest()[:12]}"

    def execute() -> object:
        exec(compile(source, path, "exec"), vars(module))
        return module

    try:
        registry().add(execute, Owner(path.name, version))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f" at line {each.lineno}" for each in frames if each.filename == str(path)]
        where = lines[-1] if lines else ""
        raise InputError(f"{file} failed to load{where}: {cause(error)}") from error
    registry().files[path] = source
