"""Weka's ARFF files, dense or sparse, cut into values by Weka's own rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import speechecoc as se

from .delimited import JOIN, Sheet

# Commas count as white space, and a comment may start anywhere outside quotes.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[{}]|[^\s,%{}]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class Attribute:
    name: str
    numeric: bool
    values: list[str] | None
    """Those of a nominal attribute."""

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(self.values or ())

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving it out."""
        if self.values:
            return self.values[0]
        return "0" if self.numeric else ""

    def cell(self, token: str) -> str:
        if token == "?":
            return ""
        value = _unquoted(token)
        if self.numeric:
            try:
                return repr(float(value)).removesuffix(".0")
            except ValueError:
                raise se.InputError(
                    f"'{value}' is not a number, as '{self.name}' must be"
                ) from None
        if self.values is not None and value not in self._allowed:
            raise se.InputError(f"'{value}' is not among the declared values of '{self.name}'")
        return value


def is_arff(path: Path) -> bool:
    return bool(re.search(r"(?im)^\s*@relation\s", se.reading.peek(path, 2**16)))


def read_arff(path: Path) -> tuple[Sheet, dict[str, list[str]]]:
    """The cells, and the declared values of each nominal attribute."""
    attributes: list[Attribute] = []
    records, numbers = [], []
    in_data = False
    for number, tokens in _lines(se.reading.read_text(path, se.toolkit.MAX_TABLE_BYTES)):
        try:
            keyword = tokens[0].lower()
            if in_data:
                records.append(JOIN.join(_row(tokens, attributes)))
                numbers.append(number)
            elif keyword == "@attribute":
                attributes.append(_attribute(tokens))
            elif keyword == "@data":
                in_data = True
            elif keyword != "@relation":
                raise se.InputError(f"expected @attribute or @data, not '{tokens[0]}'")
            _check_size(len(records), len(attributes))
        except se.InputError as error:
            raise se.InputError(f"{path}, line {number}: {error}") from None
    if not in_data:
        raise se.InputError(f"{path}: an ARFF file needs a @data line")
    if not records:
        raise se.InputError(f"{path}: the table has no rows")
    names = [attribute.name for attribute in attributes]
    declared = {each.name: each.values for each in attributes if each.values is not None}
    return Sheet(path, names, len(names), records, numbers, ",", "."), declared


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    text = re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return text.replace(JOIN, " ")


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 3:
        raise se.InputError("an attribute needs a name and a type")
    name, kind = _unquoted(tokens[1]), tokens[2].lower()
    if kind == "{":
        if "}" not in tokens:
            raise se.InputError(f"the values of '{name}' need a closing brace on the same line")
        return Attribute(name, False, [_unquoted(each) for each in tokens[3 : tokens.index("}")]])
    if kind not in (*_NUMERIC, "string", "date"):
        raise se.InputError(
            f"'{name}' has the type '{tokens[2]}'; only numeric, nominal, string and date "
            "attributes are read. A name with spaces needs quotes"
        )
    return Attribute(name, kind in _NUMERIC, None)


def _row(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
            raise se.InputError("instance weights are not supported; remove them")
        tokens = tokens[:-3]
    if tokens[0] == "{":
        return _sparse_row(tokens, attributes)
    if len(tokens) != len(attributes):
        raise se.InputError(
            f"{len(tokens)} values for {len(attributes)} attributes. Write ? for a missing value, "
            "and put quotes around one that holds a space, a comma or %"
        )
    return [attribute.cell(token) for attribute, token in zip(attributes, tokens, strict=True)]


def _sparse_row(tokens: list[str], attributes: list[Attribute]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise se.InputError("a sparse row is pairs of an index and a value, in braces")
    cells = [attribute.zero for attribute in attributes]
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not re.fullmatch("[0-9]{1,9}", index) or int(index) >= len(cells):
            raise se.InputError(f"'{index}' is not an index from 0 to {len(cells) - 1}")
        cells[int(index)] = attributes[int(index)].cell(token)
    return cells


def _check_size(rows: int, columns: int) -> None:
    if columns > se.toolkit.MAX_COLUMNS:
        raise se.InputError(f"the limit is {se.toolkit.MAX_COLUMNS:,} columns")
    # Written out, a sparse file's cell would take a digit and a comma.
    if 2 * rows * columns > se.toolkit.MAX_TABLE_BYTES:
        raise se.InputError(f"the limit is {se.toolkit.MAX_TABLE_BYTES // 2:,} cells")
