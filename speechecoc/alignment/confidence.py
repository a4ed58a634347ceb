"""How well words fit their audio, beside a decoy: the same phones backwards.

A route's deficit is how far its classes are behind the best of each frame. Confidence is the share
of the decoy's deficit that the transcript avoids, which means the same for weak and strong models.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Floats, Ints
from .routes import NO_WORD, Route, Search
from .words import Word

PART_PHONES = 150
"""A long utterance is judged in parts of about so many phones."""
FEW_PHONES = 12
"""Fewer may sound much the same backwards, so their decoy is any speech."""


@dataclass(frozen=True)
class Fit:
    confidence: float
    weakest: float
    """The lowest confidence of any part."""
    untranscribed: int
    """How many frames of speech lie in no word."""
    _deficits: Floats
    _decoy_rate: float

    @classmethod
    def of(cls, search: Search, route: Route, scores: Floats) -> Self:
        inventory, columns = search.inventory, route.frame_columns()
        deficits = -scores[np.arange(len(scores)), columns]
        in_gap = np.repeat(route.words == NO_WORD, np.diff(route.whole_edges))
        is_speech = scores[:, inventory.silence] < 0
        untranscribed = int(np.sum(in_gap & is_speech & (columns == inventory.any_sound)))
        # Pauses, noises and words without phones say nothing of the transcript.
        judged = ~in_gap & (columns < inventory.any_speech)
        own, decoy, edges = [], [], route.whole_edges
        for nodes in _parts(route, inventory.any_speech):
            frames = np.concatenate([np.arange(edges[n], edges[n + 1]) for n in nodes])
            own.append(deficits[frames].sum())
            decoy.append(_decoy_deficit(search, route, nodes, scores[frames]))
        return cls(
            _avoided(sum(own), sum(decoy)),
            min(map(_avoided, own, decoy), default=0.0),
            untranscribed,
            deficits,
            sum(decoy) / max(judged.sum(), 1),
        )

    def of_frames(self, first: int, stop: int) -> float:
        return _avoided(self._deficits[first:stop].sum(), (stop - first) * self._decoy_rate)


def _avoided(own: float, decoy: float) -> float:
    return float(max(1 - own / decoy, 0.0)) if decoy > 0 else 0.0


def _parts(route: Route, classes: int) -> list[Ints]:
    phones = np.flatnonzero((route.words != NO_WORD) & (route.columns < classes))
    return np.array_split(phones, max(len(phones) // PART_PHONES, 1)) if len(phones) else []


def _decoy_deficit(search: Search, route: Route, nodes: Ints, scores: Floats) -> float:
    backwards = Word("", (tuple(route.phones[node] for node in nodes[::-1]),))
    strict = replace(search, allows_untranscribed=False)
    decoy = strict.best([backwards], search.totals(scores)) if len(nodes) >= FEW_PHONES else None
    if decoy is None:
        return -float(scores[:, search.inventory.any_speech].sum())
    return -float(scores[np.arange(len(scores)), decoy.frame_columns()].sum())
