"""The compiled loops of the solver.

The dual is written in ``beta = y * alpha``: maximise ``y.beta - beta.K.beta / 2`` with
``low <= beta <= high`` and ``sum(beta) = 0``. Its gradient is ``y - K.beta``. At the optimum no
row that can rise has a larger gradient than a row that can fall; the excess is the ``gap``.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})

MOST_WORKING_ROWS = 4096
_PLACE = MOST_WORKING_ROWS - 1
_LARGEST = 2**63 - 1
# Stands in for the curvature between two identical rows.
_FLAT = 1e-12


@compiled
def _key(value: float, place: int) -> int:
    """An integer that sorts like ``value``, with ``place`` in its last bits.

    LLVM turns a maximum of integers into vector instructions, but not an argmax of floats.
    """
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & _LARGEST)) & ~_PLACE) | place


@compiled
def _mark_steepest(
    gradient: NDArray[Any],
    beta: NDArray[Any],
    bound: NDArray[Any],
    sign: float,
    count: int,
    marks: NDArray[Any],
) -> float:
    """Mark the ``count`` unmarked rows that gain most by moving towards ``bound``.

    Returns the largest ``sign * gradient`` of all rows that can move, marked or not.
    """
    heap, rows = np.empty(count), np.empty(count, np.int64)
    for node in range(count):
        heap[node], rows[node] = -np.inf, -1
    steepest = -np.inf
    for row in range(len(beta)):
        slope = sign * gradient[row] if beta[row] != bound[row] else -np.inf
        if slope <= heap[0]:
            continue
        steepest = max(steepest, slope)
        if marks[row]:
            continue
        node = 0
        while 2 * node + 1 < count:
            child = 2 * node + 1
            if child + 1 < count and heap[child + 1] < heap[child]:
                child += 1
            if heap[child] >= slope:
                break
            heap[node], rows[node] = heap[child], rows[child]
            node = child
        heap[node], rows[node] = slope, row
    for node in range(count):
        if rows[node] >= 0:
            marks[rows[node]] = 1
    return steepest


@compiled
def choose_rows(
    state: NDArray[Any], marks: NDArray[Any], fresh: int, working: NDArray[Any]
) -> tuple[int, float, float]:
    """Fill ``working`` with the marked rows and ``fresh`` more from each end of the gap.

    Returns their number, and the gradients at the top and the bottom of the gap.
    """
    beta, gradient, low, high = state[0], state[1], state[2], state[3]
    top = _mark_steepest(gradient, beta, high, 1.0, fresh, marks)
    bottom = -_mark_steepest(gradient, beta, low, -1.0, fresh, marks)
    count = 0
    for row in range(len(marks)):
        if marks[row]:
            working[count] = row
            count += 1
    return count, top, bottom


@compiled
def _take_steps(
    part: NDArray[Any],
    values: NDArray[Any],
    slots: NDArray[Any],
    places: NDArray[Any],
    goal: float,
    most_steps: int,
) -> int:
    """SMO with the second-order choice of Fan, Chen and Lin (2005), on the working rows alone."""
    beta, gradient, low, high, diagonal = part[0], part[1], part[2], part[3], part[4]
    size = len(beta)
    kernel = np.empty((size, size), values.dtype)
    gathered = np.empty(size, np.int64)
    top, bottom = -_LARGEST, _LARGEST
    for t in range(size):
        gathered[t] = 0
        top = max(top, _key(gradient[t], t) if beta[t] < high[t] else -_LARGEST)
        bottom = min(bottom, _key(gradient[t], t) if beta[t] > low[t] else _LARGEST)
    for steps in range(most_steps):
        i = top & _PLACE
        if top <= bottom or gradient[i] - gradient[bottom & _PLACE] < goal:
            return steps
        row_i, peak, own = kernel[i], gradient[i], diagonal[i]
        if not gathered[i]:
            gathered[i] = _gather(values[slots[i]], places, row_i)
        best = -_LARGEST
        for t in range(size):
            slope = peak - gradient[t]
            gain = slope * abs(slope) / max(own + diagonal[t] - 2.0 * row_i[t], _FLAT)
            best = max(best, _key(gain, t) if beta[t] > low[t] else -_LARGEST)
        j = best & _PLACE
        row_j = kernel[j]
        if not gathered[j]:
            gathered[j] = _gather(values[slots[j]], places, row_j)
        rise, fall = high[i] - beta[i], beta[j] - low[j]
        step = (peak - gradient[j]) / max(own + diagonal[j] - 2.0 * row_i[j], _FLAT)
        step = min(step, min(rise, fall))
        # A bound is assigned, not summed to, so that tests against it are exact.
        beta[i] = high[i] if step == rise else min(beta[i] + step, high[i])
        beta[j] = low[j] if step == fall else max(beta[j] - step, low[j])
        top, bottom = -_LARGEST, _LARGEST
        for t in range(size):
            slope = gradient[t] - step * (np.float64(row_i[t]) - np.float64(row_j[t]))
            gradient[t] = slope
            key = _key(slope, t)
            top = max(top, key if beta[t] < high[t] else -_LARGEST)
            bottom = min(bottom, key if beta[t] > low[t] else _LARGEST)
    return most_steps


@compiled
def _gather(source: NDArray[Any], places: NDArray[Any], target: NDArray[Any]) -> int:
    for t in range(len(places)):
        target[t] = source[np.uint64(places[t])]
    return 1


@compiled
def _subtract_rows(
    gradient: NDArray[Any],
    values: NDArray[Any],
    slots: NDArray[Any],
    changes: NDArray[Any],
    spans: NDArray[Any],
) -> None:
    """``gradient -= changes @ values[slots]`` within ``spans``, four rows at a time."""
    for k in range(0, len(changes), 4):
        a, b, c, d = changes[k], changes[k + 1], changes[k + 2], changes[k + 3]
        done = 0
        for span in range(len(spans)):
            start, stop = spans[span, 0], spans[span, 1]
            target = gradient[done : done + stop - start]
            p, q = values[slots[k]][start:stop], values[slots[k + 1]][start:stop]
            r, s = values[slots[k + 2]][start:stop], values[slots[k + 3]][start:stop]
            for t in range(len(target)):
                target[t] -= a * p[t] + b * q[t] + c * r[t] + d * s[t]
            done += stop - start


@compiled
def improve(
    state: NDArray[Any],
    working: NDArray[Any],
    marks: NDArray[Any],
    most_kept: int,
    values: NDArray[Any],
    slots: NDArray[Any],
    places: NDArray[Any],
    spans: NDArray[Any],
    goal: float,
    most_steps: int,
) -> int:
    """Close the gap among the ``working`` rows to ``goal``, then update every gradient.

    ``state`` holds beta, gradient, low, high and K's diagonal. ``K[i, j]`` is
    ``values[slots[i], places[j]]``, and ``spans`` lists ``places`` as ranges. Free rows stay
    marked for the next round. Returns the number of steps, or 0 if nothing moved.
    """
    size = len(working)
    part, changes = np.empty((5, size)), np.empty(size + 3)
    own_slots, own_places = np.empty(size + 3, np.int64), np.empty(size, np.int64)
    for t in range(size):
        own_slots[t], own_places[t] = slots[working[t]], places[working[t]]
        for field in range(5):
            part[field, t] = state[field, working[t]]
    steps = _take_steps(part, values, own_slots, own_places, goal, most_steps)
    moved = 0
    for t in range(size):
        row, beta = working[t], part[0, t]
        if beta != state[0, row]:
            own_slots[moved], changes[moved] = own_slots[t], beta - state[0, row]
            state[0, row] = beta
            moved += 1
        # A row's mark is its age. The young are kept first.
        marks[row] = marks[row] + 1 if part[2, t] < beta < part[3, t] else 0
    _release_oldest(working, marks, most_kept)
    while moved % 4:
        own_slots[moved], changes[moved] = own_slots[0], 0.0
        moved += 1
    _subtract_rows(state[1], values, own_slots, changes[:moved], spans)
    return steps if moved else 0


@compiled
def _release_oldest(working: NDArray[Any], marks: NDArray[Any], most_kept: int) -> None:
    while True:
        kept, oldest = 0, 0
        for t in range(len(working)):
            kept += marks[working[t]] > 0
            oldest = max(oldest, marks[working[t]])
        if kept <= most_kept:
            return
        for t in range(len(working)):
            if kept > most_kept and marks[working[t]] == oldest:
                marks[working[t]] = 0
                kept -= 1
