"""Segments within their utterances, and the stretches that a frame model takes one at a time."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import PurePosixPath

from ..host.records import Corpus, Recording, Segment, Utterance
from .audio import audio_info

# How many utterances may begin while an earlier one goes on.
MOST_OVERLAPPING = 10


def by_recording(items: Iterable[Segment | Utterance]) -> dict[Recording, list[int]]:
    """The indices of each recording's segments or utterances."""
    groups: dict[Recording, list[int]] = {}
    first = 0
    # Neighbours mostly share their recording, which is slow to hash.
    for recording, run in groupby(item.recording for item in items):
        stop = first + len(list(run))
        groups.setdefault(recording, []).extend(range(first, stop))
        first = stop
    return groups


def with_utterances(corpus: Corpus) -> Corpus:
    """A checked corpus in which every labelled segment is in one utterance.

    What a speaker says in a recording outside the reader's utterances makes one more.
    """
    given, utterances = by_recording(corpus.utterances), []
    for recording, rows in by_recording(corpus.segments).items():
        own = [corpus.utterances[index] for index in given.get(recording, ())]
        utterances += _filled(own, [corpus.segments[row] for row in rows])
    return replace(corpus, utterances=utterances)


def _filled(utterances: list[Utterance], segments: list[Segment]) -> list[Utterance]:
    """Of one recording."""
    utterances.sort(key=lambda utterance: utterance.start)
    inside: list[list[Segment]] = [[] for _ in utterances]
    by_speaker: dict[str | None, list[Segment]] = defaultdict(list)
    for segment in segments:
        by_speaker[segment.speaker].append(segment)
    further = []
    for speaker, own in by_speaker.items():
        theirs = [
            i for i, u in enumerate(utterances) if not speaker or u.speaker in (None, speaker)
        ]
        candidates = [utterances[index] for index in theirs]
        outside: list[Segment] = []
        for segment in own:
            holder = _holder(candidates, segment) if candidates else None
            (outside if holder is None else inside[theirs[holder]]).append(segment)
        if outside:
            further.append(_whole_recording(outside))
    pairs = zip(utterances, inside, strict=True)
    return [replace(utterance, segments=_labelled(own)) for utterance, own in pairs] + further


def _whole_recording(segments: list[Segment]) -> Utterance:
    first = segments[0]
    return Utterance(
        first.recording,
        end=audio_info(first.recording.path).seconds,
        speaker=first.speaker,
        segments=_labelled(segments),
        fold=first.fold,
        split=first.split,
    )


def _labelled(segments: list[Segment]) -> tuple[Segment, ...]:
    return tuple(segment for segment in segments if segment.label)


def _holder(utterances: list[Utterance], segment: Segment) -> int | None:
    """The last to begin of those that hold its midpoint."""
    middle = segment.start + segment.seconds / 2
    begun = bisect_right(utterances, middle, key=attrgetter("start"))
    for index in reversed(range(max(begun - MOST_OVERLAPPING, 0), begun)):
        if middle <= utterances[index].start + utterances[index].seconds:
            return index
    return None


def frame_spans(corpus: Corpus) -> list[Utterance]:
    """The utterances that a prepared corpus names, as Kaldi's do, and else its whole recordings.

    Each has an id, and those of one recording are together.
    """
    groups = by_recording(corpus.utterances)
    spans = []
    for (recording, rows), name in zip(groups.items(), recording_ids(list(groups)), strict=True):
        own = [corpus.utterances[row] for row in rows]
        if named := [utterance for utterance in own if utterance.id]:
            spans += named
        else:
            speaker = own[0].speaker if all(u.speaker == own[0].speaker for u in own) else None
            end = audio_info(recording.path).seconds
            spans.append(Utterance(recording, 0.0, end, speaker, id=name))
    return spans


def recording_ids(recordings: Sequence[Recording]) -> list[str]:
    """A distinct id for each: that of its file, and its channel if it is one."""
    return [
        name if recording.channel is None else f"{name}-ch{recording.channel + 1}"
        for recording, name in zip(recordings, file_ids(recordings), strict=True)
    ]


def file_ids(recordings: Sequence[Recording]) -> list[str]:
    """An id without spaces for each one's file: the stem, or more of the path if stems clash."""
    names = list(dict.fromkeys(recording.name for recording in recordings))
    for detail in range(4):
        ids = {name: _id(PurePosixPath(name), detail, index) for index, name in enumerate(names)}
        if max(Counter(each.casefold() for each in ids.values()).values(), default=1) == 1:
            break
    return [ids[recording.name] for recording in recordings]


def _id(path: PurePosixPath, detail: int, index: int) -> str:
    name = (path.stem, str(path.with_suffix("")), str(path), f"{path}-{index}")[detail]
    return re.sub(r"[\s/\\:]+", "_", name).lstrip("._") or "audio"
