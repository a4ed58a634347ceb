"""Pronunciations of new words, by analogy with those of a dictionary.

Each letter of each entry is first given its phones. A letter of a new word then sounds as it most
often does in the entries that share the most letters around it.
"""

import unicodedata
from collections.abc import Mapping

import numpy as np

import speechecoc as se

ROUNDS = 4
MOST_PHONES = 3
"""Of one letter."""
# A letter seldom has several phones, or none, and training must not begin by thinking so.
FIRST_COSTS = np.array([3.0, 0.0, 6.0, 12.0])
EDGE = " "


class Analogy:
    def __init__(self, entries: Mapping[str, tuple[str, ...]]) -> None:
        text = EDGE + EDGE.join(entries) + EDGE
        self._letters = {letter: index for index, letter in enumerate(sorted(set(text)))}
        self._text = np.array([self._letters[letter] for letter in text])
        self._phones = [phone for phones in entries.values() for phone in phones]
        _, phones = np.unique(self._phones, return_inverse=True)
        word_edges = np.flatnonzero(self._text == self._letters[EDGE])
        phone_edges = np.cumsum([0, *map(len, entries.values())])
        self._first, self._count = _matched(self._text, word_edges, phones, phone_edges)
        # One number for each distinct run of phones.
        padded, base = np.pad(phones + 1, (0, MOST_PHONES)), phones.max() + 2
        self._sound = sum(
            (step < self._count) * padded[self._first + step] * base**step
            for step in range(MOST_PHONES)
        ) + np.zeros(len(text), np.int64)
        self._places = {
            number: np.flatnonzero((self._text == number) & (self._count >= 0))
            for number in self._letters.values()
        }

    def guess(self, word: str) -> tuple[str, ...]:
        """Empty if the dictionary has none of its letters."""
        known = "".join(c if c in self._letters else unicodedata.normalize("NFKD", c) for c in word)
        letters = [self._letters[c] for c in f"{EDGE}{known}{EDGE}" if c in self._letters]
        return tuple(p for at in range(1, len(letters) - 1) for p in self._letter(letters, at))

    def _letter(self, letters: list[int], at: int) -> list[str]:
        places = self._places[letters[at]]
        if not len(places):
            return []
        growing = {1, -1}
        for distance in range(1, len(letters)):
            for side in sorted(growing, reverse=True):
                alike, step = places[:0], side * distance
                if 0 <= at + step < len(letters):
                    alike = places[self._text[places + step] == letters[at + step]]
                if len(alike):
                    places = alike
                else:
                    growing.remove(side)
        _, examples, counts = np.unique(self._sound[places], return_index=True, return_counts=True)
        place = places[examples[counts.argmax()]]
        return self._phones[self._first[place] : self._first[place] + self._count[place]]


def _matched(
    text: se.Ints, word_edges: se.Ints, phones: se.Ints, phone_edges: se.Ints
) -> tuple[se.Ints, se.Ints]:
    """For each letter its first phone and how many it has: -1 if the entry cannot be matched."""
    silent = phones.max() + 1
    counts = np.zeros((text.max() + 1, silent + 1))
    # To begin with, the phones are spread evenly over the letters.
    spread = np.interp(np.arange(len(text)), word_edges + 0.5, phone_edges).astype(np.int64)
    np.add.at(counts, (text, phones[np.minimum(spread, len(phones) - 1)]), 1)
    counts[:, silent] = counts.sum(axis=1)
    sizes = FIRST_COSTS
    for _ in range(ROUNDS):
        costs = -np.log((counts + 0.01) / (counts + 0.01).sum(axis=1, keepdims=True))
        first, count = _cheapest(text, word_edges, phones, phone_edges, costs, sizes)
        counts = np.zeros_like(counts)
        np.add.at(counts, (text[count == 0], silent), 1)
        for step in range(MOST_PHONES):
            np.add.at(counts, (text[count > step], phones[first[count > step] + step]), 1)
        sizes = np.zeros_like(FIRST_COSTS)
    return first, count


@se.toolkit.compiler(nogil=True)
def _cheapest(
    text: se.Ints,
    word_edges: se.Ints,
    phones: se.Ints,
    phone_edges: se.Ints,
    costs: se.Floats,
    sizes: se.Floats,
) -> tuple[se.Ints, se.Ints]:
    """``costs[letter, phone]`` has a last column for silence; ``sizes[n]`` is for ``n`` phones."""
    first, count = np.zeros(len(text), np.int64), np.full(len(text), -1)
    for word in range(len(word_edges) - 1):
        start, base = word_edges[word] + 1, phone_edges[word]
        letters, sounds = word_edges[word + 1] - start, phone_edges[word + 1] - base
        best = np.full((letters + 1, sounds + 1), np.inf)
        taken = np.zeros((letters + 1, sounds + 1), np.int64)
        best[0, 0] = 0.0
        for i in range(letters):
            for j in range(sounds + 1):
                best[i + 1, j] = best[i, j] + costs[text[start + i], -1] + sizes[0]
                cost = 0.0
                for size in range(1, min(j, MOST_PHONES) + 1):
                    cost += costs[text[start + i], phones[base + j - size]]
                    total = best[i, j - size] + cost + sizes[size]
                    if total < best[i + 1, j]:
                        best[i + 1, j], taken[i + 1, j] = total, size
        if best[letters, sounds] < np.inf:
            for i in range(letters, 0, -1):
                count[start + i - 1] = taken[i, sounds]
                sounds -= taken[i, sounds]
                first[start + i - 1] = base + sounds
    return first, count
