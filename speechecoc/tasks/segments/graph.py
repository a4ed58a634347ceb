"""A segment model's inputs and outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...corpus.utterances import by_recording
from ...export.front import Front, classified
from ...features.batches import excerpts
from ...features.pieces import cut, join, sample_bounds
from ...features.pooled import SegmentFeatures
from ...host.examples import Examples
from ...host.records import Segment
from ...pipeline import Pipeline, speaker_statistics
from ...xp import NUMPY, Array, Namespace
from .nucleus import is_whole_recording
from .rows import SegmentRows

if TYPE_CHECKING:
    from ...xp.graph import Signature

PARITY_ROWS = 100
PARITY_SECONDS = 15


@dataclass(frozen=True)
class SegmentFront(Front):
    features: SegmentFeatures
    band_hz: float
    rows: SegmentRows
    examples: Examples

    def inputs(self, pipeline: Pipeline) -> "Signature":
        inputs: dict[str, tuple[type, tuple[int | str, ...]]] = {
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
            x = self.features.rows(xp, audio, bounds)
            decided = pipeline.decide(xp, x, *speaker)
            if mapping is None:
                return decided
            return *decided, mapping.terms(xp, pipeline.preparation.before.apply(xp, x), *speaker)

        label, scores, known, *terms = xp.map_blocks(block, segments, rows=self.features.block_rows)
        outputs = classified(xp, label, scores, known)
        if mapping is not None:
            sufficiency = mapping.sufficiency(xp, *speaker)
            outputs["speaker_terms"] = xp.astype(terms[0], xp.float32)
            outputs["speaker_sufficiency"] = xp.astype(sufficiency, xp.float32)
        return outputs

    def own_facts(self, pipeline: Pipeline, train: Ints) -> dict[str, Any]:
        margin, period = self.features.surroundings
        facts = {
            "task": "segments",
            "sample_rate": self.features.rate,
            "band_hz": self.band_hz,
            "context_samples": margin,
        }
        if self._is_of_cut_vowels():
            facts["needs_vowel_times"] = True
        if period is not None:
            facts["period_samples"] = period
        if (mapping := pipeline.preparation.speaker) is not None:
            facts["speaker"] = {"size": mapping.size, "passes": mapping.passes}
        return facts

    def _is_of_cut_vowels(self) -> bool:
        """Whether it learned vowels as parts of their recordings, and not whole files."""
        if self.rows.selection.rules.select != "vowels":
            return False
        return 2 * sum(map(is_whole_recording, self.rows.segments)) < len(self.rows)

    def real_inputs(self, pipeline: Pipeline) -> dict[str, Floats | Ints]:
        rows = np.unique(np.linspace(0, len(self.rows) - 1, PARITY_ROWS).astype(int))
        speaker = {}
        if (mapping := pipeline.preparation.speaker) is not None:
            voices = np.asarray(self.examples.voices)[: len(self.rows)]
            rows = np.flatnonzero(voices == np.bincount(voices).argmax())
            x = pipeline.preparation.before.apply(NUMPY, self.examples.x[rows])
            speaker["speaker"] = speaker_statistics(mapping, x)
        audio, segments = self._audio([self.rows.segments[row] for row in rows[:PARITY_ROWS]])
        return {"audio": audio, "segments": segments, **speaker}

    def _audio(self, segments: list[Segment]) -> tuple[Floats, Ints]:
        rate, (margin, period) = self.features.rate, self.features.surroundings
        if period is not None:  # Its margin is long, so the start of one recording must do.
            first = segments[0]
            near = [
                segment
                for segment in self.rows.segments
                if segment.recording == first.recording
                and 0 <= segment.start - first.start < PARITY_SECONDS
            ]
            bounds = sample_bounds(near, rate)
            return next(excerpts(first.recording, rate, bounds, self.features.surroundings))[1:]
        bounds = sample_bounds(segments, rate) + np.array([-margin, margin])
        groups = by_recording(segments).items()
        return join([p for each, rows in groups for _, p in cut(each, rate, bounds[rows])], margin)
