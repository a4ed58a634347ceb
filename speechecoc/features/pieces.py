"""Stretches of recordings, cut out in bounded memory and joined into batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from ..base.arrays import Floats, Ints
from ..corpus.audio import audio_info, stream_audio
from ..corpus.utterances import by_recording
from ..host.records import Recording, Segment, Utterance

Item = TypeVar("Item")

# One task's share: long enough to hide its overhead, short enough to share out evenly.
TASK_SECONDS = (30, 120)
STRETCH_SECONDS = 120
# A longer gap between two pieces is passed over and not decoded.
GAP_SECONDS = 30


def by_stretch(segments: Sequence[Segment]) -> list[tuple[Recording, list[int]]]:
    """Like ``by_recording``, with a long one in parts that different cores can read."""
    stretches = []
    for recording, indices in by_recording(segments).items():
        parts: dict[float, list[int]] = {}
        for index in indices:
            parts.setdefault(segments[index].start // STRETCH_SECONDS, []).append(index)
        whole = len(parts) == 1 or not audio_info(recording.path).seekable
        stretches += [(recording, part) for part in ([indices] if whole else parts.values())]
    return stretches


def sample_bounds(segments: Iterable[Segment | Utterance], rate: float) -> Ints:
    """int64 ``[n, 2]`` for segments whose ends are known."""
    times = np.array([(segment.start, segment.end) for segment in segments], float)
    return np.round(times.reshape(-1, 2) * rate).astype(np.int64)


def in_tasks(items: Iterable[Item], seconds: Sequence[float]) -> list[list[Item]]:
    """Consecutive items in about a hundred groups, each within ``TASK_SECONDS`` of audio."""
    tasks: list[list[Item]] = []
    share, filled = float(np.clip(sum(seconds) / 100, *TASK_SECONDS)), float("inf")
    for item, duration in zip(items, seconds, strict=True):
        if filled >= share:
            tasks.append([])
            filled = 0
        tasks[-1].append(item)
        filled += duration
    return tasks


def cut(recording: Recording, rate: int, bounds: Ints) -> Iterator[tuple[int, Floats]]:
    """The index and samples of each of ``bounds``, earliest first; zeros outside the audio."""
    blocks = stream_audio(recording, rate)
    held: list[tuple[int, Floats]] = []
    read = 0
    for index in np.argsort(bounds[:, 0], kind="stable").tolist():
        start, stop = bounds[index].tolist()
        if start - read > GAP_SECONDS * rate and audio_info(recording.path).seekable:
            blocks, read = stream_audio(recording, rate, start // rate), start // rate * rate
        held = [(first, block) for first, block in held if first + len(block) > start]
        while read < stop and (block := next(blocks, None)) is not None:
            if read + len(block) > start:
                held.append((read, block))
            read += len(block)
        piece = np.zeros(stop - start, np.float32)
        for first, block in held:
            part = block[max(start - first, 0) : max(stop - first, 0)]
            piece[max(first - start, 0) :][: len(part)] = part
        yield index, piece


def join(pieces: Sequence[Floats], margin: int) -> tuple[Floats, Ints]:
    """Pieces with ``margin`` samples to spare on each side, as one ``audio`` and ``segments``."""
    edges = np.cumsum([0, *map(len, pieces)], dtype=np.int64)
    return np.concatenate(pieces), np.stack([edges[:-1] + margin, edges[1:] - margin], axis=1)
