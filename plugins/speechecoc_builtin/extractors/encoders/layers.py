"""The layers of a transformer (Vaswani and others, 2017), from a checkpoint into a graph."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .checkpoints import Checkpoint
from .graphs import Graph

# By their names in transformers: the ONNX operator and its attributes.
ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_python": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}


class Block(NamedTuple):
    """The sizes of a transformer layer, and the names of its parts in a checkpoint."""

    width: int
    heads: int
    inner_width: int
    activation: str
    norm_first: bool
    attention: str
    attention_norm: str
    widen: str
    narrow: str


class Layers:
    """Values are ``[frames, features]``, but ``[1, features, frames]`` for a convolution."""

    def __init__(self, checkpoint: Checkpoint, epsilon: float) -> None:
        self.graph, self.checkpoint, self.epsilon = Graph(), checkpoint, epsilon

    def stack(self, x: str, block: Block, count: int) -> list[str]:
        """``x``, and the output of each of ``count`` layers on top of it."""
        states = [x]
        for index in range(count):
            states.append(self._layer(states[-1], f"encoder.layers.{index}", block))
        return states

    def side_by_side(self, states: list[str], width: int, normalize: bool) -> str:
        if normalize:
            ones = np.ones(width, np.float32)
            states = [self.graph("LayerNormalization", state, ones) for state in states]
        return self.graph("Concat", *states, axis=1)

    def linear(self, x: str, name: str, inputs: int, outputs: int, bias: bool = True) -> str:
        matrix = self.graph.weight(self.checkpoint.tensor(f"{name}.weight", outputs, inputs))
        biases = [self.checkpoint.tensor(f"{name}.bias", outputs)] if bias else []
        return self.graph("Gemm", x, matrix, *biases, transB=1)

    def convolution(
        self,
        x: str,
        kernels: NDArray[np.float32],
        bias: str | None,
        *,
        stride: int = 1,
        pads: tuple[int, int] = (0, 0),
        groups: int = 1,
    ) -> str:
        """``kernels`` is ``[outputs, inputs, taps]``, and ``bias`` the name of a tensor."""
        biases = [] if bias is None else [self.checkpoint.tensor(bias, len(kernels))]
        weight = self.graph.weight(kernels)
        return self.graph("Conv", x, weight, *biases, strides=[stride], pads=pads, group=groups)

    def norm(self, x: str, name: str, width: int, epsilon: float | None = None) -> str:
        gain, bias = self.gain_and_bias(name, width)
        return self.graph("LayerNormalization", x, gain, bias, epsilon=epsilon or self.epsilon)

    def gain_and_bias(self, name: str, width: int) -> list[NDArray[np.float32]]:
        return [self.checkpoint.tensor(f"{name}.{part}", width) for part in ("weight", "bias")]

    def activate(self, x: str, activation: str) -> str:
        if activation not in ACTIVATIONS:
            raise se.InputError(
                f"{self.checkpoint.name} has the activation '{activation}', and only "
                f"{', '.join(ACTIVATIONS)} are known. Export it, and use the extractor 'onnx'"
            )
        operator, attributes = ACTIVATIONS[activation]
        return self.graph(operator, x, **attributes)

    def to_channels(self, x: str) -> str:
        return self.graph("Unsqueeze", self.graph("Transpose", x, perm=[1, 0]), [0])

    def to_rows(self, x: str) -> str:
        return self.graph("Transpose", self.graph("Squeeze", x, [0]), perm=[1, 0])

    def _layer(self, x: str, name: str, block: Block) -> str:
        for norm, step in (
            (block.attention_norm, self._attention),
            ("final_layer_norm", self._feed_forward),
        ):
            if block.norm_first:
                normal = self.norm(x, f"{name}.{norm}", block.width)
                x = self.graph("Add", x, step(normal, name, block))
            else:
                total = self.graph("Add", x, step(x, name, block))
                x = self.norm(total, f"{name}.{norm}", block.width)
        return x

    def _attention(self, x: str, layer: str, block: Block) -> str:
        graph, width, name = self.graph, block.width, f"{layer}.{block.attention}"
        head_width = width // block.heads

        def by_head(part: str, order: list[int], bias: bool = True) -> str:
            projected = self.linear(x, f"{name}.{part}", width, width, bias)
            split = graph("Reshape", projected, [-1, block.heads, head_width])
            return graph("Transpose", split, perm=order)

        queries = graph("Mul", by_head("q_proj", [1, 0, 2]), head_width**-0.5)
        # A bias on the keys adds the same to all of a query's scores, which softmax ignores.
        scores = graph("MatMul", queries, by_head("k_proj", [1, 2, 0], bias=False))
        mixed = graph("MatMul", graph("Softmax", scores, axis=-1), by_head("v_proj", [1, 0, 2]))
        joined = graph("Reshape", graph("Transpose", mixed, perm=[1, 0, 2]), [-1, width])
        return self.linear(joined, f"{name}.out_proj", width, width)

    def _feed_forward(self, x: str, layer: str, block: Block) -> str:
        wide = self.linear(x, f"{layer}.{block.widen}", block.width, block.inner_width)
        wide = self.activate(wide, block.activation)
        return self.linear(wide, f"{layer}.{block.narrow}", block.inner_width, block.width)
