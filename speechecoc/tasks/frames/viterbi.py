"""From frame scores to phone segments, with one state per phone."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ...base.arrays import Floats, Ints
from ...xp import Array, Namespace

Rows = TypeVar("Rows", Floats, Ints)

# A step compares classes * classes options at each cursor; this many stay in the processor's cache.
MOST_OPTIONS = 2**19
FRAMES_PER_CURSOR = 32
# A recognizer adds these up, so one frame must never veto a phone outright.
LOG_PROBABILITY_FLOOR = -30.0


def log_likelihood(xp: Namespace, log_probabilities: Array, priors: Floats) -> Array:
    """By Bayes' rule, up to a term that all classes share."""
    floored = xp.astype(xp.maximum(log_probabilities, LOG_PROBABILITY_FLOOR), xp.float32)
    return floored - xp.constant(np.log(priors), like=floored)


def learn_transitions(before: Ints, after: Ints, classes: int) -> Floats:
    """Log probabilities ``[from, to]`` from the classes of neighbouring frames."""
    counts = np.bincount(before * classes + after, minlength=classes**2).reshape(classes, classes)
    # One imagined exit per class and follower keeps unseen sequences possible.
    smoothed = counts + np.where(np.eye(classes), 1.0, 0.5)
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))


def best_paths(scores: Sequence[Floats], transitions: Floats) -> list[Ints]:
    """For each utterance, the classes with the highest sum of ``scores`` and ``transitions``."""
    edges = np.cumsum([0, *map(len, scores)])
    joined, moves = np.concatenate(scores, dtype=np.float32), transitions.astype(np.float32)
    follows = np.ones(len(joined) + 1, np.float32)
    follows[edges] = 0
    cursors = min(1 + MOST_OPTIONS // moves.size, -(-len(joined) // FRAMES_PER_CURSOR))

    def forward(before: Floats, frames: Ints) -> Floats:
        arrivals = (moves[:, :, None] + before.T.copy()[:, None, :]).max(axis=0)
        totals = joined[frames].T + follows[frames] * arrivals
        return (totals - totals.max(axis=0)).T

    # Only the totals are kept: finding a predecessor again costs a row, not a matrix, per frame.
    totals = _settle(forward, np.full_like(joined, np.inf), cursors)[::-1]
    leads_on = follows[:0:-1, None]

    def backward(after: Ints, frames: Ints) -> Ints:
        onward = leads_on[frames] * moves.T[after[:, 0]]
        return (totals[frames] + onward).argmax(axis=1, keepdims=True)

    unknown: Ints = np.full((len(joined), 1), -1)
    path = _settle(backward, unknown, cursors)[::-1, 0]
    return np.split(path, edges[1:-1])


def _settle(step: Callable[[Rows, Ints], Rows], rows: Rows, cursors: int) -> Rows:
    """Fill ``rows``, which start as impossible values, so that each is ``step`` of the one before.

    A row at a time would be all overhead, so several cursors start from guesses and move together.
    Each runs on over the next one's rows until it finds that it changes nothing. That is exact,
    and soon over, since the best path forgets how it began.
    """
    at = np.arange(cursors) * len(rows) // cursors
    state = np.zeros_like(rows[at])
    while len(at):
        state = step(state, at)
        going = (state != rows[at]).any(axis=1) & (at + 1 < len(rows))
        rows[at] = state
        state, at = state[going], at[going] + 1
    return rows


def runs(path: Ints) -> tuple[Ints, Ints]:
    """The class of each run of equal frames, and the frames at which runs begin and end."""
    starts = np.flatnonzero(np.diff(path, prepend=-2))
    return path[starts], np.append(starts, len(path))
