"""Tiers as a Praat TextGrid, in the long text form."""

from collections.abc import Iterable, Iterator, Sequence

from ..host.records import Interval, Tier

# Times this close differ only by how they were added up.
SAME_TIME_SECONDS = 1e-7
TIME_DECIMALS = 9


def textgrid_text(tiers: Sequence[Tier], seconds: float) -> str:
    """A tier whose intervals have no length is one of points. Overlaps go to further tiers."""
    blocks: list[Iterator[str]] = []
    overlaps = 0
    for tier in tiers:
        if tier.intervals and all(start == end for start, end, _ in tier.intervals):
            blocks.append(_point_lines(tier, seconds))
            continue
        first, *others = _without_overlaps(tier.intervals) or [[]]
        blocks.append(_interval_lines(tier.name, _filled(first, seconds), seconds))
        for other in others:
            overlaps += 1
            blocks.append(_interval_lines(f"overlap {overlaps}", _filled(other, seconds), seconds))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0"]
    lines += [f"xmax = {seconds}", "tiers? <exists>", f"size = {len(blocks)}", "item []:"]
    for number, block in enumerate(blocks, 1):
        lines += [f"    item [{number}]:", *block]
    return "\n".join(lines) + "\n"


def _without_overlaps(intervals: Iterable[Interval]) -> list[list[Interval]]:
    tiers: list[list[Interval]] = []
    for start, end, text in sorted(intervals):
        free = (tier for tier in tiers if tier[-1].end <= start + SAME_TIME_SECONDS)
        if (tier := next(free, None)) is None:
            tiers.append(tier := [])
        tier.append(Interval(round(start, TIME_DECIMALS), round(end, TIME_DECIMALS), text))
    return tiers


def _filled(tier: list[Interval], seconds: float) -> list[Interval]:
    """With empty intervals in the gaps, so that each begins exactly where the last one ended."""
    filled, reached = [], 0.0
    for start, end, text in tier:
        if start - reached > SAME_TIME_SECONDS:
            filled.append(Interval(reached, start, ""))
            reached = start
        end = seconds if seconds - end <= SAME_TIME_SECONDS else end
        if end > reached:
            filled.append(Interval(reached, end, text))
            reached = end
    return [*filled, Interval(reached, seconds, "")] if reached < seconds else filled


def _interval_lines(name: str, intervals: list[Interval], seconds: float) -> Iterator[str]:
    yield from _header("IntervalTier", name, seconds)
    yield f"        intervals: size = {len(intervals)}"
    for index, (start, end, text) in enumerate(intervals, 1):
        yield f"        intervals [{index}]:"
        yield f"            xmin = {start}"
        yield f"            xmax = {end}"
        yield f"            text = {_quoted(text)}"


def _point_lines(tier: Tier, seconds: float) -> Iterator[str]:
    yield from _header("TextTier", tier.name, seconds)
    yield f"        points: size = {len(tier.intervals)}"
    for index, (time, _, text) in enumerate(tier.intervals, 1):
        yield f"        points [{index}]:"
        yield f"            number = {time}"
        yield f"            mark = {_quoted(text)}"


def _header(kind: str, name: str, seconds: float) -> Iterator[str]:
    yield f'        class = "{kind}"'
    yield f"        name = {_quoted(name)}"
    yield "        xmin = 0"
    yield f"        xmax = {seconds}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
