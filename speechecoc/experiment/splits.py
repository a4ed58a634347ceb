"""Which items are tested when, so that no speaker is on both sides."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError, did_you_mean
from ..ecoc.training import assign_folds
from ..host.examples import Examples
from ..recipe.schema import EvaluationSection
from .dataset import Dataset

TRAINING_ONLY = -1
LEFT_OUT = -2


@dataclass(frozen=True)
class Splits:
    fold: NDArray[Any]
    """For each row, the fold that tests it, ``TRAINING_ONLY`` or ``LEFT_OUT``."""
    names: list[str]
    recorded: int
    method: str
    caveats: list[str]
    """What makes the result less than a test on unheard speakers."""
    rare: list[int]
    """Classes that were left out."""

    def train(self, held: int | None) -> NDArray[Any]:
        return np.flatnonzero((self.fold != held) & (self.fold != LEFT_OUT))

    def test(self, held: int) -> NDArray[Any]:
        return np.flatnonzero(self.fold[: self.recorded] == held)


def make_splits(dataset: Dataset, options: EvaluationSection) -> Splits:
    items, word, examples = dataset.items, dataset.group_word, dataset.examples
    groups: Any = examples.groups
    names = ["test"]
    if options.test_speakers:
        known = {speaker for speaker in items.speakers if speaker}
        for speaker in set(options.test_speakers) - known:
            raise InputError(
                f"test_speakers: there is no '{speaker}'. {did_you_mean(speaker, known)}"
            )
        fold = _held([speaker in options.test_speakers for speaker in items.speakers])[dataset.item]
        method = f"speakers {', '.join(options.test_speakers)}"
    elif "test" in items.splits:
        fold = _held([split == "test" for split in items.splits])[dataset.item]
        method = "the corpus's own split"
    elif any(items.folds):
        names = sorted({name for name in items.folds if name}, key=lambda name: (len(name), name))
        numbers = {name: index for index, name in enumerate(names)}
        fold = np.array([numbers.get(name or "", TRAINING_ONLY) for name in items.folds])[
            dataset.item
        ]
        method = f"the corpus's own {len(names)} folds"
    else:
        recorded = Examples(None, examples.y[: dataset.recorded], groups=groups[: dataset.recorded])
        by_group = np.zeros(groups.max() + 1, np.int64)
        by_group[recorded.groups] = assign_folds(recorded, options.folds)
        fold = by_group[groups]
        names = [str(number) for number in range(fold.max() + 1)]
        method = f"{len(names)} folds by {word}"
    if len(names) > 1 and not options.cross_validate:
        fold, names, method = _held(fold == 0), names[:1], f"one of {method}"
    if len(np.unique(fold)) < 2:
        raise InputError(f"with {method}, nothing is left to train on or to test")

    pairs = np.unique(groups * (len(names) + 1) + fold + 1)
    caveats = []
    if word != "speaker" and any(items.speakers):
        caveats.append(f"There is one speaker, so the test is on other {word}s of the same voice.")
    elif word != "speaker":
        how = f"the split is by {word}" if method.endswith(word) else "the split was not checked"
        caveats.append(f"Speakers are unknown, so {how}, and a voice may be on both sides of it.")
    elif len(pairs) > len(np.unique(groups)):
        caveats.append("The corpus's own split puts some speakers in both training and test.")
    elif not all(items.speakers):
        caveats.append("Some speakers are unknown, so their voices may be in training and test.")
    splits = Splits(fold, names, dataset.recorded, method, caveats, [])
    return _without_rare_classes(splits, dataset) if len(names) > 1 else splits


def _held(tested: Any) -> NDArray[Any]:
    return np.where(tested, 0, TRAINING_ONLY)


def _without_rare_classes(splits: Splits, dataset: Dataset) -> Splits:
    """A class found in one fold alone could be tested only by a model that never saw it."""
    y = dataset.examples.y
    found = np.zeros((len(dataset.classes), len(splits.names) + 1), bool)
    found[y, splits.fold] = True
    rare = np.flatnonzero((found.sum(axis=1) < 2) & ~found[:, TRAINING_ONLY])
    if len(dataset.classes) - len(rare) < 2:
        raise InputError(f"with {splits.method}, fewer than two classes occur in two folds or more")
    return replace(
        splits, fold=np.where(np.isin(y, rare), LEFT_OUT, splits.fold), rare=rare.tolist()
    )
