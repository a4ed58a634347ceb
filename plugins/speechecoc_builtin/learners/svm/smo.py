"""The compiled loops of the solver, in one file because numba renews its cache file by file.

The dual is written in ``beta = y * alpha``: maximise ``y.beta - beta.K.beta / 2`` with
``low <= beta <= high`` and ``sum(beta) = 0``. Its gradient is ``y - K.beta``. At the optimum no
row that can rise has a larger gradient than a row that can fall; the excess is the ``gap``.
"""

from typing import Any

import numpy as np

import speechecoc as se

compiled = se.toolkit.compiler(nogil=True, error_model="numpy", fastmath={"contract"})

# A working set takes this many new rows from each end of the gap, and keeps at most this many.
FRESH_ROWS = 48
KEPT_ROWS = 256
# Solving a working set exactly is wasted while the rows outside it are far from done.
GAP_SHARE = 0.2
STEPS_PER_WORKING_ROW = 100

# The bits of a key that hold a place in the working set.
_PLACE = 1023
_LARGEST = 2**63 - 1
# Stands in for the curvature between two identical rows.
_FLAT = 1e-12


# Too brief to be worth handing over the GIL.
@se.toolkit.compiler()
def start(
    members: se.Ints,
    sides: se.Floats,
    y: se.Ints,
    costs: se.Floats,
    diagonal: se.Floats,
) -> tuple[se.Floats, se.Ints, se.Ints, se.Ints]:
    """The state at ``beta = 0``, the marks of the working rows, and two lists to fill."""
    count = len(members)
    state, lists = np.empty((5, count)), np.empty((3, count), np.int64)
    for t in range(count):
        row = members[t]
        sign = sides[y[row]]
        state[0, t], state[1, t], state[4, t] = 0.0, sign, diagonal[row]
        state[2, t], state[3, t] = min(sign * costs[row], 0.0), max(sign * costs[row], 0.0)
        lists[0, t] = 0
    return state, lists[0], lists[1], lists[2]


@compiled
def advance(
    state: se.Floats,
    marks: se.Ints,
    working: se.Ints,
    missing: se.Ints,
    values: se.Floats,
    slots: se.Ints,
    places: se.Ints,
    spans: se.Ints,
    clock: se.Ints,
    short: bool,
    tolerance: float,
    size: int,
    gap: float,
    steps_left: int,
) -> tuple[int, int, float, int, float]:
    """Run rounds until the end, or until the next one needs kernel rows that are ``missing``.

    Returns how many are, the ``size``, ``gap`` and ``steps_left`` to go on with, and the bias.
    A ``short`` column is one working set.
    """
    beta, gradient, low, high = state[0], state[1], state[2], state[3]
    while True:
        if size:
            # Aiming under the tolerance keeps rounding from asking for one more round.
            goal = max(0.5 * tolerance, 0.0 if short else GAP_SHARE * gap)
            allowed = min(steps_left, STEPS_PER_WORKING_ROW * size)
            steps = _improve(state, working[:size], values, slots, places, spans, goal, allowed)
            # When rounding swallows every step, more rounds would only repeat this one.
            steps_left = steps_left - steps if steps else 0
            _keep_free_rows(state, working[:size], marks)
        fresh = 1 if short else FRESH_ROWS
        top = _mark_steepest(gradient, beta, high, 1.0, fresh, marks)
        bottom = -_mark_steepest(gradient, beta, low, -1.0, fresh, marks)
        size, gap = 0, top - bottom
        if not (gap >= tolerance and steps_left > 0):
            return 0, size, gap, steps_left, _bias(state, (top + bottom) / 2)
        absent = 0
        for row in range(len(marks)):
            if short or marks[row]:
                working[size] = row
                size += 1
                if slots[row] < 0:
                    missing[absent] = row
                    absent += 1
                    _claim_slot(row, slots, marks, clock)
        if absent:
            return absent, size, gap, steps_left, 0.0


@compiled
def _keep_free_rows(state: se.Floats, working: se.Ints, marks: se.Ints) -> None:
    """Leave the working rows that are off their bounds marked, with their age. The old go first."""
    kept = 0
    for row in working:
        marks[row] = marks[row] + 1 if state[2, row] < state[0, row] < state[3, row] else 0
        kept += marks[row] > 0
    while kept > KEPT_ROWS:
        oldest = 0
        for row in working:
            oldest = max(oldest, marks[row])
        for row in working:
            if kept > KEPT_ROWS and marks[row] == oldest:
                marks[row] = 0
                kept -= 1


@compiled
def _claim_slot(row: int, slots: se.Ints, marks: se.Ints, clock: se.Ints) -> None:
    """Give ``row`` the slot that was filled longest ago, unless a working row has it."""
    while True:
        slot = clock[-1] = (clock[-1] + 1) % (len(clock) - 1)
        owner = clock[slot]
        if owner < 0 or not marks[owner]:
            if owner >= 0:
                slots[owner] = -1
            slots[row], clock[slot] = slot, row
            return


@compiled
def _bias(state: se.Floats, middle: float) -> float:
    """The mean gradient of the free rows, or without any the ``middle`` of the gap."""
    total, free = 0.0, 0
    for row in range(state.shape[1]):
        if state[2, row] < state[0, row] < state[3, row]:
            total += state[1, row]
            free += 1
    return total / free if free else middle


@compiled
def _key(value: float, place: int) -> int:
    """An integer that sorts like ``value``, with ``place`` in its last bits.

    LLVM turns a maximum of integers into vector instructions, but not an argmax of floats.
    """
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & _LARGEST)) & ~_PLACE) | place


@compiled
def _mark_steepest(
    gradient: se.Floats,
    beta: se.Floats,
    bound: se.Floats,
    sign: float,
    count: int,
    marks: se.Ints,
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
def _take_steps(
    part: se.Floats,
    values: se.Floats,
    slots: se.Ints,
    places: se.Ints,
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
def _gather(source: se.Floats, places: se.Ints, target: se.Floats) -> int:
    for t in range(len(places)):
        target[t] = source[np.uint64(places[t])]
    return 1


@compiled
def _subtract_rows(
    gradient: se.Floats,
    values: se.Floats,
    slots: se.Ints,
    changes: se.Floats,
    spans: se.Ints,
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
def _improve(
    state: se.Floats,
    working: se.Ints,
    values: se.Floats,
    slots: se.Ints,
    places: se.Ints,
    spans: se.Ints,
    goal: float,
    most_steps: int,
) -> int:
    """Close the gap among the ``working`` rows to ``goal``, then update every gradient.

    ``state`` holds beta, gradient, low, high and K's diagonal. ``K[i, j]`` is
    ``values[slots[i], places[j]]``, and ``spans`` lists ``places`` as ranges. Returns the
    number of steps, or 0 if nothing moved.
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
    while moved % 4:
        own_slots[moved], changes[moved] = own_slots[0], 0.0
        moved += 1
    _subtract_rows(state[1], values, own_slots, changes[:moved], spans)
    return steps if moved else 0
