"""The inner loops of training."""

import numpy as np

import speechecoc as se

MEAN_MEMORY = 0.9
SQUARE_MEMORY = 0.99
# Moments of dead units decay into subnormal numbers, on which some processors are very slow.
TINY = 1e-18


@se.toolkit.compiler(nogil=True, fastmath={"contract", "arcp"}, error_model="numpy")
def adam_step(
    values: se.Floats,
    gradients: se.Floats,
    mean: se.Floats,
    square: se.Floats,
    step: int,
    rate: float,
    weight_decay: float,
) -> None:
    """Update ``values`` and both moments, all float32, by the sum of the rows of ``gradients``."""
    total = gradients[0]
    for shard in range(1, len(gradients)):
        part = gradients[shard]
        for i in range(len(values)):
            total[i] += part[i]
    size = np.float32(rate * np.sqrt(1 - SQUARE_MEMORY**step) / (1 - MEAN_MEMORY**step))
    shrink = np.float32(1 - rate * weight_decay)
    for i in range(len(values)):
        gradient = total[i] + np.float32(TINY)
        mean[i] += np.float32(1 - MEAN_MEMORY) * (gradient - mean[i])
        square[i] += np.float32(1 - SQUARE_MEMORY) * (gradient * gradient - square[i])
        values[i] = shrink * values[i] - size * mean[i] / (np.sqrt(square[i]) + np.float32(1e-8))


@se.toolkit.compiler(nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def sparse_outputs(
    x: se.Floats,
    pull: se.Floats,
    counted: se.Floats,
    layer: tuple[se.Floats, se.Floats],
    out: tuple[se.Floats, se.Floats],
    back: se.Floats,
) -> None:
    """The output layer's gradient, visiting only the rows that count in each column.

    The gradient with respect to ``x`` is added to ``back``, unless that is empty.
    """
    matrix, bias = layer
    for column in range(len(matrix)):
        weights, gradient = matrix[column], out[0][column]
        gradient[:] = 0
        out[1][column] = 0
        for row in range(len(x)):
            if counted[row, column] == 0:
                continue
            values, score = x[row], bias[column]
            for i in range(len(values)):
                score += weights[i] * values[i]
            error = np.tanh(score) * counted[row, column] - pull[row, column]
            out[1][column] += error
            for i in range(len(values)):
                gradient[i] += error * values[i]
            if len(back):
                target = back[row]
                for i in range(len(values)):
                    target[i] += error * weights[i]
