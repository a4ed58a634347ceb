"""One function of ``(audio, segments)`` over the segments of many recordings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import InputError
from ..base.groups import members
from ..corpus.audio import audio_info
from ..corpus.checking import cause_of
from ..host.records import Recording
from .pieces import STRETCH_SECONDS, cut, join

BLOCK_SEGMENTS = 64

Part = TypeVar("Part")
SegmentFunction: TypeAlias = Callable[[Floats, Ints], Floats]


@dataclass(frozen=True)
class Failure:
    """Why a recording gave no result."""

    cause: str

    @classmethod
    def of(cls, error: InputError, recording: Recording) -> Self:
        return cls(cause_of(error, recording))


class Surroundings(NamedTuple):
    """What a segment's result depends on beside its own samples."""

    margin: int
    """So many samples on each side."""
    period: int | None = None
    """If given, the segment's place in the recording too, up to a multiple of so many samples."""


class Excerpt(NamedTuple):
    """Audio that holds some of a recording's segments and all that they depend on."""

    rows: Ints
    audio: Floats
    segments: Ints


def map_segments(
    function: SegmentFunction,
    recordings: Sequence[tuple[Recording, Ints]],
    rate: int,
    surroundings: Surroundings,
) -> list[Floats | Failure]:
    """For each recording and its bounds: a row of results per segment, unless it is unreadable."""
    batch = Batch(function, surroundings)
    for recording, bounds in recordings:
        if surroundings.period is None:
            margins = np.array([-surroundings.margin, surroundings.margin])
            batch.add_pieces(recording, len(bounds), cut(recording, rate, bounds + margins))
        else:
            batch.add_excerpts(
                recording, len(bounds), excerpts(recording, rate, bounds, surroundings)
            )
    return batch.results()


def excerpts(
    recording: Recording, rate: int, bounds: Ints, surroundings: Surroundings
) -> Iterator[Excerpt]:
    """One for the segments that begin in each stretch. None passes the ends of the recording."""
    groups = members(bounds[:, 0] // (STRETCH_SECONDS * rate))
    starts = np.array([max(bounds[rows].min() - surroundings.margin, 0) for rows in groups])
    starts -= starts % (surroundings.period or 1)
    ends = np.array([bounds[rows].max() + surroundings.margin for rows in groups])
    ends = np.minimum(ends, round(audio_info(recording.path).seconds * rate))
    for index, audio in cut(recording, rate, np.stack([starts, ends], axis=1)):
        yield Excerpt(groups[index], audio, bounds[groups[index]] - starts[index])


class Batch:
    """Collects the results of a function for the segments of one recording after another.

    Where only a margin matters, segments of different recordings share a call, each with that
    much of its own audio around it. A short file then costs no more than its segments do.
    """

    def __init__(self, function: SegmentFunction, surroundings: Surroundings) -> None:
        self._function, self._surroundings = function, surroundings
        self._rows: list[list[Floats]] = []
        self._failures: dict[int, Failure] = {}
        self._waiting: list[tuple[list[Floats], int, Floats]] = []

    def add_pieces(
        self, recording: Recording, count: int, pieces: Iterator[tuple[int, Floats]]
    ) -> None:
        """``count`` segments, each as its index and its samples with the margins."""
        rows = self._begin(count)
        for index, piece in self._readable(recording, pieces):
            self._wait(rows, index, piece)

    def add_excerpts(self, recording: Recording, count: int, parts: Iterator[Excerpt]) -> None:
        rows, margin = self._begin(count), self._surroundings.margin
        for part in self._readable(recording, parts):
            if self._surroundings.period is None:
                padded = np.pad(part.audio, margin)
                for index, (start, end) in zip(part.rows, part.segments.tolist(), strict=True):
                    self._wait(rows, index, padded[start : end + 2 * margin].copy())
            else:
                results = self._function(part.audio, part.segments)
                for index, row in zip(part.rows, results, strict=True):
                    rows[index] = row

    def results(self) -> list[Floats | Failure]:
        """In the order in which the recordings were added."""
        self._flush()
        return [
            self._failures.get(owner) or np.stack(rows) for owner, rows in enumerate(self._rows)
        ]

    def _begin(self, count: int) -> list[Floats]:
        self._rows.append([np.empty(0)] * count)
        return self._rows[-1]

    def _readable(self, recording: Recording, parts: Iterable[Part]) -> Iterator[Part]:
        """A fault in reading costs that recording. One in the function is not caught."""
        try:
            yield from parts
        except InputError as error:
            self._failures[len(self._rows) - 1] = Failure.of(error, recording)

    def _wait(self, rows: list[Floats], index: int, piece: Floats) -> None:
        self._waiting.append((rows, index, piece))
        if len(self._waiting) == BLOCK_SEGMENTS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            pieces = [piece for *_, piece in self._waiting]
            results = self._function(*join(pieces, self._surroundings.margin))
            for (rows, index, _), row in zip(self._waiting, results, strict=True):
                rows[index] = row
            self._waiting.clear()
