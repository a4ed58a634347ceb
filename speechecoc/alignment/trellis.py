"""The compiled searches of alignment. All take ``totals[t, c]``: the scores before frame ``t``."""

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Ints
from ..base.compiling import compiler

IMPOSSIBLE = -1e30
STAYS = -1
compiled = compiler(nogil=True)


@compiled
def best_route(
    totals: Floats, columns: Ints, least: Ints, costs: Floats, firsts: Ints, sources: Ints
) -> tuple[Ints, Ints]:
    """The nodes on the best way through a graph, and the frames at which they begin and end.

    Node ``n`` is scored by ``columns[n]``, lasts at least ``least[n]`` frames, and follows any of
    ``sources[firsts[n] : firsts[n + 1]]``. The first and last nodes only mark the ends. Both
    results are empty if the frames are too few.
    """
    frames, count = len(totals) - 1, len(columns)
    kept = least.max() + 1
    best = np.full((kept, count), IMPOSSIBLE)
    came: NDArray[np.int8] = np.full((frames + 1, count), STAYS, np.int8)
    best[0, 0] = 0.0
    for t in range(1, frames + 1):
        now, before = best[t % kept], best[(t - 1) % kept]
        now[0] = IMPOSSIBLE
        for n in range(1, count - 1):
            column, begun = columns[n], t - least[n]
            score = before[n] - totals[t - 1, column]
            if begun >= 0:
                row = t % kept - least[n]  # A negative index wraps around, as the rows do.
                for k in range(firsts[n], firsts[n + 1]):
                    entered = best[row, sources[k]] - totals[begun, column] - costs[n]
                    if entered > score:
                        score, came[t, n] = entered, k - firsts[n]
            now[n] = score + totals[t, column]
    last = sources[firsts[count - 1] :]
    node = last[np.argmax(best[frames % kept][last])]
    nodes, edges = np.empty(count, np.int64), np.empty(count + 1, np.int64)
    if best[frames % kept, node] < IMPOSSIBLE / 2:
        return nodes[:0], edges[:0]
    place, t = count, frames
    edges[place] = t
    while node != 0:
        while came[t, node] == STAYS:
            t -= 1
        place -= 1
        nodes[place] = node
        node, t = sources[firsts[node] + came[t, node]], t - least[node]
        edges[place] = t
    return nodes[place:], edges[place:]


@compiled
def edge_chances(
    totals: Floats, columns: Ints, edges: Ints, lengths: Floats, cues: Floats, reach: int
) -> Floats:
    """``[edges, 2 * reach + 1]``: the probability of each frame around each edge of a route.

    ``lengths[c, d]`` is the score of lasting ``d`` frames, and its last column that of any longer
    time. ``cues[t]`` is the score of an edge before frame ``t``.
    """
    frames, count, width = len(totals) - 1, len(columns), 2 * reach + 1
    longest = lengths.shape[1] - 1
    steps = np.zeros((count, width, width))
    for n in range(count):
        column = columns[n]
        logs = np.full((width, width), IMPOSSIBLE)
        for i in range(width):
            start = edges[n] + i - reach
            for j in range(width):
                end = edges[n + 1] + j - reach
                if 0 <= start < end <= frames:
                    heard = totals[end, column] - totals[start, column]
                    logs[i, j] = heard + lengths[column, min(end - start, longest)] + cues[end]
        steps[n] = logs
    forward, backward = np.full((2, count + 1, width), IMPOSSIBLE)
    forward[0, reach] = backward[count, reach] = 0.0
    for n in range(count):
        m = count - 1 - n
        for i in range(width):
            forward[n + 1, i] = _log_sum(forward[n], steps[n, :, i])
            backward[m, i] = _log_sum(backward[m + 1], steps[m, i, :])
    return np.exp(forward + backward - forward[count, reach])


@compiled
def _log_sum(first: Floats, second: Floats) -> float:
    """Of the products of two rows of probabilities, all as logarithms."""
    most, total = IMPOSSIBLE, 1e-300
    for k in range(len(first)):
        most = max(most, first[k] + second[k])
    for k in range(len(first)):
        gap = first[k] + second[k] - most
        if gap > -20:  # Smaller terms change nothing, and the exponential is most of the cost.
            total += np.exp(gap)
    return float(most + np.log(total))


@compiled
def advance(
    row: Floats, scores: Floats, columns: Ints, jumps: Ints, costs: Floats, moves: NDArray[np.int8]
) -> Floats:
    """The best totals along a chain of states after these frames' ``scores``, given those before.

    A state is reached from itself, from the one before at ``costs[0]``, or from ``jumps`` states
    back at ``costs[1]``. ``moves[t]`` is filled with 0, 1 or 2 for those three.
    """
    before, now = row.copy(), row.copy()
    for t in range(len(scores)):
        for n in range(len(row)):
            best, move = before[n], 0
            if n and before[n - 1] - costs[0, n] > best:
                best, move = before[n - 1] - costs[0, n], 1
            if jumps[n] <= n and before[n - jumps[n]] - costs[1, n] > best:
                best, move = before[n - jumps[n]] - costs[1, n], 2
            now[n], moves[t, n] = best + scores[t, columns[n]], move
        before, now = now, before
    return before
