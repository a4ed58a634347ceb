"""Finds formant trackers among the extractors."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..base.errors import InputError
from .protocols import Extractor, FormantTracker
from .registry import registry


def default_tracker() -> FormantTracker:
    """This project's plugins are registered first, so installing others changes no numbers."""
    for _, tracker in _trackers():
        if tracker.is_default:
            return tracker.from_options({})
    raise InputError(f"no formant tracker is installed as the default.{registry().failures()}")


def chosen_tracker(value: FormantTracker | Mapping[str, Any] | str) -> FormantTracker:
    """From a name, a table with ``name`` and options, or an instance."""
    extractor = Extractor.coerce(value)
    if not isinstance(extractor, FormantTracker):
        names = ", ".join(name for name, _ in _trackers())
        raise InputError(f"{value!r} is not a FormantTracker. Choose from: {names}")
    return extractor


def _trackers() -> Iterator[tuple[str, type[FormantTracker]]]:
    for entry in registry().entries():
        if entry.kind == FormantTracker.kind:
            with suppress(InputError):  # One broken plugin must not hide the others.
                if issubclass(found := entry.load(), FormantTracker):
                    yield entry.name, found
