"""Checks segments against the headers of their audio, before any work starts."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import attrgetter

from ..base.errors import InputError, listed
from ..host.records import Corpus, Recording, Segment, Skipped
from .audio import audio_info, check_channel

# Aligners round the last boundary up to a whole frame, which may be 30 ms.
ROUNDING_SECONDS = 0.03


def check_segments(corpus: Corpus) -> Corpus:
    """The corpus with every ``end`` known, and its impossible segments moved to ``skipped``."""
    length = cache(_length)
    segments, skipped = [], list(corpus.skipped)
    for recording, run in groupby(corpus.segments, attrgetter("recording")):
        seconds = length(recording)
        for segment in run:
            checked = _within(segment, seconds)
            if isinstance(checked, str):
                skipped.append(Skipped.of(segment, checked))
            else:
                segments.append(checked)
    utterances = []
    known = {(item.file, item.start, item.end) for item in skipped}
    for utterance in corpus.utterances:
        checked = _within(utterance.as_segment(), length(utterance.recording))
        if not isinstance(checked, str):
            utterances.append(replace(utterance, start=checked.start, end=checked.end))
        elif (utterance.recording.name, utterance.start, utterance.end) not in known:
            skipped.append(Skipped.of(utterance, f"utterance {utterance.id}: {checked}"))
    return replace(corpus, segments=segments, skipped=skipped, utterances=utterances)


def nothing_usable(problem: str, skipped: Iterable[Skipped]) -> InputError:
    """The error for when everything was skipped, with the first few causes."""
    causes = dict.fromkeys(f"\n  {item.file}: {item.cause}" for item in skipped)
    return InputError(problem + listed(list(causes), 5, separator=""))


def cause_of(error: InputError, recording: Recording) -> str:
    """An audio error without the path, which ``Skipped`` holds apart."""
    return str(error).removeprefix(f"{recording.path}: ")


def _length(recording: Recording) -> float | str:
    """In seconds, or why the recording cannot be used."""
    try:
        header = audio_info(recording.path)
        check_channel(recording, header.channels)
    except InputError as error:
        return cause_of(error, recording)
    return header.seconds or "the audio has no samples"


def _within(segment: Segment, seconds: float | str) -> Segment | str:
    """The segment within its audio, or the reason why it cannot be."""
    if isinstance(seconds, str):
        return seconds
    if segment.end is not None and 0 <= segment.start < segment.end <= seconds:
        return segment
    start, end = segment.start, seconds if segment.end is None else segment.end
    if not (math.isfinite(start) and math.isfinite(end)):
        return "a time is not a number"
    if start < -ROUNDING_SECONDS or (start < 0 and end <= 0):
        return "starts before the audio"
    if end < start and segment.end is not None:
        return "ends before it starts"
    if start >= seconds or end > seconds + ROUNDING_SECONDS:
        return f"lies past the end of the audio, at {seconds:.3f} s"
    if end == start:
        return "has no duration"
    return replace(segment, start=max(start, 0.0), end=min(end, seconds))
