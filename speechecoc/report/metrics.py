"""The numbers of a test, as ``metrics.json`` holds them."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np

from ..base.arrays import Bools, Ints
from ..base.errors import listed
from ..host.records import Skipped
from ..runtime import LEAST_KNOWN
from ..tasks.rows import Tested
from .statistics import error_interval, reliability
from .suspects import majority_error

NORMALISED = "Each test speaker was normalised with their own other recordings, without labels."
NAMED_CLASSES = 30
FEW_TESTED = 50


def compute_metrics(
    tested: Tested, method: str, caveats: Sequence[str], untested: Sequence[Skipped] = ()
) -> dict[str, Any]:
    corpus, y = tested.corpus, tested.y
    classes, wrong = corpus.classes, tested.predicted != y
    confusion = np.bincount(y * len(classes) + tested.predicted, minlength=len(classes) ** 2)
    confusion = confusion.reshape(len(classes), -1)
    counts = confusion.sum(axis=1)
    share, confidence, accuracy = reliability(tested.probabilities, y)
    truth = tested.probabilities[np.arange(len(y)), y]
    speakers, speaker = np.unique(
        [name or "" for name in corpus.items.speakers], return_inverse=True
    )
    skipped = [*corpus.skipped, *untested]
    caveats = [*caveats, *_coverage(tested, counts)]
    if "speaker" in tested.models[0]:
        caveats.append(NORMALISED)
    return {
        "error": float(wrong.mean()),
        "interval": error_interval(wrong, tested.groups),
        "tested": len(y),
        "errors": int(wrong.sum()),
        "skipped": len(skipped),
        "method": method,
        "caveats": caveats,
        "notes": list(corpus.notes),
        "balanced_error": float(1 - np.mean(confusion.diagonal()[counts > 0] / counts[counts > 0])),
        "majority_error": majority_error(y),
        "log_loss": float(-np.log(np.maximum(truth, 1e-12)).mean()),
        "calibration_error": float(share @ np.abs(confidence - accuracy)),
        **({} if tested.known is None else {"unknown": float(np.mean(tested.known < LEAST_KNOWN))}),
        **corpus.own_metrics(tested),
        "classes": classes,
        "not_selected": corpus.selection.left_out,
        "confusion": confusion.tolist(),
        "folds": _tallies(tested.fold_names, tested.fold, wrong),
        "speakers": _tallies(speakers.tolist(), speaker[tested.item], wrong),
        "version": version("speechecoc"),
        "skipped_items": [asdict(entry) for entry in skipped],
    }


def _coverage(tested: Tested, counts: Ints) -> list[str]:
    """What the figure does not cover."""
    corpus, caveats = tested.corpus, []
    classes, items = np.array(corpus.classes), corpus.items
    if (counts == 0).any():
        absent = listed(classes[counts == 0].tolist(), NAMED_CLASSES)
        caveats.append(
            f"The test covers {np.count_nonzero(counts)} of the {len(classes)} classes, and says "
            f"nothing of {absent}."
        )
    known = np.array([np.isin(classes, facts["labels"]) for facts in tested.models])
    if len(orphans := tested.y[~known[tested.model, tested.y]]):
        names = listed(classes[np.unique(orphans)].tolist(), NAMED_CLASSES)
        caveats.append(
            f"{len(orphans):,} tested {corpus.unit} count as errors because their class was not in "
            f"training: {names}."
        )
    heard = {items.speakers[item] for item in np.unique(tested.item).tolist()}
    if len(heard) == 1 and (speaker := heard.pop()):
        caveats.append(
            f"The test has one speaker, {speaker}, so neither the error nor its interval says how "
            "others would fare."
        )
    if (tokens := len(np.unique(tested.item))) < FEW_TESTED:
        caveats.append(
            f"The test has only {tokens} {items.words[1]}s, so the error is a rough one."
        )
    return caveats


def _tallies(names: Sequence[str], index: Ints, wrong: Bools) -> dict[str, dict[str, float]]:
    tested, errors = np.bincount(index, minlength=len(names)), np.bincount(index, wrong, len(names))
    return {
        name: {"tested": int(count), "error": float(mistakes / count)}
        for name, count, mistakes in zip(names, tested, errors, strict=True)
        if name and count
    }
