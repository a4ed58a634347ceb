"""The online training of Utschick and Nossek (1998). Numbers are those of their equations.

Network ``j`` answers ``gain * sum(tanh(w[j] @ x))``: only its hidden weights are free.
"""

import numpy as np

import speechecoc as se

OPTIMAL, BINARY, SIGNS = range(3)
TOLERANCE = 1e-4
MAX_SWEEPS = 500
MAX_NEWTON_STEPS = 100
MAX_SHIFT = 0.5
STEPS_PER_SNAPSHOT = 16

compiled = se.toolkit.compiler(nogil=True, fastmath=True, error_model="numpy")


@compiled
def optimal_change(
    outputs: se.Floats, code: se.Floats, k: int, eta: float, metric: se.Floats, change: se.Floats
) -> None:
    """Set ``change`` to the ``e`` of the quadratic program (2), by the dual iteration (7).

    ``metric`` is the diagonal of ``C``. ``e`` is kept equal to (4), which makes (6) one product.
    """
    classes, columns = code.shape
    normals, required, step = np.empty((classes, columns)), np.zeros(classes), np.zeros(classes)
    for rival in range(classes):
        squared = curvature = projected = 0.0
        for j in range(columns):
            normals[rival, j] = code[k, j] - code[rival, j]
            squared += normals[rival, j] ** 2
        if squared > 0:
            distance = np.sqrt(squared)
            for j in range(columns):
                normals[rival, j] /= distance
                curvature += normals[rival, j] ** 2 / metric[j]
                projected += normals[rival, j] * outputs[j]
            # Binary codewords have equal norms, so r is eta times the distance between them.
            required[rival], step[rival] = eta * distance - projected, 1 / curvature
    multipliers = np.zeros(classes)
    change[:] = 0
    for _ in range(MAX_SWEEPS):
        moved = 0.0
        for rival in range(classes):
            gradient = required[rival]
            for j in range(columns):
                gradient -= normals[rival, j] * change[j]
            increase = max(-multipliers[rival], step[rival] * gradient)
            if increase != 0:
                multipliers[rival] += increase
                moved = max(moved, abs(increase) / step[rival])
                for j in range(columns):
                    change[j] += increase * normals[rival, j] / metric[j]
        if moved < TOLERANCE:
            break


@compiled
def meet_target(sums: se.Floats, gain: float, target: float, shifts: se.Floats) -> float:
    """Set ``shifts`` so that a network whose units get ``sums + shifts`` answers ``target``.

    The least weight change that shifts a unit's sum is along the input, so the minimum-norm
    (Gauss-Newton) steps need only the sums. Returns ``|shifts|`` per unit of output change.
    """
    reach = 0.95 * len(sums)  # The units never quite get to their limits.
    goal = min(max(target / gain, -reach), reach)
    shifts[:] = 0
    slopes = np.empty(len(sums))
    wanted = rate = 0.0
    for iteration in range(MAX_NEWTON_STEPS):
        missing = goal
        for i in range(len(sums)):
            value = sums[i] + shifts[i]
            # In this form the slope of a saturated unit does not round to zero.
            decay = np.exp(-2 * min(abs(value), 100.0))
            missing -= np.sign(value) * (1 - decay) / (1 + decay)
            slopes[i] = 4 * decay / (1 + decay) ** 2
        squared = _squared_norm(slopes)
        if iteration == 0:
            wanted, rate = gain * abs(missing), 1 / (gain * np.sqrt(squared))
        if gain * abs(missing) < TOLERANCE:
            break
        # On a flat stretch a full step would throw a unit far across its threshold.
        limit = MAX_SHIFT / slopes.max()
        size = min(max(missing / squared, -limit), limit)
        for i in range(len(sums)):
            shifts[i] += size * slopes[i]
    return rate if wanted < TOLERANCE else np.sqrt(_squared_norm(shifts)) / wanted


