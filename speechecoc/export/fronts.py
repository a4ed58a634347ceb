"""For each task: the graph from its inputs to its outputs, and what a caller must know of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..features.batches import BLOCK_SEGMENTS
from ..features.extraction import margin_samples
from ..features.frames import FrameFeatures
from ..host.protocols import SegmentExtractor
from ..pipeline import Pipeline
from ..xp import Array, Namespace

if TYPE_CHECKING:
    from ..xp.graph import Signature

# A recognizer adds these up, so one frame must never veto a phone outright.
LOG_PROBABILITY_FLOOR = -30.0


class Front(Protocol):
    def inputs(self, pipeline: Pipeline) -> "Signature": ...

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]: ...

    def metadata(self, pipeline: Pipeline) -> dict[str, Any]: ...


def _classified(xp: Namespace, label: Array, log_probabilities: Array) -> dict[str, Array]:
    return {"label": label, "probabilities": xp.astype(xp.exp(log_probabilities), xp.float32)}


@dataclass(frozen=True)
class TableFront:
    columns: list[str]
    categories: dict[str, list[str]]
    rows: NDArray[Any]
    """Which rows of the table are in use."""

    def inputs(self, pipeline: Pipeline) -> "Signature":
        return {"features": (np.float32, ("n", len(self.columns)))}

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]:
        def block(x: Array) -> tuple[Array, Array]:
            return pipeline.decide(xp, xp.astype(x, xp.float64))

        return _classified(xp, *xp.map_blocks(block, *inputs))

    def metadata(self, pipeline: Pipeline) -> dict[str, Any]:
        return {
            "task": "table",
            "sample_rate": None,
            "columns": self.columns,
            "categories": self.categories,
        }


@dataclass(frozen=True)
class SegmentFront:
    extractor: SegmentExtractor
    rate: int

    def inputs(self, pipeline: Pipeline) -> "Signature":
        inputs: dict[str, Any] = {
            "audio": (np.float32, ("samples",)),
            "segments": (np.int64, ("n", 2)),
        }
        if (mapping := pipeline.preparation.speaker) is not None:
            inputs["speaker"] = (np.float32, (mapping.size,))
        return inputs

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]:
        audio, segments, *speaker = inputs
        mapping = pipeline.preparation.speaker

        def block(bounds: Array) -> tuple[Array, ...]:
            x = self.extractor.segments(xp, audio, bounds, self.rate)
            decided = pipeline.decide(xp, x, *speaker)
            if mapping is None:
                return decided
            return *decided, mapping.terms(xp, pipeline.preparation.before.apply(xp, x), *speaker)

        label, log_probabilities, *terms = xp.map_blocks(block, segments, rows=BLOCK_SEGMENTS)
        outputs = _classified(xp, label, log_probabilities)
        if mapping is not None:
            outputs["speaker_terms"] = xp.astype(terms[0], xp.float32)
            outputs["speaker_sufficiency"] = xp.astype(
                mapping.sufficiency(xp, *speaker), xp.float32
            )
        return outputs

    def metadata(self, pipeline: Pipeline) -> dict[str, Any]:
        margin = margin_samples(self.extractor, self.rate)
        metadata = {"task": "segments", "sample_rate": self.rate, "context_samples": margin}
        if (mapping := pipeline.preparation.speaker) is not None:
            metadata["speaker"] = {"size": mapping.size, "passes": mapping.passes}
        return metadata


@dataclass(frozen=True)
class FrameFront:
    features: FrameFeatures
    acoustic_scale: float

    def inputs(self, pipeline: Pipeline) -> "Signature":
        return {"audio": (np.float32, ("samples",)), "frames": (np.int64, (2,))}

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]:
        audio, wanted = inputs
        frames = self.features.utterance(xp, audio)

        def block(rows: Array) -> tuple[Array, Array]:
            x = self.features.splice(xp, frames, rows, 0, xp.length(frames) - 1)
            return pipeline.decide(xp, x)

        stop = xp.minimum(wanted[1], self.features.count(xp, xp.length(audio)))
        label, log_probabilities = xp.map_blocks(block, xp.arange(wanted[0], stop))
        likelihood = log_likelihood(xp, log_probabilities, pipeline.priors)
        return _classified(xp, label, log_probabilities) | {"log_likelihood": likelihood}

    def metadata(self, pipeline: Pipeline) -> dict[str, Any]:
        features = self.features
        left, right = features.context_frames
        return {
            "task": "frames",
            "sample_rate": features.rate,
            "window_samples": features.size,
            "hop_samples": features.hop,
            "left_context_frames": left,
            "look_ahead_frames": right,
            "look_ahead_seconds": (right * features.hop + features.size / 2) / features.rate,
            "streams": not features.needs_utterance,
            "acoustic_scale": self.acoustic_scale,
        }


def log_likelihood(xp: Namespace, log_probabilities: Array, priors: NDArray[Any]) -> Array:
    """By Bayes' rule, up to a term that all classes share."""
    floored = xp.astype(xp.maximum(log_probabilities, LOG_PROBABILITY_FLOOR), xp.float32)
    return floored - xp.constant(np.log(priors), like=floored)
