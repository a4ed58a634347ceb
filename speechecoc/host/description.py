"""Plugin objects as plain data: for resolved recipes, provenance and cache keys."""

from collections.abc import Iterator, Mapping
from typing import Any

from .plugin import Plugin
from .registry import registry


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
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from plugins_in(item)
