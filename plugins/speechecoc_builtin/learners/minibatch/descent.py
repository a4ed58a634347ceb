"""Minibatch training of rectified layers that end in one output for each column.

The loss of a score ``s`` on side ``c`` is ``log(1 + exp(-2cs))``. Scores are thus half the log
odds, the scale on which the decoders expect a margin, and the derivative is ``tanh(s) - c``.
The outputs may instead be the classes of one softmax, with the log loss.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

import speechecoc as se

Layer: TypeAlias = tuple[se.Floats, se.Floats]
"""Weights ``[outputs, inputs]`` and biases ``[outputs]``."""
RowFunction: TypeAlias = Callable[[se.Floats], se.Floats]

# A batch is cut into shards by its size alone, so the number of threads cannot change the model.
SHARD_ROWS = 256
LEAST_STEPS = 500
WARM_UP = 0.05
# With a smaller share of non-zeros in the code, skipping the zeros beats a matrix product.
SPARSE_BELOW = 0.15


def affine(xp: se.Namespace, x: se.Array, layer: Layer) -> se.Array:
    return xp.matmul(x, layer[0].T) + xp.constant(layer[1], like=x)


@dataclass(frozen=True)
class Descent:
    """AdamW (Loshchilov and Hutter, 2019) with a step size that falls linearly to zero."""

    widths: Sequence[int]
    """Of the input, each hidden layer and the output."""
    epochs: float
    learning_rate: float
    seed: int
    batch_rows: int = 2 * SHARD_ROWS
    weight_decay: float = 0.0
    dropout: float = 0.0
    mixup: float = 0.0
    penalty: RowFunction | None = None
    """From a layer's weights to the gradient of a penalty beside the total loss."""
    steps: int | None = None
    """If given, this many are made whatever the ``epochs``."""
    softmax: bool = False
    """Whether the outputs compete. The code then has a 1 for each class's output, and 0s."""

    @property
    def size(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.widths))

    def memory_bytes(self, rows: int) -> int:
        """The optimiser's copies of the weights, a batch's activations, and each row's indices."""
        copies = 6 + self.batch_rows // SHARD_ROWS
        return 4 * (copies * self.size + 5 * self.batch_rows * sum(self.widths)) + 32 * rows

    def train(
        self, examples: se.Examples, prepare: RowFunction, code: se.CodeMatrix, jobs: int
    ) -> list[Layer]:
        """Fit the layers to ``prepare(x)``, which must be float32."""
        from .compiled import adam_step, sparse_outputs

        batch_rows = min(self.batch_rows, len(examples))
        steps = self.steps or max(round(self.epochs * len(examples) / batch_rows), LEAST_STEPS)
        shards = -(-batch_rows // SHARD_ROWS)
        random, *randoms = np.random.default_rng(self.seed).spawn(1 + shards)
        values, mean, square = np.zeros((3, self.size), np.float32)
        gradients = np.zeros((shards, self.size), np.float32)
        layers, outs = self._layers(values), [self._layers(each) for each in gradients]
        for matrix, _ in layers[:-1]:
            matrix[:] = random.normal(0, matrix.shape[1] ** -0.5, matrix.shape)
        weights = np.ones(len(examples)) if examples.weights is None else examples.weights
        mass = np.bincount(examples.y, weights, len(code))
        outputs: Callable[..., None]
        if self.softmax:
            outputs = _softmax_outputs
            matrix = layers[-1][0]
            matrix[:] = random.normal(0, matrix.shape[1] ** -0.5, matrix.shape)
        else:
            sparse = np.count_nonzero(code) < SPARSE_BELOW * code.size
            outputs = sparse_outputs if sparse else _dense_outputs
            # Starting from each column's prior odds saves the first steps from learning only those.
            layers[-1][1][:] = 0.5 * np.log((mass @ (code > 0)) / (mass @ (code < 0)))
        total_weight = float(mass.sum())
        shares = (weights / (weights.mean() * batch_rows)).astype(np.float32)
        signs = np.ascontiguousarray(code, np.float32)

        def differentiate(batch: se.Ints, shard: int) -> None:
            rows = batch[shard::shards]
            pull = signs[examples.y[rows]] * shares[rows, None]
            x = np.ascontiguousarray(prepare(examples.x[rows]))
            self._gradient(layers, x, pull, outputs, randoms[shard], outs[shard])

        # BLAS threads woken between two steps would spin on the cores that the shards need.
        with se.toolkit.single_threaded_blas():
            for step, batch in enumerate(_batches(len(examples), batch_rows, steps, random), 1):
                se.toolkit.map_threads(partial(differentiate, batch), range(shards), jobs)
                if self.penalty:
                    for (matrix, _), (gradient, _) in zip(layers, outs[0], strict=True):
                        gradient += self.penalty(matrix) / total_weight
                progress = (step - 0.5) / steps
                rate = self.learning_rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
                adam_step(values, gradients, mean, square, step, rate, self.weight_decay)
        if not np.isfinite(values).all():
            raise se.InputError("training diverged: lower the learner's learning_rate")
        return self._layers(values.copy())

    def _layers(self, flat: se.Floats) -> list[Layer]:
        """Views of one flat array."""
        layers = []
        for inputs, outputs in pairwise(self.widths):
            block, flat = np.split(flat, [(inputs + 1) * outputs])
            layers.append((block[:-outputs].reshape(outputs, inputs), block[-outputs:]))
        return layers

    def _gradient(
        self,
        layers: list[Layer],
        x: se.Floats,
        pull: se.Floats,
        outputs: Callable[..., None],
        random: np.random.Generator,
        out: list[Layer],
    ) -> None:
        """Write the gradient to ``out``. ``pull`` is each row's codeword times its weight."""
        counted = np.abs(pull)
        if self.mixup:
            part = random.beta(self.mixup, self.mixup, (len(x), 1)).astype(np.float32)
            x, pull, counted = (a + part * (np.roll(a, 1, axis=0) - a) for a in (x, pull, counted))
        dropped = int(256 * self.dropout)
        boost = np.float32(256 / (256 - dropped))
        inputs, gates = [x], []
        for layer in layers[:-1]:
            hidden = affine(se.NUMPY, inputs[-1], layer)
            active = hidden > 0
            if dropped:
                chance = np.frombuffer(random.bytes(hidden.size), np.uint8).reshape(hidden.shape)
                active &= chance >= dropped
            gates.append(active * boost)
            hidden *= gates[-1]
            inputs.append(hidden)
        error = np.zeros_like(inputs[-1] if gates else x[:0])
        outputs(inputs[-1], pull, counted, layers[-1], out[-1], error)
        for depth in reversed(range(len(gates))):
            error *= gates[depth]
            _layer_gradient(inputs[depth], error, out[depth])
            if depth:
                error = error @ layers[depth][0]


def _dense_outputs(
    x: se.Floats,
    pull: se.Floats,
    counted: se.Floats,
    layer: Layer,
    out: Layer,
    back: se.Floats,
) -> None:
    """What ``compiled.sparse_outputs`` does, by matrix products."""
    error = np.tanh(affine(se.NUMPY, x, layer)) * counted - pull
    _pass_back(x, error, layer, out, back)


def _softmax_outputs(
    x: se.Floats, pull: se.Floats, counted: se.Floats, layer: Layer, out: Layer, back: se.Floats
) -> None:
    odds = affine(se.NUMPY, x, layer)
    odds = np.exp(odds - odds.max(axis=1, keepdims=True))
    error = odds * (counted.sum(axis=1) / odds.sum(axis=1))[:, None] - pull
    _pass_back(x, error, layer, out, back)


def _pass_back(x: se.Floats, error: se.Floats, layer: Layer, out: Layer, back: se.Floats) -> None:
    _layer_gradient(x, error, out)
    if len(back):
        np.matmul(error, layer[0], out=back)


def _layer_gradient(x: se.Floats, error: se.Floats, out: Layer) -> None:
    np.matmul(error.T, x, out=out[0])
    error.sum(axis=0, out=out[1])


def _batches(
    count: int, batch_rows: int, steps: int, random: np.random.Generator
) -> Iterator[se.Ints]:
    """Row indices, shuffled anew for each pass."""
    waiting = np.empty(0, np.int64)
    for _ in range(steps):
        if len(waiting) < batch_rows:
            waiting = np.concatenate([waiting, random.permutation(count)])
        batch, waiting = waiting[:batch_rows], waiting[batch_rows:]
        yield batch
