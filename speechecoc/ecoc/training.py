"""Fitting the binary classifiers, and scoring rows that they were not fitted on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..base.arrays import CodeMatrix, Floats, Ints
from ..base.errors import InputError
from ..base.memory import available_bytes
from ..host.examples import Examples, LazyRows
from ..host.protocols import Learner, Scorer
from ..host.registry import registry
from ..xp import NumpyNamespace
from .matrix import two_sided
from .sentences import crossed_splits

# With more rows than this, one held-out part has enough for a decoder or a calibration.
CROSS_VALIDATION_ROWS = 30_000
HELD_OUT_ROWS = 20_000
# A large-scale learner's fits are dear. On more rows than the first, it stops holding out further
# parts once it has scored the second.
DEAR_FIT_ROWS, ENOUGH_HELD_ROWS = 10_000, 2_000


def check_memory(learner: Learner, examples: Examples, code: CodeMatrix) -> None:
    """Refuse training that would run out of memory, where the system would kill the process."""
    rows, features = examples.x.shape
    needed = learner.memory_bytes(rows, features, code)
    if not learner.large_scale:
        # The whole matrix, and a fold's copy of it.
        needed += 8 * rows * features
    if needed <= (available := available_bytes()):
        return
    remedy = "Use fewer rows or features, or smaller settings"
    if not learner.large_scale:
        learners = [entry for entry in registry().entries() if entry.kind == "learner"]
        fitting = [entry.name for entry in learners if getattr(entry.load(), "large_scale", False)]
        remedy = f"These learners read rows as they go: {', '.join(fitting)}"
    raise InputError(
        f"training on {rows:,} rows of {features} features needs about {needed / 1e9:.1f} GB, "
        f"and {available / 1e9:.1f} GB are free. {remedy}"
    )


def fit_scorer(learner: Learner, examples: Examples, code: CodeMatrix, jobs: int) -> Scorer:
    if not learner.large_scale:
        examples = replace(examples, x=np.asarray(examples.x))
    return learner.fit(examples, code, jobs)


def score_rows(scorer: Scorer, x: Floats | LazyRows, jobs: int) -> Floats:
    xp = NumpyNamespace(jobs)
    return xp.map_blocks(lambda block: scorer.scores(xp, block), x)


def assign_folds(examples: Examples, folds: int) -> Ints:
    """A fold for each row: whole groups if there are several, else a share of every class."""
    if examples.groups is None or np.ptp(examples.groups) == 0:
        shuffled = np.random.default_rng(0).permutation(len(examples))
        by_class = shuffled[np.argsort(examples.y[shuffled], kind="stable")]
        return np.argsort(by_class) % folds
    _, group, sizes = np.unique(examples.groups, return_inverse=True, return_counts=True)
    # Groups with the same commonest class are dealt out in turn, so that recordings of one label
    # each are stratified too.
    counts = np.zeros((len(sizes), examples.y.max() + 1), np.int32)
    np.add.at(counts, (group, examples.y), 1)
    return (np.argsort(np.lexsort((-sizes, counts.argmax(axis=1)))) % folds)[group]


def all_splits(examples: Examples, folds: int) -> Iterator[tuple[Ints, Ints]]:
    """Up to ``folds`` pairs of indices, to fit on and to hold out.

    They part groups and texts together; failing that groups, or else texts, or else rows.
    """
    texts = examples.texts
    if texts is not None and _several(texts):
        # With one voice, each text stands in for a speaker, and so only texts are parted.
        parted = examples if _several(examples.groups) else replace(examples, groups=texts)
        if crossed := crossed_splits(examples.y, assign_folds(parted, folds), texts, folds):
            yield from crossed
            return
    fold = assign_folds(examples, folds)
    for held in np.unique(fold):
        yield np.flatnonzero(fold != held), np.flatnonzero(fold == held)


def _several(numbers: Ints | None) -> bool:
    return numbers is not None and bool(np.ptp(numbers) > 0)


def inner_splits(examples: Examples, folds: int) -> Iterator[tuple[Ints, Ints]]:
    """Indices to fit on and to hold out: every split, or on large data a sample of just one.

    The two share no group and, if the examples have ``texts``, no text. Then some rows are on
    neither side of a split, and most are never held out.
    """
    wanted = folds if len(examples) <= CROSS_VALIDATION_ROWS else 1
    for train, test in islice(all_splits(examples, folds), wanted):
        if len(test) > HELD_OUT_ROWS:
            test = np.sort(np.random.default_rng(0).choice(test, HELD_OUT_ROWS, replace=False))
        yield train, test


def held_out_scores(
    learner: Learner, examples: Examples, code: CodeMatrix, folds: int, jobs: int
) -> Examples:
    """Examples whose ``x`` is their binary scores under classifiers fitted without their fold."""
    rows, parts = [], []
    for train, test in inner_splits(examples, folds):
        present, y = np.unique(examples.y[train], return_inverse=True)
        live = two_sided(code[present])
        # A column that saw one side only always answers with that side.
        scores = np.tile(np.sign(code[present].sum(axis=0)).astype(np.float32), (len(test), 1))
        if live.any():
            fitting = replace(examples.take(train), y=y)
            scorer = fit_scorer(learner, fitting, code[present][:, live], jobs)
            scores[:, live] = score_rows(scorer, examples.take(test).x, jobs)
        rows.append(test)
        parts.append(scores)
        is_dear = learner.large_scale and len(examples) > DEAR_FIT_ROWS
        if is_dear and sum(map(len, rows)) >= ENOUGH_HELD_ROWS:
            break
    return replace(examples.take(np.concatenate(rows)), x=np.concatenate(parts), levels=None)
