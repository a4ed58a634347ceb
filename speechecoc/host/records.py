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
class Utterance:
    """What one speaker said in a stretch of a recording, in seconds."""

    recording: Recording
    start: float = 0.0
    end: float | None = None
    """``None`` is the end of the recording."""
    speaker: str | None = None
    text: str | None = None
    """The transcript, as the corpus has it."""
    segments: tuple[Segment, ...] = ()
    """Its labelled stretches, with times in the recording. A transcript alone has none."""
    id: str | None = None
    """Its name in the corpus, if it has one, as in Kaldi's layout."""
    fold: str | None = None
    split: str | None = None
    extra: Mapping[str, str] | None = None

    @property
    def seconds(self) -> float:
        """The length, once ``end`` is known."""
        assert self.end is not None
        return self.end - self.start

    def as_segment(self, label: str | None = None) -> Segment:
        """The whole utterance as one segment."""
        return Segment(
            self.recording,
            self.start,
            self.end,
            label,
            self.speaker,
            self.fold,
            self.split,
            self.extra,
        )


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or segment that was left out, and why."""

    file: str
    cause: str
    start: float | None = None
    end: float | None = None

    @classmethod
    def of(cls, segment: Segment | Utterance, cause: str) -> Self:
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
    """A reader gives segments, utterances or both, and the host completes the one from the other.

    A segment belongs to the utterance of its recording and speaker that holds its midpoint. A
    recording without utterances is one, and a bare transcript is one unlabelled segment.
    """

    segments: list[Segment] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader assumed, for the user to see."""
    utterances: list[Utterance] = field(default_factory=list)
    tiers: list[Tier] | None = None
    """Where the corpus is one label file: all that it holds, whether or not it has audio."""
    files: list[Path] = field(default_factory=list)
    """What was read, beside the audio. No output may replace these. The host fills it in."""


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
    tokens: list[str] | None = None
    """Where several rows describe one token, a name for it. No split parts its rows."""
    files: list[Path] = field(default_factory=list)
    """As for ``Corpus``."""
