"""The plain records that every reader yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Recording:
    """One channel, or the mix, of an audio file."""

    path: Path
    name: str
    """The file as outputs show it: relative to the corpus, with forward slashes."""
    channel: int | None = None
    """From 0; ``None`` mixes the channels."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of a recording, in seconds. Readers leave out intervals with an empty label."""

    recording: Recording
    start: float = 0.0
    end: float | None = None
    """``None`` is the end of the recording."""
    label: str | None = None
    speaker: str | None = None
    fold: str | None = None
    split: str | None = None
    """``train`` or ``test``."""
    extra: Mapping[str, str] | None = None
    """Whatever else is known: ``word``, ``previous``, ``next``, ``overlap``, manifest columns.

    ``overlap`` is there, as ``"1"``, only while another speaker is talking.
    """

    @property
    def seconds(self) -> float:
        """The length, once ``end`` is known."""
        assert self.end is not None
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or segment that was left out, and why."""

    file: str
    cause: str
    start: float | None = None
    end: float | None = None

    @classmethod
    def of(cls, segment: Segment, cause: str) -> Self:
        return cls(segment.recording.name, cause, segment.start, segment.end)


class Interval(NamedTuple):
    """A labelled stretch in a label file, in seconds."""

    start: float
    end: float
    label: str


@dataclass(frozen=True, slots=True)
class Tier:
    """One layer of a label file, without its empty intervals."""

    name: str
    intervals: list[Interval]


@dataclass
class Corpus:
    segments: list[Segment]
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader assumed, for the user to see."""
    utterances: dict[str, Segment] = field(default_factory=dict)
    """By id, where the layout names utterances, as Kaldi's does. Else each recording is one."""
    tiers: list[Tier] | None = None
    """Where the corpus is one label file: all that it holds, whether or not it has audio."""


@dataclass
class Table:
    """Rows of ready-made features."""

    x: NDArray[Any]
    """float64 ``[n, d]``; NaN is missing, and a nominal value is its index in ``categories``."""
    columns: list[str]
    labels: list[str] | None = None
    categories: dict[str, list[str]] = field(default_factory=dict)
    """The values of each nominal column."""
    speakers: list[str] | None = None
    folds: list[str] | None = None
    splits: list[str] | None = None
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
