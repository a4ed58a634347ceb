"""Fitted scikit-learn estimators as pieces of a graph, through skl2onnx."""

import warnings
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import spox
import spox.opset.ai.onnx.v21 as op
from skl2onnx import to_onnx
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import _safe_indexing

from ..base.arrays import Floats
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
    if isinstance(estimator, FunctionTransformer) and estimator.func is pd.DataFrame:
        return x  # It only names the columns.
    if isinstance(estimator, ColumnTransformer) and hasattr(estimator, "feature_names_in_"):
        return _named_columns_graph(estimator, x)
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


def quiet_session(content: bytes) -> onnxruntime.InferenceSession:
    """For checking a graph: on one thread, and with no log."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(content, settings)


def _named_columns_graph(transformer: ColumnTransformer, x: spox.Var) -> spox.Var:
    """skl2onnx finds a column by name only where each is an input of the whole graph."""
    names = transformer.feature_names_in_
    places = pd.DataFrame([np.arange(len(names))], columns=names)
    parts = []
    for name, step, columns in transformer.transformers_:
        picked = np.ravel(_safe_indexing(places, columns, axis=1)).astype(np.int64)
        if step == "drop" or not picked.size:
            continue
        part = estimator_graph(step, "transform", op.gather(x, op.const(picked), axis=1))
        weight = (transformer.transformer_weights or {}).get(name, 1)
        parts.append(op.mul(op.cast(part, to=np.float32), op.const(weight, np.float32)))
    return op.concat(parts, axis=1)


def _convert(estimator: Any, method: str, probe: Floats) -> tuple[onnx.ModelProto, Floats]:
    """The estimator's own graph, and its last output for ``probe``."""
    options = {}
    if method != "transform" and not isinstance(estimator, LinearSVC):
        options["zipmap"] = False
    if method == "decision_function":
        options["raw_scores"] = True
    model = to_onnx(estimator, probe, options={id(estimator): options}, target_opset=OPSETS)
    _route_missing_values(estimator, model)
    session = quiet_session(model.SerializeToString())
    output = session.run(None, {model.graph.input[0].name: probe})[-1]
    return model, np.reshape(output, (len(probe), -1))


def _route_missing_values(estimator: Any, model: onnx.ModelProto) -> None:
    """Send NaN down the branch that a tree or forest sends it. skl2onnx always takes the right."""
    if isinstance(estimator, RandomForestClassifier | ExtraTreesClassifier):
        trees = estimator.estimators_
    elif isinstance(estimator, DecisionTreeClassifier):
        trees = [estimator]
    else:
        return
    goes_left = [tree.tree_.missing_go_to_left for tree in trees]
    for node in model.graph.node:
        if node.op_type == "TreeEnsembleClassifier":
            table = {attribute.name: attribute.ints for attribute in node.attribute}
            places = zip(table["nodes_treeids"], table["nodes_nodeids"], strict=True)
            table["nodes_missing_value_tracks_true"][:] = [int(goes_left[t][n]) for t, n in places]


def _check_scores(estimator: Any, method: str, probe: Floats, converted: Floats) -> None:
    """Refuse a conversion with the wrong sign or scale, which skl2onnx makes without a word."""
    names = getattr(estimator, "feature_names_in_", None)
    rows = probe if names is None else pd.DataFrame(probe, columns=names)
    expected = np.reshape(getattr(estimator, method)(rows), (len(probe), -1))
    if converted.shape != expected.shape or not np.allclose(
        converted, expected, rtol=PROBE_TOLERANCE, atol=PROBE_TOLERANCE
    ):
        raise InputError(f"skl2onnx converts {method} of {estimator!r} to other values")
