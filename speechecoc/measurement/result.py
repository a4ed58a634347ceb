"""The measurements of a corpus, and their rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..base.columns import Block, blocks_of, data_frame
from ..features.scales import bark, mel
from ..host.records import Segment, Skipped
from ..xp import NUMPY
from . import summaries
from .corrections import REJECT, Corrections
from .normalization import Scales
from .tracker_rows import FORMANT_VALUES, PROSODY_VALUES
from .tracks import F0, MIDDLE, VALUES, Tracks

if TYPE_CHECKING:
    import pandas

SCALES = ("bark", "mel", "lobanov", "nearey")
COLUMNS = (
    *("audio", "start", "end", "label", "speaker", "percent", "time", "duration"),
    *("F0", "F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4", "voicing", "intensity"),
    *(f"F{number}_{scale}" for scale in SCALES for number in (1, 2, 3)),
    *("ceiling", "doubt", "flag", "token"),
)
TOKEN_COLUMNS = ("token", "audio", "start", "end", "label", "speaker", "stress")
# "next" is a keyword in R.
RENAMED = {"previous": "previous_phone", "next": "next_phone"}


@dataclass
class Measurements:
    """Arrays have a row for each of ``segments``."""

    segments: list[Segment]
    ids: list[str]
    stress: list[str]
    percent: list[float]
    """The points that were asked for."""
    tracks: Tracks
    voices: NDArray[np.int64]
    """A number for each token's speaker or, where none is known, recording."""
    scales: Scales
    doubt: NDArray[np.float32]
    flag: NDArray[np.bool_]
    corrections: Corrections
    skipped: list[Skipped]
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    """What is wrong with the corpus as a whole."""

    @property
    def header(self) -> list[str]:
        return self._with_extras(COLUMNS)

    @cached_property
    def rejected(self) -> NDArray[np.bool_]:
        return np.array([self.corrections.choices.get(token) == REJECT for token in self.ids])

    @cached_property
    def speakers(self) -> list[str]:
        """For each token, its speaker or else its recording."""
        return [segment.speaker or segment.recording.name for segment in self.segments]

    @cached_property
    def labels(self) -> list[str]:
        return [segment.label or "" for segment in self.segments]

    def token_table(self) -> tuple[list[str], Iterator[Block]]:
        """The header and rows of the table that has one row for each token."""
        numbers = self._at_middle() | summaries.shapes(self.tracks, self.percent)
        numbers |= {"ceiling": self.tracks.ceiling_hz, "doubt": self.doubt.astype(float).round(3)}

        def block(tokens: slice) -> Block:
            segments = self.segments[tokens]
            return [
                self.ids[tokens],
                [s.recording.name for s in segments],
                np.array([(s.start, s.end) for s in segments], float).round(6),
                [s.label for s in segments],
                [s.speaker for s in segments],
                [stress or None for stress in self.stress[tokens]],
                np.column_stack([values[tokens] for values in numbers.values()]),
                self.flag[tokens].astype(int),
                [self.corrections.choices.get(token) for token in self.ids[tokens]],
                *self._extras(segments, 1),
            ]

        header = self._with_extras([*TOKEN_COLUMNS, *numbers, "flag", "correction"])
        return header, map(block, blocks_of(len(self.segments)))

    def summary_table(self) -> tuple[list[str], list[Block]]:
        """The header and rows of the means and deviations of each speaker's vowels."""
        counted = {"tokens": ~self.rejected, "flagged": self.flag, "rejected": self.rejected}
        numbers = {k: np.where(self.rejected, np.nan, v) for k, v in self._at_middle().items()}
        return summaries.by_cell(self.speakers, self.labels, counted, numbers)

    def tokens(self) -> "pandas.DataFrame":
        """One row for each token."""
        return data_frame(*self.token_table())

    def summary(self) -> "pandas.DataFrame":
        """One row for each speaker and label."""
        return data_frame(*self.summary_table())

    def _at_middle(self) -> dict[str, NDArray[np.float64]]:
        values = self.tracks.values[:, MIDDLE]
        hz = values[:, None, :3]
        columns = {
            "duration": np.array([segment.seconds for segment in self.segments]).round(6),
            "F0": values[:, F0].astype(float).round(1),
        }
        for suffix, scaled in {
            "": hz.astype(float).round(1),
            "_lobanov": self.scales.lobanov(hz, self.voices).round(4),
            "_nearey": self.scales.nearey(hz, self.voices).round(4),
        }.items():
            columns |= {f"F{index + 1}{suffix}": scaled[:, 0, index] for index in range(3)}
        return columns

    def _with_extras(self, own: Sequence[str]) -> list[str]:
        taken, names = set(own), list(own)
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

    def _extras(self, segments: list[Segment], repeats: int) -> Block:
        columns: list[list[str | None] | NDArray[np.int64]] = []
        for key in self._extra_keys:
            cells = np.repeat(
                np.array([(s.extra or {}).get(key) for s in segments], object), repeats
            )
            is_flag = key == "overlap" and self._overlap_is_a_flag
            columns.append((cells == "1").astype(np.int64) if is_flag else cells.tolist())
        return columns

    def _block(self, tokens: slice) -> Block:
        segments, points = self.segments[tokens], len(self.percent)

        def text(cells: Sequence[str | None]) -> list[str | None]:
            return np.repeat(np.array(cells, object), points).tolist()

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
            text(self.ids[tokens]),
            *self._extras(segments, points),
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
                self.scales.lobanov(hz, self.voices[block]).round(4),
                self.scales.nearey(hz, self.voices[block]).round(4),
            ]
        )
