"""What surrounds a segment: its word, its neighbours, and other people's speech."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf
from pathlib import Path

import speechecoc as se

# Boundaries this close are one boundary, rounded twice.
TOUCHING_SECONDS = 0.002


def in_context(
    intervals: Sequence[se.Interval], words: Sequence[se.Interval] = ()
) -> Iterator[tuple[se.Interval, dict[str, str]]]:
    """Each interval in time order, with ``previous``, ``next`` and, given words, ``word``."""
    ordered, words = sorted(intervals), sorted(words)
    starts = [word.start for word in words]
    for index, interval in enumerate(ordered):
        extra = {"previous": "", "next": ""}
        if index and interval.start - ordered[index - 1].end < TOUCHING_SECONDS:
            extra["previous"] = ordered[index - 1].label
        if index + 1 < len(ordered) and ordered[index + 1].start - interval.end < TOUCHING_SECONDS:
            extra["next"] = ordered[index + 1].label
        if words:
            middle = (interval.start + interval.end) / 2
            word = words[max(bisect_right(starts, middle) - 1, 0)]
            extra["word"] = word.label if word.start <= middle <= word.end else ""
        yield interval, extra


def flag_overlaps(segments: Sequence[se.Segment]) -> list[se.Segment]:
    """The segments, with ``overlap`` in those that share time with another speaker's speech."""
    voices: dict[Path, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, segment in enumerate(segments):
        if not se.is_silence(segment.label or ""):
            voices[segment.recording.path][segment.speaker, segment.recording.channel].append(index)
    flagged = list(segments)
    for in_file in voices.values():
        for voice, indices in in_file.items() if len(in_file) > 1 else ():
            others = sorted(
                _span(segments[i])
                for who, theirs in in_file.items()
                if who != voice
                for i in theirs
            )
            starts = [start for start, _ in others]
            latest_end = [-inf, *accumulate((end for _, end in others), max)]
            for index in indices:
                start, end = _span(segments[index])
                before = bisect_left(starts, end - TOUCHING_SECONDS)
                if latest_end[before] > start + TOUCHING_SECONDS:
                    extra = {**(segments[index].extra or {}), "overlap": "1"}
                    flagged[index] = replace(segments[index], extra=extra)
    return flagged


def _span(segment: se.Segment) -> tuple[float, float]:
    return segment.start, inf if segment.end is None else segment.end
