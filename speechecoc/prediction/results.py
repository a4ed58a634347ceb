"""What a model said about one recording, ready for any output format."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..host.records import Recording


@dataclass(frozen=True)
class Predicted:
    """A row per segment, per frame, or per phone after smoothing."""

    key: str
    """The utterance's id."""
    recording: Recording
    origin: float
    """When the utterance begins."""
    times: NDArray[Any]
    """``[n, 2]`` seconds in the recording."""
    classes: NDArray[Any]
    values: NDArray[Any]
    """``[n, classes]`` probabilities, or log-likelihoods for Kaldi."""
    labels: list[str | None] | None = None
    """What the input called each segment."""
