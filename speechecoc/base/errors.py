"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Something that the user supplied cannot be used. The CLI prints it without a traceback."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them when none is near."""
    names = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{names[near[0]]}'?"
    return f"Choose from: {', '.join(sorted(names.values()))}." if names else "There are none."


def listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + more
