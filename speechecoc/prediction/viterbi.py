"""From frame scores to phone segments, with one state per phone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def learn_transitions(before: NDArray[Any], after: NDArray[Any], classes: int) -> NDArray[Any]:
    """Log probabilities ``[from, to]`` from the classes of neighbouring frames."""
    counts = np.bincount(before * classes + after, minlength=classes**2).reshape(classes, classes)
    # One imagined exit per class and follower keeps unseen sequences possible.
    smoothed = counts + np.where(np.eye(classes), 1.0, 0.5)
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True))


def best_path(scores: NDArray[Any], transitions: NDArray[Any]) -> NDArray[Any]:
    """The classes ``[frames]`` with the highest sum of ``scores`` and ``transitions``."""
    into = np.ascontiguousarray(transitions.T)
    # Only the totals are kept: finding a predecessor again costs a row, not a matrix, per frame.
    totals = scores.astype(np.float64)
    options = np.empty_like(transitions)
    for frame in range(1, len(totals)):
        np.add(transitions, totals[frame - 1, :, None], out=options)
        totals[frame] += np.maximum.reduce(options)
    path = np.empty(len(totals), np.int64)
    onward = 0.0
    for frame in range(len(totals) - 1, -1, -1):
        path[frame] = state = (totals[frame] + onward).argmax()
        onward = into[state]
    return path


def runs(path: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The class of each run of equal frames, and the frames at which runs begin and end."""
    starts = np.flatnonzero(np.diff(path, prepend=-2))
    return path[starts], np.append(starts, len(path))
