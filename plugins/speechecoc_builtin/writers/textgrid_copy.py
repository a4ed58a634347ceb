"""A user's TextGrid with more tiers. Their own keep every boundary, point and blank."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import speechecoc as se

from ..readers.praat import Grid, GridTier, parse_verbatim, read_verbatim


def with_tiers(path: Path, tiers: Sequence[se.Tier], seconds: float) -> str:
    """In the long text form. A name that is taken gets a number."""
    grid = read_verbatim(path)
    last = max(interval.end for tier in tiers for interval in tier.intervals)
    # A grid often ends a rounding away from its audio, and the new tiers should end with it.
    end = grid.end if last <= grid.end else max(seconds, last)
    whole = list(grid.tiers)
    for tier in parse_verbatim(se.toolkit.textgrid_text(tiers, end)).tiers:
        name, number = tier.name, 1
        while name in {each.name for each in whole}:
            number += 1
            name = f"{tier.name} {number}"
        whole.append(tier._replace(name=name))
    return "\n".join(_lines(Grid(min(grid.start, 0), end, whole))) + "\n"


def _lines(grid: Grid) -> Iterator[str]:
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "")
    yield from (f"xmin = {grid.start}", f"xmax = {grid.end}", "tiers? <exists>")
    yield from (f"size = {len(grid.tiers)}", "item []:")
    for number, tier in enumerate(grid.tiers, 1):
        yield f"    item [{number}]:"
        yield from (f"        {line}" for line in _tier_lines(tier))


def _tier_lines(tier: GridTier) -> Iterator[str]:
    kind, items = ("IntervalTier", "intervals") if tier.has_intervals else ("TextTier", "points")
    yield from (f'class = "{kind}"', f"name = {_quoted(tier.name)}")
    yield from (f"xmin = {tier.start}", f"xmax = {tier.end}", f"{items}: size = {len(tier.items)}")
    for number, (start, end, text) in enumerate(tier.items, 1):
        yield f"{items} [{number}]:"
        if tier.has_intervals:
            yield from (f"    xmin = {start}", f"    xmax = {end}", f"    text = {_quoted(text)}")
        else:
            yield from (f"    number = {start}", f"    mark = {_quoted(text)}")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
