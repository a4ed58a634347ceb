"""An ONNX graph, written node by node."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 21, 10
"""Those of a model file."""

Operand = str | float | Sequence[int] | NDArray[np.generic]
"""A value in the graph by name, or a constant: float32 for a number, int64 for a list."""


class Graph:
    """Its one input, ``INPUT``, and its one output are float32, with any number of rows."""

    INPUT = "speechecoc_input"

    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", OPSET)]
        self.model = helper.make_model(
            onnx.GraphProto(name="encoder"), opset_imports=opsets, ir_version=IR_VERSION
        )

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        output = f"speechecoc_{operator}_{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weight(self, values: NDArray[np.float32]) -> str:
        """Stored as float16, which halves the file. onnxruntime casts it back once, on loading."""
        if np.abs(values).max() > np.finfo(np.float16).max:
            return self._constant(values)
        return self("Cast", values.astype(np.float16), to=TensorProto.FLOAT)

    def finish(self, input_row: Sequence[int], output: str, width: int) -> bytes:
        """The serialised model. ``input_row`` is the shape of its input after the first axis."""
        graph, describe = self.model.graph, helper.make_tensor_value_info
        graph.input.append(describe(self.INPUT, TensorProto.FLOAT, [None, *input_row]))
        graph.output.append(describe(output, TensorProto.FLOAT, [None, width]))
        return self.model.SerializeToString()

    def _constant(self, value: Operand) -> str:
        if not isinstance(value, np.ndarray):
            value = np.array(value, np.int64 if isinstance(value, Sequence) else np.float32)
        initializers = self.model.graph.initializer
        name = f"speechecoc_constant_{len(initializers)}"
        initializers.append(numpy_helper.from_array(value, name))
        return name
