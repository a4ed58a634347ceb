"""Weka's ARFF files, dense or sparse."""

import re
from pathlib import Path

import speechecoc as se

from .delimited import JOIN, Sheet

_TYPE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""


def is_arff(path: Path) -> bool:
    return bool(re.search(r"(?im)^\s*@relation\s", se.reading.peek(path, 2**16)))


def read_arff(path: Path) -> tuple[Sheet, dict[str, list[str]]]:
    """The cells, and the declared values of each nominal attribute."""
    import arff

    text = se.reading.read_text(path, se.MAX_TABLE_BYTES)
    data = re.search(r"(?im)^[ \t]*@data\b.*", text)
    if not data:
        raise se.InputError(f"{path}: an ARFF file needs a @data line")
    # The parser wants a space after each keyword, knows no dates, and truncates `integer` values,
    # which Weka reads as any number.
    head = re.sub(
        r"(?m)^\s*?(@\w+)\t", lambda found: found[0].replace("\t", " "), text[: data.end()]
    )
    head = re.sub(_TYPE + r"date\b.*", r"\1string", re.sub(_TYPE + r"integer\b.*", r"\1real", head))
    body = text[data.end() :]
    try:
        parsed = arff.loads(head + body)
    except arff.ArffException as error:
        cause = type(error).__name__ if "%" in error.message.replace("%d", "") else error
        raise se.InputError(f"{path}, line {error.line}: {cause}") from None
    if not parsed["data"]:
        raise se.InputError(f"{path}: the table has no rows")
    names = [name for name, _ in parsed["attributes"]]
    records = [JOIN.join(map(_cell, row)) for row in parsed["data"]]
    numbered = enumerate(body.split("\n"), head.count("\n") + 1)
    lines = [number for number, line in numbered if line.strip()[:1] not in ("", "%")]
    declared = {name: kind for name, kind in parsed["attributes"] if isinstance(kind, list)}
    return Sheet(path, names, len(names), records, lines, ",", "."), declared


def _cell(value: float | str | None) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else value or ""
