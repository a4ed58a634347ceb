"""Labels, speakers and splits from the names of files and folders."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

from ..base.errors import InputError

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
}
# As in LibriSpeech's train-clean-100.
_SUBSET = re.compile(r"[-_ ]?(?:set|data|(?:clean|other)(?:-\d+)?)$")


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """``{name}`` is a field, ``{name:2}`` one of two characters, and ``*`` anything but ``/``."""
    parts = []
    for index, piece in enumerate(re.split(r"(\{[^{}]*\}|\*+)", pattern.replace("\\", "/"))):
        field = re.fullmatch(r"\{([A-Za-z]\w*)(?::([1-9]\d{0,2}))?\}", piece, re.ASCII)
        if field:
            # The parts of a speaker's name may stand in several places.
            name = f"_speaker{index}" if field[1] == "speaker" else field[1]
            parts.append(f"(?P<{name}>[^/]{f'{{{field[2]}}}' if field[2] else '+?'})")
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
    if found is None:
        return None
    fields = found.groupdict()
    parts = [fields.pop(key) for key in list(fields) if key.startswith("_speaker")]
    return fields | {"speaker": "/".join(parts)} if parts else fields


def path_fields(names: Sequence[str], pattern: str | None = None) -> list[dict[str, str] | None]:
    """The pattern's fields in each relative path, or ``None`` where it does not match.

    Unless the pattern gives the ``split``, folders named for training and testing do.
    """
    found = [{} if pattern is None else match_name(pattern, name) for name in names]
    split_of = cache(_path_split)
    splits = [split_of(name.rpartition("/")[0]) for name in names]
    used = {split for split, fields in zip(splits, found, strict=True) if fields is not None}
    if used != {"train", "test"}:
        return found
    return [
        None if fields is None else {"split": split} | fields
        for fields, split in zip(found, splits, strict=True)
    ]


def folder_split(folder: str) -> str | None:
    """``train``, ``dev`` or ``test``, if the folder is named for one."""
    return _SPLITS.get(_SUBSET.sub("", folder.lower()))


def split_named(value: str, where: str) -> str | None:
    """``train`` or ``test``. Development sets train, since searches make their own folds."""
    if value and folder_split(value) is None:
        raise InputError(f"{where}: the split '{value}' is none of train, dev and test")
    return _path_split(value) or None


def _path_split(folders: str) -> str:
    named = [split for split in map(folder_split, folders.split("/")) if split]
    split = next((split for split in named if split != "dev"), "train")
    return split if named else ""
