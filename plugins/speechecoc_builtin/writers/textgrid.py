"""Predictions as Praat TextGrids, in the long text form."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

import speechecoc as se

Interval = tuple[float, float, str]

# Times this close differ only by how they were added up.
SAME_TIME_SECONDS = 1e-7
TIME_DECIMALS = 9


class TextGrid(se.Writer):
    """A TextGrid for each recording. Several fill a folder that is named after the output."""

    def paths(self, out: Path, predictions: se.Predictions) -> list[Path]:
        if len(predictions.recordings) == 1:
            return [out]
        folder = out.with_suffix("")
        return [folder / f"{name}.TextGrid" for name in predictions.recordings.values()]

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        paths = dict(zip(predictions.recordings, self.paths(out, predictions), strict=True))
        for recording, own in groupby(predictions.utterances(), lambda each: each.recording):
            segments = (segment for utterance in own for segment in utterance.segments)
            intervals = [(s.start, s.start + s.seconds, s.label or "") for s in segments]
            text = as_textgrid(intervals, se.audio_info(recording.path).seconds)
            files[paths[recording]].write_text(text, encoding="utf-8", newline="\n")


def as_textgrid(intervals: Iterable[Interval], seconds: float) -> str:
    """Intervals that overlap go to further tiers."""
    tiers = _tiers(intervals)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [
        "xmin = 0",
        f"xmax = {seconds}",
        "tiers? <exists>",
        f"size = {len(tiers)}",
        "item []:",
    ]
    for number, tier in enumerate(tiers, 1):
        name = "phones" if number == 1 else f"overlap {number - 1}"
        lines += [f"    item [{number}]:", *_tier_lines(name, _filled(tier, seconds), seconds)]
    return "\n".join(lines) + "\n"


def _tiers(intervals: Iterable[Interval]) -> list[list[Interval]]:
    tiers: list[list[Interval]] = []
    for start, end, text in sorted(intervals):
        free = (tier for tier in tiers if tier[-1][1] <= start + SAME_TIME_SECONDS)
        if (tier := next(free, None)) is None:
            tiers.append(tier := [])
        tier.append((round(start, TIME_DECIMALS), round(end, TIME_DECIMALS), text))
    return tiers


def _filled(tier: list[Interval], seconds: float) -> list[Interval]:
    """With empty intervals in the gaps, so that each begins exactly where the last one ended."""
    filled, reached = [], 0.0
    for start, end, text in tier:
        if start - reached > SAME_TIME_SECONDS:
            filled.append((reached, start, ""))
            reached = start
        end = seconds if seconds - end <= SAME_TIME_SECONDS else end
        if end > reached:
            filled.append((reached, end, text))
            reached = end
    return [*filled, (reached, seconds, "")] if reached < seconds else filled


def _tier_lines(name: str, intervals: list[Interval], seconds: float) -> Iterator[str]:
    yield '        class = "IntervalTier"'
    yield f'        name = "{name}"'
    yield "        xmin = 0"
    yield f"        xmax = {seconds}"
    yield f"        intervals: size = {len(intervals)}"
    for index, (start, end, text) in enumerate(intervals, 1):
        quoted = text.replace('"', '""')
        yield f"        intervals [{index}]:"
        yield f"            xmin = {start}"
        yield f"            xmax = {end}"
        yield f'            text = "{quoted}"'
