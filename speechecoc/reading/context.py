"""What surrounds a segment: its word, its neighbours, and other people's speech."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..corpus.alphabets import is_silence
from ..host.records import Interval, Segment

# Boundaries this close are one boundary, rounded twice.
TOUCHING_SECONDS = 0.002


def in_context(
    intervals: Sequence[Interval], words: Sequence[Interval] = ()
) -> Iterator[tuple[Interval, dict[str, str]]]:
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


def flag_overlaps(segments: Sequence[Segment]) -> list[Segment]:
    """The segments, with ``overlap`` in those that share time with another speaker's speech."""
    files: dict[Path, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    first = 0
    for (recording, speaker), run in groupby(segments, attrgetter("recording", "speaker")):
        stop = first + len(list(run))
        files[recording.path][speaker, recording.channel] += range(first, stop)
        first = stop
    flagged, silent = list(segments), cache(lambda label: is_silence(label or ""))
    for voices in files.values():
        if len(voices) > 1:
            speech = [[i for i in own if not silent(segments[i].label)] for own in voices.values()]
            for index in _overlapping(segments, speech):
                extra = {**(segments[index].extra or {}), "overlap": "1"}
                flagged[index] = replace(segments[index], extra=extra)
    return flagged


def _overlapping(segments: Sequence[Segment], voices: list[list[int]]) -> list[int]:
    """Of these indices, which are in a list for each voice, those that overlap another voice's."""
    indices = np.fromiter(chain(*voices), int)
    voice = np.repeat(np.arange(len(voices)), list(map(len, voices)))
    chosen = [segments[index] for index in indices.tolist()]
    starts = np.array([segment.start for segment in chosen])
    ends = np.array([np.inf if segment.end is None else segment.end for segment in chosen])
    return indices[overlaps(starts, ends, voice)].tolist()


def overlaps(
    starts: NDArray[np.float64], ends: NDArray[np.float64], voice: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Whether each stretch shares time with one of another voice."""
    order = np.argsort(starts)
    # After each start in turn: the latest end so far, whose it is, and the latest of any other.
    end, owner = np.append(-np.inf, ends[order]), np.append(-1, voice[order])
    latest = np.fmax.accumulate(end)
    leader = owner[np.maximum.accumulate(np.where(end == latest, np.arange(len(end)), 0))]
    behind = np.where(owner != leader, end, -np.inf)
    behind[1:] = np.where(leader[1:] != leader[:-1], latest[:-1], behind[1:])
    runner_up = np.fmax.accumulate(behind)
    begun = np.searchsorted(starts[order], ends - TOUCHING_SECONDS)
    others = np.where(leader[begun] == voice, runner_up[begun], latest[begun])
    return others > starts + TOUCHING_SECONDS
