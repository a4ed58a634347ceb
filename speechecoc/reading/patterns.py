"""Labels, speakers and splits from the names of files and folders."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

from ..base.errors import InputError
from .folders import is_container

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}
HELD_OUT = frozenset({"dev", "development", "val", "valid", "validation"})


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """``{name}`` is a field, ``{name:2}`` one of two characters, and ``*`` anything but ``/``."""
    parts = []
    for index, piece in enumerate(re.split(r"(\{[^{}]*\}|\*+)", pattern.replace("\\", "/"))):
        field = re.fullmatch(r"\{([A-Za-z]\w*)(?::([1-9]\d{0,2}))?\}", piece, re.ASCII)
        if field:
            parts.append(f"(?P<{field[1]}>[^/]{f'{{{field[2]}}}' if field[2] else '+?'})")
        elif "{" in piece or "}" in piece:
            raise InputError(f"pattern '{pattern}': write a field as {{label}} or {{label:2}}")
        else:
            parts.append("[^/]*?" if index % 2 else re.escape(piece))
    try:
        return re.compile(f"(?:.*/)?{''.join(parts)}")
    except re.error:
        raise InputError(f"pattern '{pattern}': a field occurs twice") from None


def match_name(pattern: str, name: str) -> dict[str, str] | None:
    """The fields in the end of a path, with or without its suffix."""
    path = PurePosixPath(unicodedata.normalize("NFC", name))
    with_suffix = path.suffix and pattern.lower().endswith(path.suffix.lower())
    if with_suffix:
        pattern = pattern[: -len(path.suffix)]
    found = compile_pattern(pattern).fullmatch(str(path.with_suffix("")))
    return found.groupdict() if found else None


def folder_fields(names: Sequence[str]) -> list[dict[str, str]]:
    """The ``speaker`` and ``split`` that the folders of each path suggest.

    The speaker is the outermost folder that differs, so that one person's sessions stay together.
    """
    folders = [name.split("/")[:-1] for name in names]
    splits = [next((SPLITS[f.lower()] for f in fs if f.lower() in SPLITS), "") for fs in folders]
    has_split = all(splits) and len(set(splits)) > 1
    people = [
        [f for f in fs if not (is_container(f) or f.lower() in SPLITS or f.lower() in HELD_OUT)]
        for fs in folders
    ]
    while people and all(len(fs) > 1 and fs[0] == people[0][0] for fs in people):
        people = [fs[1:] for fs in people]
    several = len({fs[0] for fs in people if fs}) > 1
    return [
        ({"speaker": fs[0]} if fs and several else {}) | ({"split": split} if has_split else {})
        for fs, split in zip(people, splits, strict=True)
    ]


def split_named(value: str, where: str) -> str | None:
    """``train`` or ``test``. Development sets train, since searches make their own folds."""
    key = value.lower()
    if key and key not in SPLITS and key not in HELD_OUT:
        raise InputError(f"{where}: the split '{value}' is none of train, dev and test")
    return SPLITS.get(key, "train") if key else None
