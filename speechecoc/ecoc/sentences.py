"""Splits that hold out speakers and sentences together."""

import numpy as np

from ..base.arrays import Ints

# If fewer of the held rows have a class that training has too, the sentence gives the class away.
LEAST_KNOWN_SHARE = 0.5


def crossed_splits(y: Ints, fold: Ints, texts: Ints, folds: int) -> list[tuple[Ints, Ints]]:
    """Rows to fit on and to hold out, which share neither a ``fold`` of speakers nor a text.

    Split ``i`` holds the ``i``-th fold of speakers saying the ``i``-th part of the texts, and fits
    on the other speakers saying the other texts. No row is held twice, and most are never held.
    Rows of a class that the fit lacks are not held: they say nothing of a model that has it.

    There are no splits if texts cannot be held out, as when each class is a word of its own.
    """
    present, fold = np.unique(fold, return_inverse=True)
    sentences, text = np.unique(texts, return_inverse=True)
    parts = min(folds, len(sentences))
    # The axis with fewer parts goes round again, so that the other's parts stay small.
    cells = [(i % len(present), i % parts) for i in range(max(len(present), parts))]
    part = _deal_texts(text, fold, cells, parts)[text]
    splits, candidates = [], 0
    for held_fold, held_part in cells:
        train = np.flatnonzero((fold != held_fold) & (part != held_part))
        held = np.flatnonzero((fold == held_fold) & (part == held_part))
        candidates += len(held)
        held = held[np.isin(y[held], y[train])]
        if held.size and np.ptp(y[train]) > 0:
            splits.append((train, held))
    if sum(len(held) for _, held in splits) < LEAST_KNOWN_SHARE * candidates:
        return []
    # Large data is given only the first.
    return sorted(splits, key=lambda split: -len(split[1]))


def _deal_texts(text: Ints, fold: Ints, cells: list[tuple[int, int]], parts: int) -> Ints:
    """A part for each text: the emptiest of those that are held with a speaker who says it."""
    said = np.zeros((text.max() + 1, parts), bool)
    for held_fold, held_part in cells:
        said[text[fold == held_fold], held_part] = True
    sizes = np.bincount(text)
    loads, dealt = np.zeros(parts), np.zeros(len(sizes), np.int64)
    # Texts with the least choice go first, and of those the longest.
    for each in np.lexsort((-sizes, said.sum(axis=1))):
        dealt[each] = np.where(said[each], loads, np.inf).argmin()
        loads[dealt[each]] += sizes[each]
    return dealt
