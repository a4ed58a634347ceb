"""Any encoder that a user has as an ONNX file, and a stored frame model."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

import speechecoc as se

from . import adapting
from .checkpoints import NO_LICENCE, sha256, stamps
from .measuring import check_hop, measure_hop, measure_reach
from .pretrained import KEPT_NETWORKS, RATE

HOP_PROBE_SECONDS = 0.5
MOST_CONTEXT_SECONDS = 1.0
"""With attention a frame hears all of the audio, but what lies farther off matters little."""
WINDOW_SECONDS = 10.0
SHORTEST_SECONDS = 0.1
"""Shorter audio is continued with zeros, since convolutions fail on less than their span."""

# Threads that all want a new file would otherwise each load and measure it.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    model: bytes
    rate: int
    timing: se.Timing
    shortest: int
    """The fewest samples that the model is given."""
    provenance: Mapping[str, str]


class OnnxFile(se.UtteranceExtractor):
    """The frames of any ONNX model that takes audio, or a stored frame model's log-likelihoods."""

    trial_options: ClassVar[Mapping[str, Any]] = {
        "path": Path(__file__).with_name("loudness.txtpb")
    }

    path: Path
    output: str | None = None
    """The name of an output, or of any value inside the graph. By default the first output, and
    of a stored frame model log_likelihood."""
    sample_rate: Annotated[int, Field(ge=4000, le=96000)] | None = None
    """What the model takes. By default what its metadata says, or else 16000."""
    hop_seconds: PositiveFloat | None = None
    """From one frame to the next. This and the next two are measured unless they are given."""
    offset_seconds: float | None = None
    """The centre of the first frame."""
    context_seconds: PositiveFloat | None = None
    """How much audio a frame needs on each side. A measured one is at most 1 s."""
    window_seconds: PositiveFloat | None = None
    """The most audio that the model is given at once. By default 10 s, or eight contexts."""
    licence: str | None = None
    """For the results and the model file. By default what its metadata says."""

    @property
    def required_rate(self) -> int:
        return self._encoder().rate

    def provenance(self) -> dict[str, str]:
        return dict(self._encoder().provenance)

    def timing(self, rate: int) -> se.Timing:
        encoder = self._encoder()
        if rate != encoder.rate:
            raise se.InputError(f"{self.path} takes audio at {encoder.rate} Hz, not {rate}")
        return encoder.timing

    def utterance(self, xp: se.Namespace, audio: se.Array, rate: int) -> se.Array:
        encoder = self._encoder()
        padded = xp.frame(audio, 0, xp.maximum(xp.length(audio), encoder.shortest), 1, 1)
        return xp.onnx_output(encoder.model, xp.reshape(padded, (-1,)))

    def _encoder(self) -> Encoder:
        path = Path(self.path).expanduser().resolve()
        if not path.is_file():
            raise se.InputError(f"{self.path}: no such file")
        options = self.get_params(deep=False) | {"path": path}
        try:
            with _LOCK:
                return _opened(stamps([path]), **options)
        except se.InputError as error:
            raise se.InputError(f"{self.path}: {error}") from None


@lru_cache(maxsize=KEPT_NETWORKS)
def _opened(stamp: tuple[int, ...], **given: Any) -> Encoder:
    """``stamp`` makes a changed file a new entry."""
    options = OnnxFile(**given)
    model, files = adapting.load(options.path)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    stored = json.loads(metadata.get("speechecoc", "{}"))
    if stored and stored["task"] != "frames":
        raise se.InputError(f"it is a model of {stored['task']}, and only one of frames can serve")
    stated_rate = stored.get("sample_rate") or metadata.get("sample_rate") or RATE
    rate = options.sample_rate or int(float(stated_rate))
    output = options.output or ("log_likelihood" if stored else model.graph.output[0].name)
    adapted, length = adapting.adapt(model, output, rate), adapting.fixed_length(model)
    known = _stored_timing(stored) if stored else None
    timing = _timing(options, adapted, rate, length, known)
    licence = options.licence or metadata.get("license") or metadata.get("licence")
    provenance = {
        "model": options.path.name,
        "sha256": sha256(files),
        "licence": licence or NO_LICENCE,
    }
    # A stored model may itself hold an encoder, whose licence goes on applying.
    if inner := [plugin["uses"] for plugin in stored.get("plugins", []) if "uses" in plugin]:
        provenance["contains"] = json.dumps(inner)
    return Encoder(adapted, rate, timing, length or round(SHORTEST_SECONDS * rate), provenance)


def _stored_timing(metadata: Mapping[str, Any]) -> se.Timing:
    hop, size = metadata["hop_samples"], metadata["window_samples"]
    reach = max(metadata["left_context_frames"], metadata["look_ahead_frames"])
    return se.Timing(hop, size / 2, reach * hop + size // 2)


def _timing(
    options: OnnxFile, model: bytes, rate: int, length: int | None, known: se.Timing | None
) -> se.Timing:
    """What the options give, or else what is ``known``, or else what is measured."""

    def encode(audio: NDArray[np.float32]) -> NDArray[np.float32]:
        return se.NUMPY.onnx_output(model, audio)

    if options.hop_seconds is not None:
        hop = max(round(options.hop_seconds * rate), 1)
        if length is None:
            check_hop(encode, round(HOP_PROBE_SECONDS * rate), hop)
    elif known is not None:
        hop = known.hop
    elif length is None:
        hop = measure_hop(encode, round(HOP_PROBE_SECONDS * rate))
    else:
        raise se.InputError(f"it takes exactly {length} samples, so give its hop_seconds")

    most_context = round(MOST_CONTEXT_SECONDS * rate)
    if length is not None:
        most_context = min(most_context, length // 8)
    offset, context = 0.0, 0
    if known is not None:
        offset, context = known.offset, known.context
    elif options.offset_seconds is None or options.context_seconds is None:
        offset, context = measure_reach(encode, hop, length or 3 * most_context)
        context = min(context, most_context)
    if options.offset_seconds is not None:
        offset = options.offset_seconds * rate
    if options.context_seconds is not None:
        context = round(options.context_seconds * rate)

    longest = max(round(WINDOW_SECONDS * rate), 8 * context)
    if options.window_seconds is not None:
        longest = round(options.window_seconds * rate)
    return se.Timing(hop, offset, context, length or longest)
