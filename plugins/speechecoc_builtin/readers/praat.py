"""Praat's TextGrid files: long, short, chronological and binary."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import speechecoc as se

BINARY = b"ooBinaryFile\x08TextGrid"
# As in Praat, only free-standing numbers, strings and flags count, and the rest is comment.
# The long and short forms are therefore the same.
_TOKEN = re.compile(
    r'[\s=]*+(?:(?:[^\s"!<=\d+.-][^\s=]*+|![^\n]*+)[\s=]*+)*+("(?:[^"]++|"")*+"|\S+)'
)


class _Text:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0

    def token(self) -> str:
        found = _TOKEN.match(self._text, self._position)
        if found is None:
            raise ValueError("the file ends too early")
        self._position = found.end()
        return found[1]

    def at_end(self) -> bool:
        return _TOKEN.match(self._text, self._position) is None

    def string(self) -> str:
        token = self.token()
        if len(token) < 2 or token[0] != '"' or token[-1] != '"':
            raise self.unexpected("text in quotes", token)
        if self._text[self._position : self._position + 1].strip():
            raise self.unexpected("a quote inside a label to be doubled", token)
        return token[1:-1].replace('""', '"')

    kind = string

    def time(self) -> float:
        token = self.token()
        try:
            # Scripts that run under some locales write decimal commas.
            return float(token.replace(",", "."))
        except ValueError:
            raise self.unexpected("a number", token) from None

    def count(self) -> int:
        token = self.token()
        if not token.isdecimal():
            raise self.unexpected("a count", token)
        return int(token)

    def exists(self) -> bool:
        return self.token() == "<exists>"

    def unexpected(self, wanted: str, token: str) -> ValueError:
        line = self._text.count("\n", 0, self._position - len(token)) + 1
        return ValueError(f"line {line}: expected {wanted}, found {token[:40]!r}")


class _Binary:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, len(BINARY)

    def _take(self, size: int) -> bytes:
        self._position += size
        if self._position > len(self._data):
            raise ValueError("the file ends too early")
        return self._data[self._position - size : self._position]

    def kind(self) -> str:
        return self._take(self._take(1)[0]).decode("latin-1")

    def string(self) -> str:
        size = int.from_bytes(self._take(2))
        if size != 0xFFFF:
            return self._take(size).decode("latin-1")
        units = b""
        for _ in range(int.from_bytes(self._take(2))):
            unit = self._take(2)
            units += unit + self._take(2) if 0xD8 <= unit[0] <= 0xDB else unit
        return unicodedata.normalize("NFC", units.decode("utf-16-be"))

    def time(self) -> float:
        return float(struct.unpack(">d", self._take(8))[0])

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def exists(self) -> bool:
        return self._take(1) != b"\0"


def read_textgrid(path: Path) -> list[se.Tier]:
    """The interval tiers. Points have no duration, so point tiers are passed over."""
    return read_all_tiers(path)[0]


def read_all_tiers(path: Path) -> tuple[list[se.Tier], list[se.Tier]]:
    """The interval tiers, and the point tiers."""
    data = _binary_content(path)
    text = "" if data else se.reading.read_text(path)
    try:
        tiers = list(_tiers(_Binary(data)) if data else _text_tiers(_Text(text)))
    except ValueError as error:
        raise se.InputError(f"{path}: not a valid TextGrid: {error}") from None
    points = [tier for tier, has_intervals in tiers if not has_intervals]
    return [tier for tier, has_intervals in tiers if has_intervals], points


def _binary_content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if (
                file.read(len(BINARY)) == BINARY
                and path.stat().st_size <= se.toolkit.MAX_LABEL_FILE_BYTES
            ):
                return BINARY + file.read()
    except OSError:
        pass  # Reading it as text gives the message.
    return b""


def _text_tiers(source: _Text) -> Iterator[tuple[se.Tier, bool]]:
    form = "" if source.at_end() else source.token()
    if "chronological" in form:
        yield from _chronological_tiers(source)
        return
    if "ooTextFile" not in form:
        raise ValueError("it does not start with Praat's header" if form else "the file is empty")
    if (kind := source.string()) != "TextGrid":
        raise ValueError(f"it holds a {kind}")
    yield from _tiers(source)
    if not source.at_end():
        raise source.unexpected("the end, given the sizes that it states", source.token())


def _tiers(source: _Text | _Binary) -> Iterator[tuple[se.Tier, bool]]:
    source.time(), source.time()
    for _ in range(source.count() if source.exists() else 0):
        tier, has_intervals = _tier_header(source)
        for _ in range(source.count()):
            _read_item(source, tier, has_intervals)
        yield tier, has_intervals


def _chronological_tiers(source: _Text) -> Iterator[tuple[se.Tier, bool]]:
    source.time(), source.time()
    tiers = [_tier_header(source) for _ in range(source.count())]
    while not source.at_end():
        number = source.count()
        if not 1 <= number <= len(tiers):
            raise source.unexpected("the number of a tier", str(number))
        _read_item(source, *tiers[number - 1])
    return iter(tiers)


def _tier_header(source: _Text | _Binary) -> tuple[se.Tier, bool]:
    kind = source.kind()
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError(f"a tier has the unknown class {kind[:40]!r}")
    name = source.string().strip()
    source.time(), source.time()
    return se.Tier(name, []), kind == "IntervalTier"


def _read_item(source: _Text | _Binary, tier: se.Tier, has_intervals: bool) -> None:
    start = source.time()
    end = source.time() if has_intervals else start
    if label := source.string().strip():
        tier.intervals.append(se.Interval(start, end, label))


class GridTier(NamedTuple):
    name: str
    has_intervals: bool
    start: float
    end: float
    items: list[se.Interval]
    """With the empty ones. A point has no length."""


class Grid(NamedTuple):
    start: float
    end: float
    tiers: list[GridTier]


def read_verbatim(path: Path) -> Grid:
    """All that a valid TextGrid holds, for copying it."""
    data = _binary_content(path)
    return _verbatim(_Binary(data), False) if data else parse_verbatim(se.reading.read_text(path))


def parse_verbatim(text: str) -> Grid:
    source = _Text(text)
    if not (chronological := "chronological" in source.token()):
        source.string()
    return _verbatim(source, chronological)


def _verbatim(source: _Text | _Binary, chronological: bool) -> Grid:
    def read_item(tier: GridTier) -> None:
        start = source.time()
        end = source.time() if tier.has_intervals else start
        tier.items.append(se.Interval(start, end, source.string()))

    grid = Grid(source.time(), source.time(), [])
    for _ in range(source.count() if chronological or source.exists() else 0):
        has_intervals = source.kind() == "IntervalTier"
        grid.tiers.append(
            GridTier(source.string(), has_intervals, source.time(), source.time(), [])
        )
        for _ in range(0 if chronological else source.count()):
            read_item(grid.tiers[-1])
    while chronological and isinstance(source, _Text) and not source.at_end():
        read_item(grid.tiers[source.count() - 1])
    return grid
