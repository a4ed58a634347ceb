"""Tables with several rows to a token, such as the one that ``measure`` writes."""

import re

import speechecoc as se

from .delimited import JOIN, Sheet, column_key

_MEASURED_HEADER = ("start", "end", "percent", "time", "ceiling", "doubt")
_MEASUREMENT = re.compile(r"duration|[fb]\d(_(bark|mel|lobanov|nearey))?|voicing|intensity")
_FILES = ("audio", "file", "filename")
_POINTS = ("percent", "time", "point", "timepoint", "time_point", "frame")


def is_measured(sheet: Sheet) -> bool:
    return all(sheet.find(name) for name in _MEASURED_HEADER)


def bookkeeping(sheet: Sheet) -> set[int]:
    """In a table from ``measure``, the columns that do not describe the sound."""
    if not is_measured(sheet):
        return set()
    keys = map(column_key, sheet.header or ())
    return {index for index, key in enumerate(keys) if not _MEASUREMENT.fullmatch(key)}


def token_names(sheet: Sheet, cells: dict[str, list[str]]) -> list[str] | None:
    """Each row's token, if any token has several. ``cells`` holds the columns with a role."""
    naming = sheet.find(*_FILES, "start", "end", "token", "token_id")
    located = sheet.find(*_FILES) and sheet.find("start")
    if not located and not (naming and sheet.find(*_POINTS)):
        return None
    parts = [sheet.text(index) for index in naming + sheet.find("channel")]
    parts += [cells[role] for role in ("speaker", "label") if role in cells]
    names = [JOIN.join(row) for row in zip(*parts, strict=True)]
    if len(set(names)) == len(names):
        return None
    for role in sorted(cells.keys() & {"split", "fold"}):
        sides: dict[str, str] = {}
        for name, side, line in zip(names, cells[role], sheet.lines, strict=True):
            if sides.setdefault(name, side.lower()) != side.lower():
                raise se.InputError(
                    f"{sheet.path}, line {line}: an earlier row of this token is in another "
                    f"{role}. Give all of a token's rows the same one"
                )
    return [name.replace(JOIN, ":") for name in names]
