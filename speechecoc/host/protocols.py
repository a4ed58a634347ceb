"""What each kind of plugin must do, in the order of the flow.

A method that takes ``xp`` runs at prediction time. Written over ``xp`` alone, it also exports.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self

from .plugin import Plugin

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

    from ..corpus.records import Corpus, Table
    from ..ecoc.examples import Examples
    from ..xp import Array, Namespace


class Reader(Plugin, ABC):
    """One corpus layout or file format."""

    kind: ClassVar[str] = "reader"
    generates: ClassVar[bool] = False
    """Whether ``read`` makes a corpus in the new folder that it is given, needing no data."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Whether ``path`` looks like this layout. Quick, and never raises."""
        return False

    @abstractmethod
    def read(self, path: Path) -> Corpus | Table:
        """Raise ``InputError`` if nothing is usable; list what is left out in ``skipped``."""


class Extractor(Plugin, ABC):
    """Features from float32 audio in [-1, 1]. Subclass one of the two levels below."""

    kind: ClassVar[str] = "extractor"


class FrameExtractor(Extractor):
    """Features of one short window at a time. The host cuts the windows."""

    window_seconds: float = 0.025

    @abstractmethod
    def frames(self, xp: Namespace, windows: Array, rate: int) -> Array:
        """``[n, round(window_seconds * rate)]`` untapered samples to ``[n, features]``."""


class SegmentExtractor(Extractor):
    """Features of whole segments."""

    @property
    def context_seconds(self) -> float:
        """How far outside a segment the audio can affect its features."""
        return 0.0

    @abstractmethod
    def segments(self, xp: Namespace, audio: Array, segments: Array, rate: int) -> Array:
        """``audio`` ``[samples]`` and ``segments`` int64 ``[n, 2]``, in samples, to features.

        Return ``[n, features]``, or tracks ``[n, points, features]`` at the centres of equal
        parts of each segment, which the recipe then pools.
        """


class Pooling(Plugin, ABC):
    """A fixed number of values from the tracks of a segment."""

    kind: ClassVar[str] = "pooling"

    @abstractmethod
    def pool(self, xp: Namespace, tracks: Array) -> Array:
        """``[n, points, features]``, at the centres of equal parts, to ``[n, values]``."""


class Transform(Plugin, ABC):
    """A step between features and learner. Subclass one of the three sorts below."""

    kind: ClassVar[str] = "transform"


class Mapping(Protocol):
    """A fitted transform. One that keeps nominal features has ``levels``, as ``Examples`` does."""

    def apply(self, xp: Namespace, x: Array) -> Array:
        """``[n, d]`` to ``[n, e]``, each row on its own."""


class RowTransform(Transform):
    """A function of each row, fitted on training data."""

    @abstractmethod
    def fit(self, examples: Examples) -> Mapping: ...


class FrameTransform(Transform):
    """A function of one utterance's sequence of frames, with nothing to fit."""

    @property
    @abstractmethod
    def context_frames(self) -> tuple[int, int] | None:
        """How many frames before and after affect a frame.

        ``None`` is the whole utterance, which in a long recording means at most 1,500 each way.
        """

    @abstractmethod
    def apply(self, xp: Namespace, frames: Array) -> Array:
        """``[n, d]`` to ``[n, e]``, with ``n >= 1``."""


class SpeakerMapping(Protocol):
    """A speaker's statistics are the sum of ``terms`` over that speaker's unlabelled rows.

    They start as zeros, and are summed ``passes`` times, each time given the last result.
    """

    size: int
    passes: int

    def terms(self, xp: Namespace, x: Array, speaker: Array) -> Array:
        """``[n, d]`` and the statistics so far, ``[size]``, to ``[n, size]``."""

    def apply(self, xp: Namespace, x: Array, speaker: Array) -> Array:
        """``[n, d]`` of one speaker and their statistics to ``[n, e]``."""

    def sufficiency(self, xp: Namespace, speaker: Array) -> Array:
        """``[2]``: the amount of speech, and the breadth of its mix of classes, behind the
        statistics, each as a share of what is needed. Below 1 the speaker is refused."""