@compiled
def train_pass(
    x: se.Floats,
    y: se.Ints,
    order: se.Ints,
    allowed: se.Bools,
    code: se.Floats,
    weights: se.Floats,
    average: se.Floats,
    disturbances: se.Floats,
    steps: int,
    gain: float,
    targets: int,
    eta: float,
    trigger: float,
    weight_metric: bool,
) -> tuple[int, int]:
    """Present the rows in ``order``, and take a step on each error that is ``allowed``.

    ``weights`` is ``[columns * units, d]``. Each step's ``|change of weights|`` goes into
    ``disturbances``, whose length caps ``steps``. Returns the new ``steps``, and the errors seen.
    """
    classes, columns = code.shape
    units = len(weights) // columns
    sums, active = np.empty(len(weights), np.float32), np.empty(len(weights), np.float32)
    outputs, change, metric = np.empty(columns), np.empty(columns), np.ones(columns)
    shifts, agreement = np.empty(units), np.empty(classes)
    overlap = code @ code.T
    errors = 0
    for row in order:
        k, pattern = y[row], x[row]
        np.dot(weights, pattern, sums)
        for i in range(len(sums)):
            active[i] = _tanh(sums[i])
        for j in range(columns):
            total = 0.0
            for i in range(units):
                total += active[j * units + i]
            outputs[j] = gain * total
        wrong = False
        if targets == SIGNS:
            for j in range(columns):
                wrong |= outputs[j] * code[k, j] <= 2 * trigger
        else:
            np.dot(code, outputs, agreement)
            for rival in range(classes):
                apart = 2 * (columns - overlap[k, rival])
                wrong |= apart > 0 and agreement[k] - agreement[rival] <= trigger * apart
        errors += wrong
        if not (wrong and allowed[row]):
            continue
        if steps == len(disturbances):
            break
        energy = _squared_norm(pattern)
        if targets == OPTIMAL:
            metric[:] = 1
            optimal_change(outputs, code, k, eta, metric, change)
            if weight_metric:
                _measure_metric(weights, sums, gain, outputs + change, energy, metric)
                optimal_change(outputs, code, k, eta, metric, change)
        else:
            for j in range(columns):
                kept = targets == SIGNS and outputs[j] * code[k, j] > 2 * trigger
                change[j] = 0 if kept else code[k, j] - outputs[j]
        disturbance = 0.0
        for j in range(columns):
            if abs(change[j]) > TOLERANCE:
                meet_target(sums[j * units : (j + 1) * units], gain, outputs[j] + change[j], shifts)
                disturbance += _squared_norm(shifts) / energy
                for i in range(units):
                    unit, share = weights[j * units + i], np.float32(shifts[i] / energy)
                    for feature in range(len(pattern)):
                        unit[feature] += share * pattern[feature]
        disturbances[steps] = np.sqrt(disturbance)
        if steps % STEPS_PER_SNAPSHOT == 0:
            # Later snapshots count for more, so that the random start fades whenever training ends.
            average += np.float32(4 / (steps // STEPS_PER_SNAPSHOT + 4)) * (weights - average)
        steps += 1
    return steps, errors


@compiled
def _measure_metric(
    weights: se.Floats,
    sums: se.Floats,
    gain: float,
    targets: se.Floats,
    energy: float,
    metric: se.Floats,
) -> None:
    """Set ``metric`` to (9), from a trial step to ``targets`` that changes no weight."""
    units = len(weights) // len(targets)
    shifts = np.empty(units)
    for j in range(len(targets)):
        own = slice(j * units, (j + 1) * units)
        sensitivity = meet_target(sums[own], gain, targets[j], shifts) / np.sqrt(energy)
        metric[j] = (1 + sensitivity / np.sqrt(_squared_norm(weights[own].ravel()))) ** 2


@compiled
def _squared_norm(values: se.Floats) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index] * values[index]
    return total


@compiled
def _tanh(value: float) -> float:
    """Within 1e-7, and unlike the library's it vectorises: Lambert's fraction at half the value."""
    half = min(max(0.5 * value, -4.5), 4.5)
    square = half * half
    above = half * (135135 + square * (17325 + square * (378 + square)))
    below = 135135 + square * (62370 + square * (3150 + square * 28))
    return 2 * above * below / (above * above + below * below)
