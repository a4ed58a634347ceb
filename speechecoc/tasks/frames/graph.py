"""A frame model's inputs and outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ...base.arrays import Floats, Ints
from ...export.front import Front, classified
from ...features.frames import CHUNK_FRAMES, FrameFeatures
from ...features.pieces import cut, sample_bounds
from ...pipeline import Pipeline
from ...xp import Array, Namespace
from .rows import FrameRows
from .viterbi import learn_transitions, log_likelihood

if TYPE_CHECKING:
    from ...xp.graph import Signature

ALL_FRAMES = np.array([0, 2**62], np.int64)
PARITY_SECONDS = 10


@dataclass(frozen=True)
class FrameFront(Front):
    defaults: ClassVar[Mapping[str, Ints]] = {"frames": ALL_FRAMES}

    features: FrameFeatures
    band_hz: float
    acoustic_scale: float
    rows: FrameRows

    def inputs(self, pipeline: Pipeline) -> "Signature":
        return {"audio": (np.float32, ("samples",)), "frames": (np.int64, (2,))}

    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]:
        audio, wanted = inputs
        stop = xp.minimum(wanted[1], self.features.grid.count(xp, xp.length(audio)))
        decide = self._in_chunks if self.features.has_context else self._at_once
        label, log_probabilities, known = decide(xp, pipeline, audio, wanted[0], stop)
        likelihood = log_likelihood(xp, log_probabilities, pipeline.priors)
        return classified(xp, label, log_probabilities, known) | {"log_likelihood": likelihood}

    def _at_once(
        self, xp: Namespace, pipeline: Pipeline, audio: Array, first: Array, stop: Array
    ) -> tuple[Array, Array, Array]:
        frames, base = self.features.around(xp, audio, first, stop)
        width = len(self.features.offsets) * frames.shape[1]

        def block(rows: Array) -> tuple[Array, Array, Array]:
            around = self.features.spliced(xp, rows, 0, xp.length(frames) - 1)
            return pipeline.decide(xp, xp.reshape(xp.gather(frames, around), (-1, width)))

        return xp.map_blocks(block, xp.arange(first - base, stop - base))

    def _in_chunks(
        self, xp: Namespace, pipeline: Pipeline, audio: Array, first: Array, stop: Array
    ) -> tuple[Array, Array, Array]:
        """An encoder's frames are too wide to hold for an hour."""

        def chunk(number: Array) -> Array:
            start = first + number * CHUNK_FRAMES
            end = xp.minimum(start + CHUNK_FRAMES, stop)
            label, scores, known = self._at_once(xp, pipeline, audio, start, end)
            parts = [
                xp.astype(part, xp.float32) for part in (label[:, None], known[:, None], scores)
            ]
            return xp.concat(parts, axis=1)

        joined = xp.map_range(chunk, xp.maximum(stop - first - 1, 0) // CHUNK_FRAMES + 1)
        return xp.astype(joined[:, 0], xp.int64), joined[:, 2:], joined[:, 1]

    def own_facts(self, pipeline: Pipeline, train: Ints) -> dict[str, Any]:
        grid, reach = self.features.grid, self.features.reach
        facts = {
            "task": "frames",
            "sample_rate": grid.rate,
            "band_hz": self.band_hz,
            "window_samples": grid.size,
            "hop_samples": grid.hop,
            "left_context_frames": reach.left_frames,
            "look_ahead_frames": reach.right_frames,
            "look_ahead_seconds": float(grid.centres(np.array(reach.right_frames))),
            "streams": self.features.streams,
            "acoustic_scale": self.acoustic_scale,
            "log_transitions": self._transitions(pipeline, train).round(4).tolist(),
        }
        if self.features.has_context:
            facts["period_samples"] = reach.period
        return facts

    def _transitions(self, pipeline: Pipeline, train: Ints) -> Floats:
        """Among the pipeline's classes, from neighbouring frames that it was trained on."""
        rows = self.rows
        own = train[train < len(rows)]
        follows = (np.diff(rows.span[own]) == 0) & (np.diff(rows.frame[own]) == 1)
        y = np.searchsorted(pipeline.indices, rows.y[own])
        return learn_transitions(y[:-1][follows], y[1:][follows], len(pipeline.classes))

    def real_inputs(self, pipeline: Pipeline) -> dict[str, Floats | Ints]:
        span, first = self.rows.spans[self.rows.span[0]], self.rows.sound(0)
        end = min(span.start + span.seconds, first.start + PARITY_SECONDS)
        bounds = sample_bounds([replace(first, end=end)], self.features.grid.rate)
        _, audio = next(cut(span.recording, self.features.grid.rate, bounds))
        return {"audio": audio, "frames": ALL_FRAMES}
