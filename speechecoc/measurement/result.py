"""The measurements of a corpus, and their rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..corpus.records import Segment, Skipped
from .normalization import bark, mel
from .tracks import VALUES, Tracks

if TYPE_CHECKING:
    import pandas

SCALES = ("bark", "mel", "lobanov", "nearey")
COLUMNS = (
    *("audio", "start", "end", "label", "speaker", "percent", "time", "duration"),
    *("F0", "F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "voicing", "intensity"),
    *(f"F{number}_{scale}" for scale in SCALES for number in (1, 2, 3)),
    *("ceiling", "doubt", "flag"),
)
# "next" is a keyword in R.
RENAMED = {"previous": "previous_phone", "next": "next_phone"}
BLOCK_TOKENS = 1024


@dataclass
class Measurements:
    """Arrays have a row for each of ``segments``."""

    segments: list[Segment]
    percent: list[float]
    """The points that were asked for."""
    tracks: Tracks
    voices: NDArray[Any]
    """A number for each token's speaker or, where none is known, recording."""
    lobanov: NDArray[Any]
    """``[token, percent, F1-F3]``, as is ``nearey``."""
    nearey: NDArray[Any]
    doubt: NDArray[Any]
    flag: NDArray[Any]
    skipped: list[Skipped]
    notes: list[str]

    @property
    def header(self) -> list[str]:
        taken, names = set(COLUMNS), list(COLUMNS)
        for key in self._extra_keys:
            name = RENAMED.get(key, key)
            while name in taken:
                name = f"corpus_{name}"
            taken.add(name)
            names.append(name)
        return names

    def rows(self) -> Iterator[list[Any]]:
        """A row for each token and point, under ``header``. A missing number is NaN."""
        for first in range(0, len(self.segments), BLOCK_TOKENS):
            numbers = self._numbers(slice(first, first + BLOCK_TOKENS)).tolist()
            for index, points in enumerate(numbers, start=first):
                segment = self.segments[index]
                start, end = segment.start, segment.end or 0.0
                head = [segment.recording.name, round(start, 6), round(end, 6)]
                head += [segment.label, segment.speaker]
                tail: list[Any] = [round(self.tracks.ceiling_hz[index])]
                tail += [round(float(self.doubt[index]), 3), int(self.flag[index])]
                tail += [(segment.extra or {}).get(key) for key in self._extra_keys]
                for percent, values in zip(self.percent, points, strict=True):
                    time = round(start + (end - start) * percent / 100, 6)
                    shown = int(percent) if percent.is_integer() else percent
                    yield [*head, shown, time, round(end - start, 6), *values, *tail]

    def to_pandas(self) -> "pandas.DataFrame":
        """The table that the CSV file holds."""
        import pandas

        return pandas.DataFrame(self.rows(), columns=self.header)

    @cached_property
    def _extra_keys(self) -> list[str]:
        return list(dict.fromkeys(key for segment in self.segments for key in segment.extra or ()))

    def _numbers(self, block: slice) -> NDArray[Any]:
        points = [self.tracks.percent.index(percent) for percent in self.percent]
        values = self.tracks.values[block][:, points].astype(float)
        f0, voicing, intensity = (values[..., VALUES.index(name)] for name in VALUES[8:])
        hz = values[..., :3]
        return np.dstack(
            [
                f0.round(1),
                values[..., :8].round(1),
                voicing.round(2),
                intensity.round(1),
                bark(hz).round(3),
                mel(hz).round(1),
                self.lobanov[block].astype(float).round(4),
                self.nearey[block].astype(float).round(4),
            ]
        )
