"""Fitted scikit-learn estimators as pieces of a graph, through skl2onnx."""

from typing import Any

import numpy as np
import spox
import spox.opset.ai.onnx.v21 as op
from skl2onnx import to_onnx
from sklearn.pipeline import Pipeline


def estimator_graph(estimator: Any, method: str, x: spox.Var) -> spox.Var:
    """``[n, outputs]`` of ``getattr(estimator, method)(x)`` for a transformer or binary model."""
    shape = x.unwrap_tensor().shape
    assert shape is not None and isinstance(shape[1], int)
    sample = np.zeros((1, shape[1]), np.float32)
    final = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    options: dict[int, dict[str, bool]] = {}
    if method != "transform":
        options[id(final)] = {"zipmap": False}
    if method == "decision_function":
        options[id(final)]["raw_scores"] = True
    model = to_onnx(estimator, sample, options=options, target_opset={"": 21, "ai.onnx.ml": 3})
    *_, output = spox.inline(model)(op.cast(x, to=np.float32)).values()
    if method == "decision_function":
        return op.reshape(op.gather(output, op.const([1]), axis=1), op.const([-1, 1]))
    return op.reshape(output, op.const([-1, getattr(estimator, method)(sample).shape[1]]))
