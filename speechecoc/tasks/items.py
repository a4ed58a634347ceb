"""The labelled things that splits deal out: segments, or the rows of a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from ..base.arrays import Ints
from ..base.groups import members, numbered
from ..corpus.sentences import sentence_numbers
from ..corpus.twins import twin_numbers
from ..host.records import Corpus, Segment

# Two speakers are one if the same audio makes up this share of the tokens of either.
SAME_SPEAKER_SHARE = 0.2
# Audio that more speakers than this share is a prompt or a beep, and says nothing of who they are.
MOST_COPIES = 20


class Groups(NamedTuple):
    """What no split may part."""

    numbers: Ints
    word: str
    """Such as "speaker" or "recording"."""
    merged: list[tuple[int, int]]
    """Two items for each pair of groups that were joined, because they have the same audio."""


@dataclass
class Items:
    speakers: list[str | None]
    folds: list[str | None]
    splits: list[str | None]
    sources: Ints
    """The recording or token that each comes from."""
    words: tuple[str, str]
    """What a source and an item are called."""
    texts: Ints | None = None
    """A number that all readings of a sentence share."""
    twins: Ints | None = None
    """A number that items with the same audio share, if any do."""

    @classmethod
    def of(cls, corpus: Corpus, chosen: Sequence[int]) -> Self:
        """Of these segments of a prepared corpus."""
        segments: list[Segment] = [corpus.segments[index] for index in chosen]
        twins = twin_numbers(segments)
        return cls(
            speakers=[segment.speaker for segment in segments],
            folds=[segment.fold for segment in segments],
            splits=[segment.split for segment in segments],
            sources=numbered(segment.recording.path for segment in segments),
            words=("recording", "segment"),
            texts=sentence_numbers(corpus)[np.asarray(chosen)],
            twins=twins if twins.max() + 1 < len(twins) else None,
        )

    def __len__(self) -> int:
        return len(self.speakers)

    @cached_property
    def groups(self) -> Groups:
        """Speakers if there are several, or else sources, or else each item."""
        choices = [(self.sources, self.words[0]), (np.arange(len(self)), self.words[1])]
        if any(self.speakers):
            people = zip(self.speakers, self.sources.tolist(), strict=True)
            choices.insert(0, (numbered(name or source for name, source in people), "speaker"))
        for numbers, word in choices:
            groups = self._without_copies(numbers, word)
            if groups.numbers.any():
                break
        return groups

    def _without_copies(self, numbers: Ints, word: str) -> Groups:
        if self.twins is None:
            return Groups(numbers, word, [])
        repeated = np.flatnonzero(np.bincount(self.twins)[self.twins] > 1)
        shared: Counter[tuple[int, int]] = Counter()
        for rows in members(self.twins[repeated]):
            owners = np.unique(numbers[repeated[rows]]).tolist()
            if len(owners) <= MOST_COPIES:
                shared.update(combinations(owners, 2))
        _, first, sizes = np.unique(numbers, return_index=True, return_counts=True)
        pairs = [p for p, n in shared.items() if n >= SAME_SPEAKER_SHARE * sizes[list(p)].min()]
        if not pairs:
            return Groups(numbers, word, [])

        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links = coo_array((np.ones(len(pairs)), tuple(np.array(pairs).T)), (len(sizes),) * 2)
        joined = connected_components(links, directed=False)[1].astype(np.int64)
        return Groups(joined[numbers], word, [(first[a], first[b]) for a, b in pairs])
