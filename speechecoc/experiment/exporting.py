"""The kept pipeline as a checked model file."""

from ..base.arrays import Ints
from ..export.model_file import build_model, check_parity
from ..host.description import describe, is_ours, plugins_in
from ..host.protocols import Code, EstimatorLearner
from ..pipeline import Pipeline
from ..recipe.schema import Recipe
from ..tasks.dataset import Dataset
from .provenance import plugins_used


def export_obstacle(recipe: Recipe) -> str | None:
    """Why there can be no model file, found before any work by tracing other people's code."""
    stages = [
        recipe.front_end,
        recipe.transforms,
        recipe.learner,
        recipe.gate_learner,
        recipe.decoder[0],
    ]
    for plugin in plugins_in(stages):
        foreign = not is_ours(plugin) or isinstance(plugin, EstimatorLearner)
        if foreign and not isinstance(plugin, Code):
            from ..testing.conformance import export_problem

            if problem := export_problem(plugin):
                name = describe(plugin)["name"]
                return f"the {plugin.kind} '{name}' cannot be exported: {problem}"
    return None


def export_model(
    recipe: Recipe, dataset: Dataset, pipeline: Pipeline, train: Ints
) -> tuple[bytes, float]:
    """The file, and the largest difference between its probabilities and Python's."""
    # Where the corpus lay and who was in it are nobody's business who is given the model.
    public = {k: v for k, v in recipe.resolved().items() if k not in ("corpus", "evaluation")}
    selection, front = dataset.rows.selection, dataset.front
    facts = front.facts(pipeline, train) | {
        "label_rules": describe(selection.rules),
        "corpus_labels": list(selection.classes),
        "recipe": public,
        "plugins": plugins_used(recipe),
    }
    content = build_model(front, pipeline, facts, dataset.examples.x[:1])
    return content, check_parity(content, front, pipeline)
