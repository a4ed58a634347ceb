"""Fitted scikit-learn estimators as pieces of a graph, through skl2onnx."""

import warnings
from typing import Any

import numpy as np
import onnx
import onnxruntime
import spox
import spox.opset.ai.onnx.v21 as op
from numpy.typing import NDArray
from skl2onnx import to_onnx
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from ..base.errors import InputError

OPSETS = {"": 21, "ai.onnx.ml": 3}
PROBE_ROWS = 8
# Loose enough for float32 on any input, and far below a mistake of sign, scale or offset.
PROBE_TOLERANCE = 0.02


def estimator_graph(estimator: Any, method: str, x: spox.Var) -> spox.Var:
    """``[n, outputs]`` of ``getattr(estimator, method)(x)`` for a transformer or binary model."""
    # Options given to skl2onnx do not reach an estimator that is nested, so each goes on its own.
    if hasattr(estimator, "best_estimator_"):
        return estimator_graph(estimator.best_estimator_, method, x)
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            x = estimator_graph(step, "transform", x)
        return estimator_graph(estimator.steps[-1][1], method, x)
    if estimator is None or isinstance(estimator, str):
        return x  # A pipeline's "passthrough".
    shape = x.unwrap_tensor().shape
    assert shape is not None and isinstance(shape[1], int)
    probe = np.random.default_rng(0).random((PROBE_ROWS, shape[1]), np.float32)
    with warnings.catch_warnings():
        # skl2onnx reads attributes that scikit-learn has deprecated.
        warnings.simplefilter("ignore", FutureWarning)
        try:
            model, converted = _convert(estimator, method, probe)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"skl2onnx cannot convert {method} of {type(estimator).__name__}: {cause}"
            ) from error
    # A binary decision_function comes as a column for each class, the second being the score.
    first = converted.shape[1] - 1 if method == "decision_function" else 0
    if method != "transform":
        _check_scores(estimator, method, probe, converted[:, first:])
    *_, output = spox.inline(model)(op.cast(x, to=np.float32)).values()
    output = op.reshape(output, op.const([-1, converted.shape[1]]))
    return op.gather(output, op.const(np.arange(first, converted.shape[1])), axis=1)


def _convert(
    estimator: Any, method: str, probe: NDArray[Any]
) -> tuple[onnx.ModelProto, NDArray[Any]]:
    """The estimator's own graph, and its last output for ``probe``."""
    options = {}
    if method != "transform" and not isinstance(estimator, LinearSVC):
        options["zipmap"] = False
    if method == "decision_function":
        options["raw_scores"] = True
    model = to_onnx(estimator, probe, options={id(estimator): options}, target_opset=OPSETS)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
    output = session.run(None, {model.graph.input[0].name: probe})[-1]
    return model, np.reshape(output, (len(probe), -1))


def _check_scores(
    estimator: Any, method: str, probe: NDArray[Any], converted: NDArray[Any]
) -> None:
    """Refuse a conversion with the wrong sign or scale, which skl2onnx makes without a word."""
    expected = np.reshape(getattr(estimator, method)(probe), (len(probe), -1))
    if converted.shape != expected.shape or not np.allclose(
        converted, expected, rtol=PROBE_TOLERANCE, atol=PROBE_TOLERANCE
    ):
        raise InputError(f"skl2onnx converts {method} of {estimator!r} to other values")
