"""An utterance of any length, as short pieces that are aligned one at a time.

A coarse search finds roughly where each word is. It may pass over speech and over words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from .routes import NO_WORD, PHONE_SECONDS, Route, Search
from .trellis import IMPOSSIBLE, advance
from .words import Word

LONG_SECONDS = 60
PIECE_SECONDS = 20
BREAK_SECONDS, MARGIN_SECONDS = 1.5, 0.5
"""A gap as long as the first always ends a piece, which keeps the second."""
BAND_STATES = 8192
"""About ten minutes of words around the best state are searched."""
BLOCK_STEPS = 512
GAP_COST, UNSPOKEN_COST = 3.0, 4.0
STRICT_COST = 50.0
"""Of passing over a word while the model is too weak to tell whether it was said."""
MOST_SWALLOWED = 3
"""So few words in a row that the coarse search passed over were only said quickly."""


class Piece(NamedTuple):
    frames: slice
    words: slice


def whole_route(
    search: Search, words: Sequence[Word], scores: Floats, decibels: Floats | None
) -> Route | None:
    """Like ``Search.route``. Of a long utterance, it lacks any words that were not found."""
    if len(scores) <= search.frames(LONG_SECONDS):
        return search.route(words, scores, decibels)
    parts, reached = [], 0
    for frames, own in _pieces(search, words, scores):
        route = search.route(
            words[own], scores[frames], None if decibels is None else decibels[frames]
        )
        if route is not None:
            parts += _gap(search, reached, frames.start)
            numbers = np.where(route.words == NO_WORD, NO_WORD, route.words + own.start)
            parts.append(route._replace(words=numbers, edges=route.edges + frames.start))
            reached = frames.stop
    if not parts:
        return None
    parts += _gap(search, reached, len(scores))
    return Route(
        [phone for part in parts for phone in part.phones],
        np.concatenate([part.words for part in parts]),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([[0.0], *(part.edges[1:] for part in parts)]),
    )


def _gap(search: Search, start: int, end: int) -> list[Route]:
    if start == end:
        return []
    column = np.array([search.inventory.any_sound])
    return [Route([""], np.array([NO_WORD]), column, np.array([start, end], float))]


def _pieces(search: Search, words: Sequence[Word], scores: Floats) -> Iterator[Piece]:
    found, starts, ends = _coarse(search, words, scores)
    if not len(found):
        return
    gaps, passed = starts[1:] - ends[:-1], np.diff(found) - 1
    breaks = (gaps >= search.frames(BREAK_SECONDS)) | (passed > MOST_SWALLOWED)
    margin, longest = search.frames(MARGIN_SECONDS), search.frames(PIECE_SECONDS)
    middles = [0, *((starts[1:] + ends[:-1]) // 2).tolist(), len(scores)]
    first, word = 0, 0
    while first < len(found):
        stop = max(int(np.searchsorted(ends, starts[first] + longest)), first + 1)
        if breaks[first:stop].any():
            stop = first + int(breaks[first:stop].argmax()) + 1
        elif stop < len(found):
            half = (first + stop) // 2
            stop = half + int(gaps[half:stop].argmax()) + 1
        if found[first] - word > MOST_SWALLOWED:
            word = int(found[first])
        end_word = int(found[stop - 1]) + 1
        if stop == len(found) and len(words) - end_word <= MOST_SWALLOWED:
            end_word = len(words)
        low, high = int(starts[first]) - margin, int(ends[stop - 1]) + margin
        frames = slice(max(low, middles[first]), min(high, middles[stop]))
        yield Piece(frames, slice(word, end_word))
        first, word = stop, end_word


def _coarse(search: Search, words: Sequence[Word], scores: Floats) -> tuple[Ints, Ints, Ints]:
    """The numbers of the words that were found, and the frames at which they begin and end."""
    step = search.frames(PHONE_SECONDS)
    steps = search.scale * np.add.reduceat(scores, np.arange(0, len(scores), step), dtype=float)
    owners, columns, jumps, costs = _chain(search, words)
    owner = owners[_best_states(steps, columns, jumps, costs, np.cumsum(owners == NO_WORD))]
    spoken = np.flatnonzero(owner != NO_WORD)
    found, firsts, counts = np.unique(owner[spoken], return_index=True, return_counts=True)
    return found, spoken[firsts] * step, (spoken[firsts] + counts) * step


def _chain(search: Search, words: Sequence[Word]) -> tuple[Ints, Ints, Ints, Floats]:
    """A state for each phone of each word's usual pronunciation, and a gap around each word.

    A word may jump over the gap before it, and a gap over the word before it.
    """
    inventory = search.inventory
    gap, unspoken = inventory.any_sound, UNSPOKEN_COST
    if not search.allows_untranscribed:
        gap, unspoken = inventory.silence, STRICT_COST
    states = [(NO_WORD, gap, 0, 0.0, np.inf)]
    for number, word in enumerate(words):
        own = [inventory.column(p) for p in word.variants[0]] if word.variants else []
        first, *others = own or [inventory.any_sound]
        states.append((number, first, 2, 0.0, 0.0))
        states += [(number, column, 0, 0.0, np.inf) for column in others]
        states.append((NO_WORD, gap, len(others) + 2, GAP_COST, unspoken))
    owners, columns, jumps, *costs = map(np.array, zip(*states, strict=True))
    return owners, columns, jumps, np.array(costs)


def _best_states(steps: Floats, columns: Ints, jumps: Ints, costs: Floats, gaps: Ints) -> Ints:
    """Only each block's first totals are kept, and its moves are found again on the way back."""
    width = min(BAND_STATES, len(columns))
    moves = np.empty((BLOCK_STEPS, width), np.int8)

    def run(first: int, low: int, row: Floats) -> Floats:
        band, own = slice(low, low + len(row)), steps[first : first + BLOCK_STEPS]
        return advance(row, own, columns[band], jumps[band], costs[:, band].copy(), moves)

    row: Floats = np.full(width, IMPOSSIBLE)
    row[0], low, blocks = 0.0, 0, []
    for first in range(0, len(steps), BLOCK_STEPS):
        shift = int(np.clip(row.argmax() - width // 2, 0, len(columns) - width - low))
        row, low = np.append(row[shift:], np.full(shift, IMPOSSIBLE)), low + shift
        blocks.append((first, low, row))
        row = run(first, low, row)
    # The recording may end before its transcript does.
    state = low + int(np.argmax(row - costs[1, -1] / 2 * (gaps[-1] - gaps[low : low + width])))
    states = np.empty(len(steps), np.int64)
    for first, low, row in reversed(blocks):
        run(first, low, row[: state - low + 1])
        for t in reversed(range(first, min(first + BLOCK_STEPS, len(steps)))):
            states[t] = state
            move = int(moves[t - first, state - low])
            state -= int(jumps[state]) if move == 2 else move
    return states
