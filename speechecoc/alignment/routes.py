"""One stretch of frames and its words: which phones were said, and when."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from .change import spectral_change
from .phones import Inventory
from .trellis import best_route, edge_chances
from .words import Word

NO_WORD = -1
UNKNOWN_PHONE = "spn"

PHONE_SECONDS, PAUSE_SECONDS, UNTRANSCRIBED_SECONDS = 0.03, 0.08, 0.5
"""The least that each lasts."""
PAUSE_COST, UNTRANSCRIBED_COST = 3.0, 20.0
REACH_SECONDS = 0.08
"""How far a boundary may move from the best route."""
LENGTH_SPREAD = 0.45
"""The standard deviation of the logarithm of a phone's length."""
LONGEST_FRAMES = 60
# These two, and the recipes' acoustic_scale, were chosen on eight speakers of TIMIT.
LENGTH_WEIGHT, CHANGE_WEIGHT = 1.5, 2.5


class Route(NamedTuple):
    """Phones and pauses, end to end."""

    phones: list[str]
    """Empty for a pause or for untranscribed speech."""
    words: Ints
    columns: Ints
    edges: Floats
    """One more than those, in frames, with fractions."""

    @property
    def whole_edges(self) -> Ints:
        return self.edges.round().astype(np.int64)

    def frame_columns(self) -> Ints:
        return np.repeat(self.columns, np.diff(self.whole_edges))


@dataclass(frozen=True)
class Search:
    """What alignment knows of a model beside its scores."""

    inventory: Inventory
    hop_seconds: float
    scale: float
    """Of the log-likelihoods, since neighbouring frames are far from independent."""
    mean_frames: Floats
    """Of each class."""
    allows_untranscribed: bool = True

    def frames(self, seconds: float) -> int:
        return max(round(seconds / self.hop_seconds), 1)

    def route(self, words: Sequence[Word], scores: Floats, decibels: Floats | None) -> Route | None:
        """``None`` if there are more phones than frames. Without spectra, change is no evidence."""
        totals = self.totals(scores)
        if (best := self.best(words, totals)) is None:
            return None
        columns, edges, reach = best.columns, best.whole_edges, self.frames(REACH_SECONDS)
        change = np.zeros(len(totals)) if decibels is None else spectral_change(decibels)
        chances = edge_chances(
            totals, columns, edges, self._lengths(), CHANGE_WEIGHT * change, reach
        )
        # The mean of a boundary's distribution errs less than its peak, and lies between frames.
        return best._replace(edges=edges + chances @ np.arange(-reach, reach + 1))

    def totals(self, scores: Floats) -> Floats:
        return self.scale * np.cumulative_sum(scores, axis=0, dtype=float, include_initial=True)

    def best(self, words: Sequence[Word], totals: Floats) -> Route | None:
        """The single best route, whose edges are whole frames."""
        for least in (self.frames(PHONE_SECONDS), 1):
            graph = self._graph(words, least)
            nodes, edges = graph.best(totals)
            if len(nodes):
                owners, columns = np.array(graph.words)[nodes], np.array(graph.columns)[nodes]
                return Route([graph.phones[n] for n in nodes], owners, columns, edges.astype(float))
        return None

    def _graph(self, words: Sequence[Word], least: int) -> "_Graph":
        graph, inventory = _Graph(), self.inventory
        ends = self._with_gaps(graph, [graph.add("", NO_WORD, 0, 0, [])], least, 0.0)
        for number, word in enumerate(words):
            lasts = []
            for phones in word.variants:
                sources = ends
                for phone in phones:
                    sources = [graph.add(phone, number, inventory.column(phone), least, sources)]
                lasts += sources
            if not word.variants:
                column = inventory.any_speech if word.guessed else inventory.any_sound
                lasts = [graph.add(UNKNOWN_PHONE, number, column, least, ends)]
            if number == len(words) - 1:
                ends = self._with_gaps(graph, lasts, least, 0.0)
            else:
                ends = self._with_gaps(graph, lasts, self.frames(PAUSE_SECONDS), PAUSE_COST)
        graph.add("", NO_WORD, 0, 0, ends)
        return graph

    def _with_gaps(self, graph: "_Graph", lasts: list[int], least: int, cost: float) -> list[int]:
        gaps = [graph.add("", NO_WORD, self.inventory.silence, least, lasts, cost)]
        if self.allows_untranscribed:
            least, column = self.frames(UNTRANSCRIBED_SECONDS), self.inventory.any_sound
            gaps.append(graph.add("", NO_WORD, column, least, lasts, UNTRANSCRIBED_COST))
        return lasts + gaps

    def _lengths(self) -> Floats:
        """Log-normal for phones. Other sounds may last any time."""
        logs = np.log(np.maximum(np.arange(LONGEST_FRAMES), 1))
        centres = np.log(self.mean_frames)[:, None] - LENGTH_SPREAD**2 / 2
        scores = -0.5 * ((logs - centres) / LENGTH_SPREAD) ** 2 - logs
        scores[self.inventory.silence] = 0
        return LENGTH_WEIGHT * np.pad(scores, ((0, 2), (0, 0)))


@dataclass
class _Graph:
    phones: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    least: list[int] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    firsts: list[int] = field(default_factory=lambda: [0])
    sources: list[int] = field(default_factory=list)

    def add(
        self, phone: str, word: int, column: int, least: int, sources: list[int], cost: float = 0.0
    ) -> int:
        self.phones.append(phone)
        self.words.append(word)
        self.columns.append(column)
        self.least.append(least)
        self.costs.append(cost)
        self.sources += sources
        self.firsts.append(len(self.sources))
        return len(self.phones) - 1

    def best(self, totals: Floats) -> tuple[Ints, Ints]:
        parts = (self.columns, self.least, self.costs, self.firsts, self.sources)
        return best_route(totals, *map(np.array, parts))
