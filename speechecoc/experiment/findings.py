"""The metrics of a run: those of any test, and what only training can add."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.errors import listed
from ..host.description import describe
from ..host.plugin import Plugin
from ..host.records import Skipped
from ..recipe.schema import Recipe
from ..report.metrics import compute_metrics
from ..report.statistics import holm, mcnemar, sign_flip
from ..tasks.dataset import Dataset
from ..tasks.rows import Tested
from .fitting import Evaluation
from .folds import LEFT_OUT, speaker_caveats
from .provenance import plugins_used
from .splits import Splits, heard_share

# Below this share, sentences that were heard cannot move the error by much.
NOTABLE_HEARD_SHARE = 0.02


def tested_rows(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> Tested:
    fits = zip(evaluation.cells, splits.cells, strict=True)
    return Tested(
        corpus=dataset.rows,
        rows=evaluation.rows,
        predicted=evaluation.predicted[0],
        probabilities=evaluation.probabilities,
        known=evaluation.known if evaluation.final.pipeline.gate else None,
        fold=splits.folds.fold[evaluation.rows],
        fold_names=splits.folds.names,
        model=evaluation.cell,
        models=[dataset.front.facts(fit.pipeline, splits.train(cell)) for fit, cell in fits],
        x=dataset.examples.x,
    )


def run_metrics(
    recipe: Recipe, dataset: Dataset, splits: Splits, evaluation: Evaluation, tested: Tested
) -> dict[str, Any]:
    heard = heard_share(splits, dataset)
    caveats = speaker_caveats(dataset, splits.folds) + _text_caveats(recipe, splits, heard)
    metrics = compute_metrics(
        tested, splits.method, caveats, _untested(dataset, splits, evaluation)
    )
    metrics["notes"] += _notes_on_copies(dataset, splits)
    metrics["hold_out"] = ["speaker"] if splits.part is None else ["speaker", "text"]
    metrics["heard_text"] = heard
    if wrong := [each for fit in evaluation.cells for each in fit.heard_wrong]:
        metrics["heard_error"] = float(np.mean(wrong))
    metrics["rare_classes"] = [dataset.rows.classes[index] for index in splits.folds.rare]
    metrics["plugins"] = plugins_used(recipe)
    if recipe.search:
        chosen = dict(zip(_cell_names(splits), (f.settings for f in evaluation.cells), strict=True))
        metrics["search"] = describe(chosen | {"model": evaluation.final.settings})
    if len(evaluation.predicted) > 1:
        metrics["comparison"] = _comparison(recipe, evaluation.predicted != tested.y, tested.groups)
    return metrics


def _cell_names(splits: Splits) -> list[str]:
    names = splits.folds.names
    if len(splits.cells) == len(names):
        return names
    return [f"{names[fold]}, sentences {part}" for fold, part in splits.cells]


def _text_caveats(recipe: Recipe, splits: Splits, heard: float | None) -> list[str]:
    if heard is None or heard < NOTABLE_HEARD_SHARE:
        return []
    caveat = f"{heard:.0%} of the test is in sentences that training heard from other speakers"
    if recipe.evaluation.holds_texts and splits.texts is None:
        return [f"{caveat}. They cannot be held out, since some classes occur in no others."]
    caveat += ", so expect more errors on new ones. "
    caveat += 'evaluation.hold_out = ["speaker", "text"] tests that.'
    if splits.texts is not None and recipe.calibrate:
        caveat += " The probabilities are calibrated for new sentences, and are too low for these."
    return [caveat]


def _notes_on_copies(dataset: Dataset, splits: Splits) -> list[str]:
    items, notes = dataset.rows.items, []
    if items.groups.word == "speaker" and items.groups.merged:
        pairs = [f"{items.speakers[a]} and {items.speakers[b]}" for a, b in items.groups.merged]
        notes.append(
            f"These have the same audio, and count as one speaker: {listed(pairs, 20, '; ')}."
        )
    if items.twins is not None:
        copies = np.any([splits.copies_of_test(cell) for cell in splits.cells], axis=0)
        if count := len(np.unique(dataset.item[copies])):
            notes.append(
                f"{count:,} segments were kept out of training where their audio is in the test."
            )
    return notes


def _untested(dataset: Dataset, splits: Splits, evaluation: Evaluation) -> list[Skipped]:
    causes = {
        "its class is too rare: it occurs in one fold only": splits.folds.fold == LEFT_OUT,
        "its speaker has too few tokens, or too narrow a mix, to be normalised": evaluation.refused,
    }
    return [
        dataset.rows.left_out(item, cause)
        for cause, rows in causes.items()
        for item in np.unique(dataset.item[rows]).tolist()
    ]


def _comparison(recipe: Recipe, wrong: Bools, groups: Ints) -> list[dict[str, Any]]:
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


def _titles(plugins: Sequence[Plugin]) -> list[str]:
    """Names, with the options too where a name alone would not tell two apart."""
    tables = describe(plugins)
    names = [table.pop("name") for table in tables]
    return [
        f"{name} {table}" if Counter(names)[name] > 1 else name
        for name, table in zip(names, tables, strict=True)
    ]
