"""Plugin objects as plain data: for resolved recipes, provenance and cache keys."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from os.path import isdir, isfile
from pathlib import Path
from typing import Any

from .plugin import Plugin
from .registry import PROJECT, registry


def describe(value: Any) -> Any:
    """``value`` as TOML and JSON can hold it. A plugin becomes its name and options."""
    if isinstance(value, Plugin):
        options = describe(value.get_params(deep=False))
        if not hasattr(value, "kind"):
            return options
        entry = registry().entry_of(value)
        return {"name": entry.name if entry else type(value).__qualname__, **options}
    if isinstance(value, Mapping):
        return {str(key): describe(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "model_dump"):
        return describe(dict(value))
    return value if isinstance(value, str | int | float) else str(value)


def plugins_in(value: Any) -> Iterator[Plugin]:
    """Every plugin in ``value``, those that are options of others included."""
    if isinstance(value, Plugin):
        yield value
        value = value.get_params(deep=False)
    if hasattr(value, "model_dump"):
        value = dict(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from plugins_in(item)


def is_ours(plugin: Plugin) -> bool:
    """Whether it comes with this project, whose tests vouch for it."""
    if entry := registry().entry_of(plugin):
        return entry.owner.name == PROJECT
    return type(plugin).__module__.startswith(f"{PROJECT}.")


def files_named(plugin: Plugin, folders: bool) -> list[Path]:
    """The files that its options name, and those in folders: if ``folders``, also named by text."""
    return files_among(plugin.get_params(deep=False).values(), folders)


def files_among(values: Iterable[object], folders: bool) -> list[Path]:
    files = []
    for value in values:
        if isinstance(value, list | tuple):
            files += files_among(value, folders)
        # Unlike pathlib's tests, these take any text, however long.
        elif isinstance(value, str | PathLike) and isfile(value):  # noqa: PTH113
            files.append(Path(value))
        elif isinstance(value, str | PathLike if folders else PathLike) and isdir(value):  # noqa: PTH112
            files += sorted(file for file in Path(value).rglob("*") if file.is_file())
    return files
