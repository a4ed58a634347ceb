"""The frames of a corpus's utterances, before splicing."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..host.records import Recording, Utterance
from ..xp import NUMPY
from .augmenting import Copy
from .batches import Failure
from .cache import Cache
from .extraction import Outcome, Request, extract
from .frames import Chunk, FrameFeatures
from .pieces import STRETCH_SECONDS, cut, sample_bounds


class Frames(NamedTuple):
    """Consecutive frames of one utterance."""

    utterance: int
    values: Floats
    centres: Floats
    """Where each frame's sound lies in the recording, in seconds, even if a copy moved it."""


def frame_rows(
    features: FrameFeatures,
    utterances: Sequence[Utterance],
    *,
    jobs: int | None = None,
    copy: Copy | None = None,
) -> Iterator[Frames | tuple[int, Failure]]:
    """All frames in order, a chunk at a time, or an utterance's index and why a chunk has none."""
    grid, reach = features.grid, features.reach
    chunks = [
        (index, chunk)
        for index, (start, end) in enumerate(sample_bounds(utterances, grid.rate).tolist())
        for chunk in reach.chunks(grid, start, end)
        if end > start
    ]

    def place(owned: tuple[int, Chunk]) -> tuple[Recording, int]:
        """A long recording is shared among the cores if they can each read from its middle."""
        recording = utterances[owned[0]].recording
        stretch = owned[1].start // (STRETCH_SECONDS * grid.rate)
        return recording, stretch if stretch and audio_info(recording.path).seekable else 0

    groups = [(recording, list(own)) for (recording, _), own in groupby(chunks, place)]
    requests = [Request(r, np.array([chunk for _, chunk in own])) for r, own in groups]
    store = Cache.of(features.extractors, grid.rate, copy, features.transforms, grid)
    outcomes = extract(partial(_compute, features, copy), requests, store, grid.rate, jobs)
    for (_, own), outcome in zip(groups, outcomes, strict=True):
        for number, (index, _) in enumerate(own):
            if isinstance(outcome, Failure):
                yield index, outcome
            else:
                yield Frames(index, *outcome[2 * number : 2 * number + 2])


def _compute(
    features: FrameFeatures, copy: Copy | None, requests: Sequence[Request]
) -> list[Outcome]:
    return [_recording(features, copy, *request) for request in requests]


def _recording(
    features: FrameFeatures, copy: Copy | None, recording: Recording, spans: Ints
) -> Outcome:
    """The values and centres of each chunk in turn."""
    done, pieces = {}, cut(recording, features.grid.rate, spans[:, :2])
    for _ in spans:
        try:
            index, audio = next(pieces)
        except InputError as error:
            return Failure.of(error, recording)
        done[index] = _chunk(features, copy, Chunk(*spans[index].tolist()), audio)
        if not np.isfinite(done[index][0]).all():
            return Failure("its features are not finite")
    return tuple(array for index in range(len(spans)) for array in done[index])


def _chunk(
    features: FrameFeatures, copy: Copy | None, chunk: Chunk, audio: Floats
) -> tuple[Floats, Floats]:
    grid, first, stop = features.grid, chunk.first, chunk.stop
    speed, delay = 1.0, 0.0
    if copy is not None:
        # The copy's frames are those whose sound comes from the chunk's. At the ends of the
        # utterance they include what the augmenter added.
        is_last = stop >= grid.count(NUMPY, len(audio))
        audio, speed, delay = copy.of(audio, grid.rate)
        sources = (grid.centres(np.arange(grid.count(NUMPY, len(audio)))) - delay) * speed
        low, high = np.searchsorted(sources, grid.starts(np.array([first, stop]))).tolist()
        first, stop = low if first else 0, len(sources) if is_last else high
    frames, base = features.around(NUMPY, audio, first, stop)
    centres = (grid.centres(np.arange(first, stop)) - delay) * speed
    return frames[first - base : stop - base], chunk.start / grid.rate + centres
