"""One binary machine, by decomposition.

Each round optimises a few hundred rows, whose kernel values stay in the processor's cache: the
free support vectors of the last round and the worst violators. All other rows are shrunk away
until the round ends, so convergence is always judged on every row.
"""

from dataclasses import dataclass
from math import isfinite

import speechecoc as se

from .gram import SHORT_COLUMN_ROWS, KernelRows


@dataclass(frozen=True)
class Solution:
    """The score of ``x`` is ``bias`` plus the sum of ``beta * K(x, support vector)``."""

    support: se.Ints
    """Indices of training rows, ascending."""
    beta: se.Floats
    bias: float
    converged: bool


def solve(
    matrix: KernelRows,
    sides: se.Floats,
    problem: tuple[se.Ints, se.Floats, se.Floats],
    tolerance: float,
    most_steps: int,
) -> Solution:
    """``sides`` is a column of the code; ``problem`` is each row's class, C and ``K(x, x)``."""
    from . import smo

    members = matrix.members
    short = len(members) <= SHORT_COLUMN_ROWS
    lists = state, _, _, missing = smo.start(members, sides, *problem)
    arrays = *lists, matrix.values, matrix.slots, matrix.places, matrix.spans, matrix.clock
    size, gap, steps_left = 0, 0.0, most_steps
    while True:
        absent, size, gap, steps_left, bias = smo.advance(
            *arrays, short, tolerance, size, gap, steps_left
        )
        if not absent:
            break
        matrix.fill(missing[:absent])
    support = state[0].nonzero()[0]
    return Solution(members[support], state[0][support], bias, gap < tolerance and isfinite(bias))
