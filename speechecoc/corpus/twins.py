"""Segments whose audio is the same, though they have other files or speakers."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from ..base.arrays import Ints
from ..base.errors import InputError
from ..base.groups import numbered
from ..host.records import Recording, Segment
from .audio import audio_info, stream_audio
from .utterances import by_recording

# Times that agree to this many decimals are the same.
TIME_DECIMALS = 2


def twin_numbers(segments: Sequence[Segment]) -> Ints:
    """A number for each segment, which those of the same samples share."""
    groups = by_recording(segments)
    paths = list(dict.fromkeys(recording.path for recording in groups))
    # Each test is dearer than the one before, and is put only to files that are alike so far.
    alike = [paths]
    for key in (_length, partial(_digest, blocks=1), partial(_digest, blocks=None)):
        alike = [part for files in alike for part in _alike(files, key)]
    original = {path: files[0] for files in alike for path in files}
    sound = np.empty(len(segments))
    numbers = numbered((original.get(r.path, r.path), r.channel) for r in groups)
    for number, rows in zip(numbers, groups.values(), strict=True):
        sound[rows] = number
    times = np.array([(s.start, s.end) for s in segments], float).round(TIME_DECIMALS)
    return numbered(zip(sound.tolist(), *times.T.tolist(), strict=True))


def _alike(paths: list[Path], key: Callable[[Path], Hashable]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return [group for group in groups.values() if len(group) > 1]


def _length(path: Path) -> Hashable:
    header = audio_info(path)
    return header.rate, header.seconds


def _digest(path: Path, blocks: int | None) -> Hashable:
    """Of the samples, so that a copy in another lossless format is found too."""
    digest = hashlib.sha256()
    try:
        for block in islice(stream_audio(Recording(path, ""), audio_info(path).rate), blocks):
            digest.update(block.tobytes())
    except InputError:  # Extraction lists it with its cause.
        return path
    return digest.digest()
