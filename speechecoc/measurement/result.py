"""The measurements of a corpus, and their rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..base.columns import Block, blocks_of, data_frame
from ..features.scales import bark, mel
from ..host.records import Segment, Skipped
from ..xp import NUMPY
from .tracker_rows import FORMANT_VALUES, PROSODY_VALUES
from .tracks import VALUES, Tracks

if TYPE_CHECKING:
    import pandas

TITLE = "Vowel measurements"
"""Of the report."""
SCALES = ("bark", "mel", "lobanov", "nearey")
COLUMNS = (
    *("audio", "start", "end", "label", "speaker", "percent", "time", "duration"),
    *("F0", "F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "voicing", "intensity"),
    *(f"F{number}_{scale}" for scale in SCALES for number in (1, 2, 3)),
    *("ceiling", "doubt", "flag"),
)
# "next" is a keyword in R.
RENAMED = {"previous": "previous_phone", "next": "next_phone"}


@dataclass
class Measurements:
    """Arrays have a row for each of ``segments``."""

    segments: list[Segment]
    percent: list[float]
    """The points that were asked for."""
    tracks: Tracks
    voices: NDArray[np.int64]
    """A number for each token's speaker or, where none is known, recording."""
    lobanov: NDArray[np.float32]
    """``[token, percent, F1-F3]``, as is ``nearey``."""
    nearey: NDArray[np.float32]
    doubt: NDArray[np.float32]
    flag: NDArray[np.bool_]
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

    def blocks(self) -> Iterator[Block]:
        """A row for each token and point, under ``header``. A missing number is NaN."""
        return map(self._block, blocks_of(len(self.segments)))

    def to_pandas(self) -> "pandas.DataFrame":
        """The table that the CSV file holds."""
        return data_frame(self.header, self.blocks())

    @cached_property
    def _extra_keys(self) -> list[str]:
        return list(dict.fromkeys(key for segment in self.segments for key in segment.extra or ()))

    @cached_property
    def _overlap_is_a_flag(self) -> bool:
        """A manifest's own column of that name may hold anything."""
        return {(s.extra or {}).get("overlap") for s in self.segments} <= {None, "", "0", "1"}

    def _block(self, tokens: slice) -> Block:
        segments, points = self.segments[tokens], len(self.percent)

        def text(cells: list[str | None]) -> list[str | None]:
            return np.repeat(np.array(cells, object), points).tolist()

        def extra(key: str) -> list[str | None] | NDArray[np.int64]:
            cells = [(s.extra or {}).get(key) for s in segments]
            if key == "overlap" and self._overlap_is_a_flag:
                return np.repeat([cell == "1" for cell in cells], points).astype(np.int64)
            return text(cells)

        times = np.repeat([(s.start, s.end) for s in segments], points, axis=0).astype(float)
        start, duration = times[:, 0], times[:, 1] - times[:, 0]
        percent = np.tile(self.percent, len(segments))
        return [
            text([s.recording.name for s in segments]),
            times.round(6),
            text([s.label for s in segments]),
            text([s.speaker for s in segments]),
            percent if (percent % 1).any() else percent.astype(int),
            np.column_stack([start + duration * percent / 100, duration]).round(6),
            self._numbers(tokens).reshape(len(times), -1),
            np.repeat(self.tracks.ceiling_hz[tokens].round().astype(int), points),
            np.repeat(self.doubt[tokens].astype(float).round(3), points),
            np.repeat(self.flag[tokens].astype(int), points),
            *map(extra, self._extra_keys),
        ]

    def _numbers(self, block: slice) -> NDArray[np.float64]:
        points = [self.tracks.percent.index(percent) for percent in self.percent]
        values = self.tracks.values[block][:, points].astype(float)
        f0, voicing, intensity = (values[..., VALUES.index(name)] for name in PROSODY_VALUES)
        hz = values[..., :3]
        return np.dstack(
            [
                f0.round(1),
                values[..., : len(FORMANT_VALUES)].round(1),
                voicing.round(2),
                intensity.round(1),
                bark(NUMPY, hz).round(3),
                mel(NUMPY, hz).round(1),
                self.lobanov[block].astype(float).round(4),
                self.nearey[block].astype(float).round(4),
            ]
        )
