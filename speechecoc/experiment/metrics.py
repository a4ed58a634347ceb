"""The numbers of a run, as ``metrics.json`` holds them."""

from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np

from ..host.description import describe, plugins_in
from ..host.records import Skipped
from ..host.registry import registry
from ..recipe.schema import Recipe
from .dataset import Dataset
from .evaluation import Evaluation
from .sequences import phone_error
from .splits import LEFT_OUT, Splits
from .statistics import error_interval, holm, mcnemar, reliability, sign_flip

NORMALISED = "Each test speaker was normalised with their own other recordings, without labels."


def compute_metrics(
    recipe: Recipe, dataset: Dataset, splits: Splits, evaluation: Evaluation
) -> dict[str, Any]:
    rows, classes = evaluation.rows, dataset.classes
    y, predicted = dataset.examples.y[rows], evaluation.predicted[0]
    groups: Any = dataset.examples.groups
    wrong = predicted != y
    confusion = np.bincount(y * len(classes) + predicted, minlength=len(classes) ** 2)
    confusion = confusion.reshape(len(classes), -1)
    tested = confusion.sum(axis=1)
    share, confidence, accuracy = reliability(evaluation.probabilities, y)
    truth = evaluation.probabilities[np.arange(len(y)), y]
    speakers, speaker = np.unique(
        [name or "" for name in dataset.items.speakers], return_inverse=True
    )
    speaker = speaker[dataset.item[rows]]
    skipped = dataset.skipped + _untested(dataset, splits, evaluation)
    normalised = evaluation.final.pipeline.preparation.speaker is not None
    metrics = {
        "error": float(wrong.mean()),
        "interval": error_interval(wrong, groups[rows]),
        "tested": len(y),
        "errors": int(wrong.sum()),
        "skipped": len(skipped),
        "method": splits.method,
        "caveats": splits.caveats + [NORMALISED] * normalised,
        "notes": list(dataset.notes),
        "balanced_error": float(1 - np.mean(confusion.diagonal()[tested > 0] / tested[tested > 0])),
        "log_loss": float(-np.log(np.maximum(truth, 1e-12)).mean()),
        "calibration_error": float(share @ np.abs(confidence - accuracy)),
        "classes": classes,
        "rare_classes": [classes[index] for index in splits.rare],
        "confusion": confusion.tolist(),
        "folds": _tallies(splits.names, splits.fold[rows], wrong),
        "speakers": _tallies(speakers.tolist(), speaker, wrong),
        "plugins": plugins_used(recipe),
        "version": version("speechecoc"),
        "skipped_items": [asdict(entry) for entry in skipped],
    }
    if dataset.utterances is not None:
        metrics["phone_error"] = phone_error(dataset, splits, evaluation)
    if recipe.search:
        chosen = {
            name: fit.settings for name, fit in zip(splits.names, evaluation.folds, strict=True)
        }
        metrics["search"] = describe(chosen | {"model": evaluation.final.settings})
    if len(evaluation.predicted) > 1:
        metrics["comparison"] = _comparison(recipe, evaluation.predicted != y, groups[rows])
    return metrics


def plugins_used(recipe: Recipe) -> list[dict[str, str]]:
    """An object that is registered nowhere is named by its class and module."""
    used: dict[tuple[str, ...], None] = {}
    for plugin in plugins_in([value for _, value in recipe] + [recipe.corpus.reader]):
        cls = type(plugin)
        if entry := registry().entry_of(plugin):
            used[entry.kind, entry.name, entry.owner.name, entry.owner.version] = None
        elif not cls.__module__.startswith("speechecoc."):
            used[plugin.kind, cls.__qualname__, cls.__module__, ""] = None
    return [dict(zip(("kind", "name", "owner", "version"), row, strict=True)) for row in used]


def _tallies(names: list[str], index: Any, wrong: Any) -> dict[str, dict[str, Any]]:
    tested, errors = np.bincount(index, minlength=len(names)), np.bincount(index, wrong, len(names))
    return {
        name: {"tested": int(count), "error": float(mistakes / count)}
        for name, count, mistakes in zip(names, tested, errors, strict=True)
        if name and count
    }


def _untested(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> list[Skipped]:
    causes = {
        "its class is too rare: it occurs in one fold only": np.flatnonzero(
            splits.fold == LEFT_OUT
        ),
        "its speaker has too few tokens, or too narrow a mix, to be normalised": evaluation.refused,
    }
    segments = dataset.items.segments
    return [
        Skipped.of(segments[item], cause) if segments else Skipped(f"row {item + 1}", cause)
        for cause, rows in causes.items()
        for item in np.unique(dataset.item[rows])
    ]


def _comparison(recipe: Recipe, wrong: Any, groups: Any) -> list[dict[str, Any]]:
    """Each code and decoder against the first, with Holm's adjustment."""
    by_row = [None, *holm([mcnemar(wrong[0], other) for other in wrong[1:]])]
    by_group = [None, *holm([sign_flip(wrong[0], other, groups) for other in wrong[1:]])]
    pairs = [
        (code, decoder) for code in _titles(recipe.code) for decoder in _titles(recipe.decoder)
    ]
    return [
        {
            "code": code,
            "decoder": decoder,
            "error": float(own.mean()),
            "p_mcnemar": p,
            "p_groups": q,
        }
        for (code, decoder), own, p, q in zip(pairs, wrong, by_row, by_group, strict=True)
    ]


def _titles(plugins: Any) -> list[str]:
    """Names, with the options too where a name alone would not tell two apart."""
    tables = describe(plugins)
    names = [table.pop("name") for table in tables]
    return [
        f"{name} {table}" if Counter(names)[name] > 1 else name
        for name, table in zip(names, tables, strict=True)
    ]