class SpeakerTransform(Transform):
    """A function of each row and of statistics of its speaker."""

    @abstractmethod
    def fit(self, examples: Examples) -> SpeakerMapping: ...


class Code(Plugin, ABC):
    """Which classes each binary classifier tells apart."""

    kind: ClassVar[str] = "code"

    @abstractmethod
    def matrix(self, classes: Sequence[str], examples: Examples) -> NDArray[Any]:
        """``[classes, columns]`` of -1, 0 and +1. Class ``k`` is ``examples.y == k``."""

    @classmethod
    def coerce(cls, value: Any) -> Self:
        """Also take a matrix."""
        from ..ecoc.matrix import GivenCode

        if isinstance(value, list | tuple) or hasattr(value, "shape"):
            value = GivenCode(rows=value)
        return super().coerce(value)


class Scorer(Protocol):
    def scores(self, xp: Namespace, x: Array) -> Array:
        """A block ``[n, d]``, float32 or float64, to ``[n, columns]``, positive for the +1 side."""


class Learner(Plugin, ABC):
    """Trains the binary classifiers of all columns at once."""

    kind: ClassVar[str] = "learner"
    large_scale: ClassVar[bool] = False
    """Whether it reads ``examples.x`` only by ``x[rows]``, so that it need never exist whole."""
    handles_missing: ClassVar[bool] = False
    """Whether ``examples.x`` may hold NaN."""

    @abstractmethod
    def fit(self, examples: Examples, code: NDArray[Any], jobs: int) -> Scorer:
        """Every row of ``code`` has examples, and every column has both signs."""

    def check(self, code: NDArray[Any]) -> None:
        """Raise ``InputError`` if this learner cannot train with ``code``."""

    def memory_bytes(self, rows: int, features: int, code: NDArray[Any]) -> int:
        """About how much ``fit`` needs beside the examples themselves."""
        return 0

    @classmethod
    def coerce(cls, value: Any) -> Self:
        """Also take a scikit-learn estimator."""
        if hasattr(value, "fit") and not isinstance(value, Plugin):
            from ..ecoc.adapter import EstimatorLearner

            value = EstimatorLearner(estimator=value)
        return super().coerce(value)


class Decoder(Plugin, ABC):
    """Turns binary scores into a score for each class."""

    kind: ClassVar[str] = "decoder"
    probabilistic: ClassVar[bool] = False
    """Whether ``decode`` gives log probabilities, up to a constant in each row."""
    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "nothing"
    """Which scores ``fit`` needs: those of the training rows, or out-of-fold ones."""
    folds: ClassVar[int] = 5
    """How many folds the out-of-fold scores should come from."""

    @abstractmethod
    def decode(self, xp: Namespace, scores: Array, code: NDArray[Any]) -> Array:
        """``[n, columns]`` to finite ``[n, classes]``. The highest wins; of equals, the first."""

    def fit(self, scored: Examples, code: NDArray[Any]) -> Decoder:
        """A decoder that has learned from ``scored``, whose ``x`` holds binary scores."""
        return self

    def check(self, code: NDArray[Any]) -> None:
        """Raise ``InputError`` if this decoder makes no sense with ``code``."""


@dataclass
class StudyResult:
    """What a study found. The host prints it and writes the report and ``metrics.json``."""

    title: str
    metrics: dict[str, Any]
    tables: dict[str, list[list[str]]] = field(default_factory=dict)
    """By caption; the first row is the header."""
    figures: dict[str, Figure] = field(default_factory=dict)
    """By caption."""
    notes: list[str] = field(default_factory=list)


class Study(Plugin, ABC):
    """An experiment with its own protocol, such as a paper's."""

    kind: ClassVar[str] = "study"

    @abstractmethod
    def run(self, data: Path | None, jobs: int) -> StudyResult: ...


KINDS: dict[str, type[Plugin]] = {
    "reader": Reader,
    "extractor": Extractor,
    "pooling": Pooling,
    "transform": Transform,
    "learner": Learner,
    "code": Code,
    "decoder": Decoder,
    "study": Study,
}
