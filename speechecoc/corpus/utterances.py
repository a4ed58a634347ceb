"""The stretches of audio that a frame model takes one at a time."""

import re
from collections import Counter
from pathlib import PurePosixPath

from ..features.pieces import by_recording
from ..host.records import Corpus, Recording, Segment
from .audio import audio_info


def utterances_of(corpus: Corpus) -> dict[str, Segment]:
    """Of a checked corpus: by id, and those of one recording together.

    They are the corpus's own utterances, or else its whole recordings.
    """
    recordings = list(by_recording(corpus.segments))
    if not any(utterance.id for utterance in corpus.utterances):
        ids = zip(recording_ids(recordings), recordings, strict=True)
        return {key: Segment(each, end=audio_info(each.path).seconds) for key, each in ids}
    named = [(each.id or "", each.as_segment()) for each in corpus.utterances]
    owned = by_recording(segment for _, segment in named)
    return dict(named[index] for recording in recordings for index in owned.get(recording, []))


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
