"""From frame scores to phone segments, with one state per phone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A step compares classes * classes options at each cursor; this many stay in the processor's cache.
MOST_OPTIONS = 2**19
FRAMES_PER_CURSOR = 32


def learn_transitions(before: NDArray[Any], after: NDArray[Any], classes: int) -> NDArray[Any]:
    """Log probabilities ``[from, to]`` from the classes of neighbouring frames."""
    counts = np.bincount(before * classes + after, minlength=classes**2).reshape(classes, classes)
    # One imagined exit per class and follower keeps unseen sequences possible.
    smoothed = counts + np.where(np.eye(classes), 1.0, 0.5)
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))


def best_paths(scores: Sequence[NDArray[Any]], transitions: NDArray[Any]) -> list[NDArray[Any]]:
    """For each utterance, the classes with the highest sum of ``scores`` and ``transitions``."""
    edges = np.cumsum([0, *map(len, scores)])
    joined, moves = np.concatenate(scores, dtype=np.float32), transitions.astype(np.float32)
    follows = np.ones(len(joined) + 1, np.float32)
    follows[edges] = 0
    cursors = min(1 + MOST_OPTIONS // moves.size, -(-len(joined) // FRAMES_PER_CURSOR))

    def forward(before: NDArray[Any], frames: NDArray[Any]) -> NDArray[Any]:
        arrivals = (moves[:, :, None] + before.T.copy()[:, None, :]).max(axis=0)
        totals = joined[frames].T + follows[frames] * arrivals
        return (totals - totals.max(axis=0)).T

    # Only the totals are kept: finding a predecessor again costs a row, not a matrix, per frame.
    totals = _settle(forward, np.full_like(joined, np.inf), cursors)[::-1]
    leads_on = follows[:0:-1, None]

    def backward(after: NDArray[Any], frames: NDArray[Any]) -> NDArray[Any]:
        onward = leads_on[frames] * moves.T[after[:, 0]]
        return (totals[frames] + onward).argmax(axis=1, keepdims=True)

    path = _settle(backward, np.full((len(joined), 1), -1), cursors)[::-1, 0]
    return np.split(path, edges[1:-1])


def _settle(step: Callable[..., NDArray[Any]], rows: NDArray[Any], cursors: int) -> NDArray[Any]:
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


def runs(path: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The class of each run of equal frames, and the frames at which runs begin and end."""
    starts = np.flatnonzero(np.diff(path, prepend=-2))
    return path[starts], np.append(starts, len(path))
