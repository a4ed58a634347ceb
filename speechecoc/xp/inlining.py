"""Whole ONNX models as parts of a graph, with their weights stored once.

spox copies an inlined model into every place that calls it, and again at each step of building.
So it gets models whose weights are inputs, and the values are put in when the graph is finished.
"""

import math
from collections.abc import Callable

import onnx
import spox

# Smaller tensors stay in place: they may be shapes or axes, which shape inference must read.
LEAST_WEIGHT_VALUES = 64


class InlinedModels:
    def __init__(self) -> None:
        self.arguments: dict[str, spox.Var] = {}
        """A graph input for each weight, until ``store_weights``."""
        self._weights: dict[str, onnx.TensorProto] = {}
        self._functions: dict[bytes, Callable[[spox.Var], spox.Var]] = {}

    def call(self, model: bytes, x: spox.Var) -> spox.Var:
        if model not in self._functions:
            self._functions[model] = self._function(onnx.load_from_string(model))
        return self._functions[model](x)

    def store_weights(self, graph: onnx.GraphProto) -> None:
        """Turn the inputs that stand for weights into initializers, which Loops can read too."""
        inputs = [each for each in graph.input if each.name not in self._weights]
        graph.ClearField("input")
        graph.input.extend(inputs)
        for name, tensor in self._weights.items():
            graph.initializer.append(tensor)
            graph.initializer[-1].name = name

    def _function(self, model: onnx.ModelProto) -> Callable[[spox.Var], spox.Var]:
        weights = {}
        for inner_name, tensor in _take_weights(model.graph).items():
            name = f"weight_{len(self._weights)}"
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            weights[inner_name] = spox.argument(spox.Tensor(dtype, tuple(tensor.dims)))
            self.arguments[name], self._weights[name] = weights[inner_name], tensor
            model.graph.input.append(
                onnx.helper.make_tensor_value_info(inner_name, tensor.data_type, tensor.dims)
            )
        inlined, output = spox.inline(model), model.graph.output[0].name
        return lambda x: inlined(x, **weights)[output]


def _take_weights(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """Remove the large initializers and constants from ``graph``, and return them by name."""
    weights = {}
    for index in reversed(range(len(graph.initializer))):
        if _is_weight(graph.initializer[index]):
            tensor = graph.initializer.pop(index)
            weights[tensor.name] = tensor
    for index in reversed(range(len(graph.node))):
        node = graph.node[index]
        if node.op_type == "Constant" and _is_weight(node.attribute[0].t):
            node = graph.node.pop(index)
            weights[node.output[0]] = node.attribute[0].t
    return weights


def _is_weight(tensor: onnx.TensorProto) -> bool:
    return math.prod(tensor.dims) >= LEAST_WEIGHT_VALUES
