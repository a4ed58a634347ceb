"""Which fold of speakers each example is in: as the user or the corpus says, or else dealt out."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Ints
from ..base.errors import InputError, did_you_mean
from ..corpus.preparing import speaker_key
from ..ecoc.training import assign_folds
from ..host.examples import Examples
from ..recipe.sections import EvaluationSection
from ..tasks.dataset import Dataset

TRAINING_ONLY = -1
LEFT_OUT = -2


@dataclass(frozen=True)
class Folds:
    fold: Ints
    """For each example, the fold that tests it, ``TRAINING_ONLY`` or ``LEFT_OUT``."""
    names: list[str]
    method: str
    given: bool
    """Whether the user or the corpus chose them."""
    rare: tuple[int, ...] = ()
    """Classes that were left out."""


def make_folds(dataset: Dataset, options: EvaluationSection) -> Folds:
    folds = _given(dataset, options) or _dealt(dataset, options.folds)
    if len(folds.names) > 1 and not options.cross_validate:
        first = _held(folds.fold == 0)
        folds = Folds(first, folds.names[:1], f"one of {folds.method}", folds.given)
    if len(np.unique(folds.fold)) < 2:
        raise InputError(f"with {folds.method}, nothing is left to train on or to test")
    return _without_rare_classes(folds, dataset) if len(folds.names) > 1 else folds


def speaker_caveats(dataset: Dataset, folds: Folds) -> list[str]:
    """What makes the result less than a test on unheard speakers."""
    items = dataset.rows.items
    groups, word = items.groups.numbers[dataset.item], items.groups.word
    if word != "speaker" and any(items.speakers):
        return [f"There is one speaker, so the test is on other {word}s of the same voice."]
    if word != "speaker":
        how = "the split was not checked" if folds.given else f"the split is by {word}"
        return [f"Speakers are unknown, so {how}, and a voice may be on both sides of it."]
    used = folds.fold != LEFT_OUT
    pairs = np.unique(groups[used] * (len(folds.names) + 1) + folds.fold[used] + 1)
    if len(pairs) > len(np.unique(groups[used])):
        return ["The given split puts some speakers in both training and test."]
    if not all(items.speakers):
        return ["Some speakers are unknown, so their voices may be in training and test."]
    return []


def _given(dataset: Dataset, options: EvaluationSection) -> Folds | None:
    items, names = dataset.rows.items, ["test"]
    if options.test_speakers:
        known = {name: speaker_key(name) for name in set(filter(None, items.speakers))}
        for name in options.test_speakers:
            if speaker_key(name) not in known.values():
                hint = did_you_mean(name, known)
                raise InputError(f"test_speakers: there is no '{name}'. {hint}")
        wanted = set(map(speaker_key, options.test_speakers))
        fold = _held([known.get(name or "") in wanted for name in items.speakers])
        method = f"speakers {', '.join(options.test_speakers)}"
    elif "test" in items.splits:
        fold, method = _held([split == "test" for split in items.splits]), "the corpus's own split"
    elif any(items.folds):
        names = sorted(set(filter(None, items.folds)), key=lambda name: (len(name), name))
        numbers = {name: index for index, name in enumerate(names)}
        fold = np.array([numbers.get(name or "", TRAINING_ONLY) for name in items.folds])
        method = f"the corpus's own {len(names)} folds"
    else:
        return None
    return Folds(fold[dataset.item], names, method, given=True)


def _dealt(dataset: Dataset, count: int) -> Folds:
    groups, word, _ = dataset.rows.items.groups
    recorded = Examples(None, dataset.rows.y, groups=groups[dataset.rows.item])
    by_group = np.full(groups.max() + 1, TRAINING_ONLY)
    by_group[recorded.groups] = assign_folds(recorded, count)
    names = [str(number) for number in range(by_group.max() + 1)]
    return Folds(
        by_group[groups[dataset.item]], names, f"{len(names)} folds by {word}", given=False
    )


def _held(tested: object) -> Ints:
    return np.where(np.asarray(tested), 0, TRAINING_ONLY)


def _without_rare_classes(folds: Folds, dataset: Dataset) -> Folds:
    """A class found in one fold alone could be tested only by a model that never saw it."""
    y = dataset.examples.y
    found = np.zeros((len(dataset.rows.classes), len(folds.names) + 1), bool)
    found[y, folds.fold] = True
    rare = np.flatnonzero((found.sum(axis=1) < 2) & ~found[:, TRAINING_ONLY])
    if len(found) - len(rare) < 2:
        raise InputError(f"with {folds.method}, fewer than two classes occur in two folds or more")
    fold = np.where(np.isin(y, rare), LEFT_OUT, folds.fold)
    return replace(folds, fold=fold, rare=tuple(rare.tolist()))
