"""Checks segments against the headers of their audio, before any work starts."""

import math
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .audio import AudioInfo, audio_info, check_channel
from .records import Corpus, Recording, Segment, Skipped

# Aligners round the last boundary up to a whole frame, which may be 30 ms.
ROUNDING_SECONDS = 0.03


def check_segments(corpus: Corpus) -> Corpus:
    """The corpus with every ``end`` known, and its impossible segments moved to ``skipped``."""
    headers: dict[Path, AudioInfo | str] = {}
    segments, skipped = [], list(corpus.skipped)
    for segment in corpus.segments:
        checked = _check(segment, headers)
        if isinstance(checked, str):
            skipped.append(Skipped(segment.recording.name, checked, segment.start, segment.end))
        else:
            segments.append(checked)
    utterances = {}
    listed = {(item.file, item.start, item.end) for item in skipped}
    for key, utterance in corpus.utterances.items():
        checked = _check(utterance, headers)
        name = utterance.recording.name
        if not isinstance(checked, str):
            utterances[key] = checked
        elif (name, utterance.start, utterance.end) not in listed:
            cause = f"utterance {key}: {checked}"
            skipped.append(Skipped(name, cause, utterance.start, utterance.end))
    return replace(corpus, segments=segments, skipped=skipped, utterances=utterances)


def cause_of(error: InputError, recording: Recording) -> str:
    """An audio error without the path, which ``Skipped`` holds apart."""
    return str(error).removeprefix(f"{recording.path}: ")


def _check(segment: Segment, headers: dict[Path, AudioInfo | str]) -> Segment | str:
    """The segment within its audio, or the reason why it cannot be."""
    recording = segment.recording
    header = headers.get(recording.path)
    if isinstance(header, str):
        return header
    try:
        if header is None:
            header = headers[recording.path] = audio_info(recording.path)
        check_channel(recording, header.channels)
    except InputError as error:
        headers.setdefault(recording.path, cause_of(error, recording))
        return cause_of(error, recording)
    start, end = segment.start, header.seconds if segment.end is None else segment.end
    if not (math.isfinite(start) and math.isfinite(end)):
        return "a time is not a number"
    if header.seconds == 0:
        return "the audio has no samples"
    if start < -ROUNDING_SECONDS or (start < 0 and end <= 0):
        return "starts before the audio"
    if end < start and segment.end is not None:
        return "ends before it starts"
    if start >= header.seconds or end > header.seconds + ROUNDING_SECONDS:
        return f"lies past the end of the audio, at {header.seconds:.3f} s"
    if end == start:
        return "has no duration"
    if start < 0 or segment.end is None or end > header.seconds:
        return replace(segment, start=max(start, 0.0), end=min(end, header.seconds))
    return segment
