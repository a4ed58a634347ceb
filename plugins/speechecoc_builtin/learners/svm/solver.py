"""One binary machine, by decomposition.

Each round optimises a few hundred rows, whose kernel values stay in the processor's cache: the
free support vectors of the last round and the worst violators. All other rows are shrunk away
until the round ends, so convergence is always judged on every row.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import smo
from .gram import KernelRows

# A column of at most this many rows is one working set.
SMALL_ROWS = 512
FRESH_ROWS = 32
KEPT_ROWS = 128
# Solving a working set exactly is wasted while the rows outside it are far from done.
GAP_SHARE = 0.1
STEPS_PER_WORKING_ROW = 100


@dataclass(frozen=True)
class Solution:
    """The score of ``x`` is ``bias`` plus the sum of ``beta * K(x, support vector)``."""

    support: NDArray[Any]
    """Indices of training rows, ascending."""
    beta: NDArray[Any]
    bias: float
    converged: bool


def solve(
    rows: KernelRows,
    signs: NDArray[Any],
    costs: NDArray[Any],
    diagonal: NDArray[Any],
    tolerance: float,
    most_steps: int,
) -> Solution:
    """``signs``, ``costs`` (each row's C) and ``diagonal`` are those of ``rows.members``."""
    count = len(signs)
    state = np.zeros((5, count))
    beta, gradient, low, high = state[:4]
    gradient[:], state[4] = signs, diagonal
    np.minimum(signs * costs, 0, out=low)
    np.maximum(signs * costs, 0, out=high)
    small = count <= SMALL_ROWS
    marks = np.full(count, small, np.int64)
    chosen = np.empty(count, np.int64)
    kept = count if small else KEPT_ROWS
    while True:
        size, top, bottom = smo.choose_rows(state, marks, FRESH_ROWS, chosen)
        if top - bottom < tolerance or most_steps <= 0:
            break
        working = chosen[:size]
        rows.fetch(working)
        goal = tolerance if size == count else max(0.5 * tolerance, GAP_SHARE * (top - bottom))
        allowed = min(most_steps, STEPS_PER_WORKING_ROW * size)
        steps = smo.improve(
            state,
            working,
            marks,
            kept,
            rows.values,
            rows.slots,
            rows.places,
            rows.spans,
            goal,
            allowed,
        )
        # When rounding swallows every step, more rounds would only repeat this one.
        most_steps = most_steps - steps if steps else 0
    free = gradient[(low < beta) & (beta < high)]
    bias = free.sum() / len(free) if len(free) else (top + bottom) / 2
    support = np.flatnonzero(beta)
    return Solution(rows.members[support], beta[support], bias, top - bottom < tolerance)
