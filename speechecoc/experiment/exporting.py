"""The kept pipeline as a checked model file."""

from typing import Any

import numpy as np

from ..export.fronts import FrameFront, SegmentFront
from ..export.model_file import ALL_FRAMES, build_model, check_parity
from ..features.extraction import margin_samples
from ..features.pieces import by_recording, cut, join, sample_bounds
from ..host.description import describe, plugins_in
from ..host.protocols import Code, Reader
from ..host.records import Segment
from ..host.registry import PROJECT, registry
from ..pipeline import Pipeline, speaker_statistics
from ..recipe.schema import Recipe
from ..xp import NUMPY
from .dataset import Dataset
from .metrics import plugins_used
from .sequences import transitions
from .splits import Splits

PARITY_ROWS = 100
PARITY_SECONDS = 10


def export_obstacle(recipe: Recipe) -> str | None:
    """Why there can be no model file, found before any work by tracing other people's plugins."""
    stages = [recipe.features, recipe.transforms, recipe.learner, recipe.decoder[0]]
    for plugin in plugins_in(stages):
        entry = registry().entry_of(plugin)
        ours = (
            entry.owner.name == PROJECT
            if entry
            else type(plugin).__module__.startswith(f"{PROJECT}.")
        )
        if not ours and not isinstance(plugin, Code | Reader):
            from ..testing.conformance import export_problem

            if problem := export_problem(plugin):
                return (
                    f"the {plugin.kind} '{describe(plugin)['name']}' cannot be exported: {problem}"
                )
    return None


def export_model(
    recipe: Recipe, dataset: Dataset, splits: Splits, pipeline: Pipeline
) -> tuple[bytes, float]:
    """The file, and the largest difference between its probabilities and Python's."""
    # Where the corpus lay and who was in it are nobody's business who is given the model.
    public = {k: v for k, v in recipe.resolved().items() if k not in ("corpus", "evaluation")}
    metadata: dict[str, Any] = {
        "label_rules": describe(dataset.labels),
        "recipe": public,
        "plugins": plugins_used(recipe),
    }
    if isinstance(dataset.front, SegmentFront):
        metadata["corpus_labels"] = dataset.inventory
    if isinstance(dataset.front, FrameFront):
        train = splits.train(0 if len(splits.names) == 1 else None)
        metadata["log_transitions"] = transitions(dataset, train, pipeline).round(4).tolist()
    content = build_model(dataset.front, pipeline, metadata)
    return content, check_parity(content, dataset.front, pipeline, _real_inputs(dataset, pipeline))


def _real_inputs(dataset: Dataset, pipeline: Pipeline) -> dict[str, Any]:
    front, examples = dataset.front, dataset.examples
    rows = np.unique(np.linspace(0, dataset.recorded - 1, PARITY_ROWS).astype(int))
    if dataset.items.segments is None:
        return {"features": examples.x[rows].astype(np.float32)}
    if isinstance(front, FrameFront):
        first = dataset.items.segments[dataset.item[0]]
        last = max(s.end or 0 for s in dataset.items.segments if s.recording == first.recording)
        span = Segment(first.recording, first.start, min(last, first.start + PARITY_SECONDS))
        return {"audio": _pieces([span], front.features.rate, 0)[0], "frames": ALL_FRAMES}
    assert isinstance(front, SegmentFront)
    mapping, voices = pipeline.preparation.speaker, np.asarray(examples.voices)
    if mapping is not None:
        rows = np.flatnonzero(voices == np.bincount(voices[: dataset.recorded]).argmax())
    chosen = [dataset.items.segments[dataset.item[row]] for row in rows[:PARITY_ROWS]]
    margin = margin_samples(front.extractor, front.rate)
    audio, segments = join(_pieces(chosen, front.rate, margin), margin)
    inputs = {"audio": audio, "segments": segments}
    if mapping is not None:
        x = pipeline.preparation.before.apply(NUMPY, examples.x[rows])
        inputs["speaker"] = speaker_statistics(mapping, x)
    return inputs


def _pieces(segments: list[Segment], rate: int, margin: int) -> list[Any]:
    bounds = sample_bounds(segments, rate) + np.array([-margin, margin])
    groups = by_recording(segments).items()
    return [piece for recording, rows in groups for _, piece in cut(recording, rate, bounds[rows])]
