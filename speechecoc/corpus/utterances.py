"""The stretches of audio that a frame model takes one at a time."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from ..features.pieces import by_recording
from .audio import audio_info
from .records import Corpus, Recording, Segment


def utterances_of(corpus: Corpus) -> dict[str, Segment]:
    """By id, with known ends, and those of one recording together.

    They are the corpus's own utterances, or else its whole recordings.
    """
    recordings = list(by_recording(corpus.segments))
    named = corpus.utterances or dict(
        zip(recording_ids(recordings), map(Segment, recordings), strict=True)
    )
    ids, spans = list(named), list(named.values())
    owned = by_recording(spans)
    found = {}
    for recording in recordings:
        seconds = audio_info(recording.path).seconds
        for index in owned.get(recording, []):
            end = spans[index].end
            found[ids[index]] = replace(
                spans[index], end=seconds if end is None else min(end, seconds)
            )
    return found


def recording_ids(recordings: list[Recording]) -> list[str]:
    """A distinct id without spaces for each: the file's stem, or more of its path if they clash."""
    ids: list[str] = []
    for detail in range(4):
        ids = [_id(recording, detail, index) for index, recording in enumerate(recordings)]
        if max(Counter(name.casefold() for name in ids).values(), default=1) == 1:
            break
    return ids


def _id(recording: Recording, detail: int, index: int) -> str:
    path = PurePosixPath(recording.name)
    name = (path.stem, str(path.with_suffix("")), str(path), f"{path}-{index}")[detail]
    channel = "" if recording.channel is None else f"-ch{recording.channel + 1}"
    return re.sub(r"[\s/\\:]+", "_", name).lstrip("._") + channel or "audio"
