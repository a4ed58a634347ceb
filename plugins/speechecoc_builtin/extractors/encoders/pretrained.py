"""What the extractors that read a transformers checkpoint have in common."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, NonNegativeInt

import speechecoc as se

from .checkpoints import Checkpoint, Untrained, find

RATE = 16_000
UNTRAINED = "untrained"
KEPT_NETWORKS = 4

Builder = Callable[[Checkpoint, tuple[int, ...], bool], bytes]
LayerNumbers = Annotated[
    tuple[NonNegativeInt, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, int) else given),
    Field(min_length=1),
]

# Threads that all want a new network would otherwise each build it.
_LOCK = threading.Lock()


class Pretrained(se.UtteranceExtractor):
    trial_options: ClassVar[Mapping[str, Any]] = {"model": UNTRAINED, "layers": (0, 2)}
    model_types: ClassVar[tuple[str, ...]]
    """Those that it reads, as ``config.json`` names them."""
    depth_key: ClassVar[str]
    """The key of ``config.json`` that gives the number of layers."""
    untrained_config: ClassVar[Mapping[str, Any]]

    model: str
    """A name on Hugging Face, or a folder with config.json and model.safetensors. "untrained" is
    a very small network of random weights, for trying things out."""
    revision: str = "main"
    """A branch, tag or commit on Hugging Face."""
    layers: LayerNumbers
    """Whose outputs lie side by side; 0 is the input of the first. Later layers are cut off."""
    normalize: bool = False
    """Whether each layer's values in each frame get a mean of 0 and a variance of 1."""
    window_seconds: Annotated[float, Field(ge=1, le=29)] = 8.0
    """The most audio that the encoder hears at once. Longer audio is cut into windows."""
    context_seconds: Annotated[float, Field(ge=0.1, le=7)] = 0.4
    """How much of a window's audio a frame has at least, on each side."""

    def __post_init__(self) -> None:
        if self.window_seconds < 4 * self.context_seconds:
            raise se.InputError("window_seconds must be at least four times context_seconds")

    @property
    def required_rate(self) -> int:
        return RATE

    def provenance(self) -> dict[str, str]:
        return dict(self.checkpoint().provenance)

    def checkpoint(self) -> Checkpoint:
        if self.model == UNTRAINED:
            return Untrained(UNTRAINED, tuple(self.untrained_config.items()))
        checkpoint = find(self.model, self.revision)
        model_type = checkpoint.config.get("model_type")
        if model_type not in self.model_types:
            raise se.InputError(
                f"{self.model} is a '{model_type}' model, and this extractor reads "
                f"{' and '.join(self.model_types)}. The extractors are 'whisper', 'wav2vec2' and, "
                "for any encoder exported as ONNX, 'onnx'"
            )
        if max(self.layers) > (depth := checkpoint.config[self.depth_key]):
            raise se.InputError(f"{self.model} has layers 0 to {depth}, not {max(self.layers)}")
        return checkpoint

    def timing(self, rate: int) -> se.Timing:
        if rate != RATE:
            raise se.InputError(f"{self.model} takes audio at {RATE} Hz, not {rate}")
        context, longest = round(self.context_seconds * rate), round(self.window_seconds * rate)
        return se.Timing(*self.hop_and_offset(), context, longest)

    @abstractmethod
    def hop_and_offset(self) -> tuple[int, float]: ...

    def network(self, build: Builder) -> bytes:
        with _LOCK:
            return _built(build, self.checkpoint(), tuple(self.layers), self.normalize)


@lru_cache(maxsize=KEPT_NETWORKS)
def _built(
    build: Builder, checkpoint: Checkpoint, layers: tuple[int, ...], normalize: bool
) -> bytes:
    return build(checkpoint, layers, normalize)
