"""``ECOCClassifier`` as a step of a graph that ``skl2onnx.to_onnx`` builds."""

from functools import partial
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from skl2onnx import update_registered_converter
from skl2onnx.common.data_types import (
    DoubleTensorType,
    FloatTensorType,
    Int64TensorType,
    StringTensorType,
)
from sklearn.utils.validation import check_is_fitted

from ..base.arrays import Floats
from ..base.errors import InputError
from ..xp import NUMPY, Array, Namespace
from ..xp.size import within_one_file
from .model import Model

ALIAS = "SpeechecocClassifier"
OPSET = 21
# A pipeline passes zipmap to its classifier unasked. The outputs are plain tensors either way.
OPTIONS = {"zipmap": [True, False], "raw_scores": [True, False]}
CHECKED_ROWS = 2_000
# Float32 may round this share of rows across a threshold or a tie.
ROUNDED_SHARE = 0.01


def register(classifier_type: type) -> None:
    update_registered_converter(
        classifier_type, ALIAS, set_shapes, convert, parser=_parse, options=OPTIONS
    )


def set_shapes(operator: Any) -> None:
    rows = operator.inputs[0].get_first_dimension()
    operator.outputs[0].type.shape = [rows]
    operator.outputs[1].type.shape = [rows, len(operator.raw_operator.classes_)]


def convert(scope: Any, operator: Any, container: Any) -> None:
    classifier = operator.raw_operator
    dtype = np.float64 if _float_type(operator.inputs) is DoubleTensorType else np.float32
    element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def add(
        kind: str, inputs: list[str], outputs: int | list[str] = 1, **attributes: Any
    ) -> list[str]:
        if isinstance(outputs, int):
            outputs = [scope.get_unique_variable_name(f"ecoc_{kind}") for _ in range(outputs)]
        name = scope.get_unique_operator_name(f"ecoc_{kind}")
        container.add_node(kind, inputs, outputs, op_version=OPSET, name=name, **attributes)
        return outputs

    def constant(value: NDArray[np.generic]) -> str:
        return add("Constant", [], value=onnx.numpy_helper.from_array(value))[0]

    # A data frame arrives as an input for each column.
    parts = [add("Cast", [each.full_name], to=element)[0] for each in operator.inputs]
    x = add("Concat", parts, axis=1)[0]
    model = _traced(classifier, dtype, _wants_scores(classifier, scope))
    container.node_domain_version_pair_sets |= {(o.domain, o.version) for o in model.opset_import}
    body = _as_loop_body(model.graph, scope.get_unique_variable_name("ecoc") + "/")
    once = [constant(np.array(1, np.int64)), constant(np.array(True)), x]
    _, indices, values = add("Loop", once, 3, body=body)
    first_axis = constant(np.array([0], np.int64))
    label, second = ([output.full_name] for output in operator.outputs)
    add("Gather", [constant(_labels(classifier)), *add("Squeeze", [indices, first_axis])], label)
    add("Squeeze", [values, first_axis], second)


def _parse(scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None) -> list[Any]:
    """Declare the variables ``label``, and ``probabilities`` or ``scores``."""
    check_is_fitted(model)
    label = Int64TensorType if _labels(model).dtype == np.int64 else StringTensorType
    second = "scores" if _wants_scores(model, scope) else "probabilities"
    operator = scope.declare_local_operator(ALIAS, model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("label", label()))
    operator.outputs.append(scope.declare_local_variable(second, _float_type(inputs)()))
    return list(operator.outputs)


def _answers(model: Model, scores: bool, xp: Namespace, x: Array) -> tuple[Array, Array]:
    """One block's class indices, and its scores or probabilities."""
    merits, log_probabilities = model.merits(xp, x)
    values = merits if scores else xp.exp(log_probabilities)
    if scores and len(model.code) == 2:
        # As skl2onnx gives a binary decision function d: [-d, d].
        values = merits - xp.gather(merits, np.array([1, 0]), axis=1)
    return xp.argmax(merits, axis=1), xp.astype(values, x.dtype)


def _traced(classifier: Any, dtype: type[np.floating[Any]], scores: bool) -> onnx.ModelProto:
    # Registration alone should not wait for ndonnx.
    from ..xp.graph import trace

    block = partial(_answers, classifier.model_, scores)

    def outputs(xp: Namespace, x: Array) -> dict[str, Array]:
        indices, values = xp.map_blocks(partial(block, xp), x)
        return {"indices": indices, "values": values}

    x = classifier.columns_.examples.x
    with within_one_file(block, x[:1].astype(dtype)):
        graph = trace(outputs, {"x": (dtype, ("rows", x.shape[1]))})
        content = graph.SerializeToString()
    _check_labels(content, classifier.model_, x, dtype)
    return graph


def _check_labels(content: bytes, model: Model, x: Floats, dtype: type[np.floating[Any]]) -> None:
    """Refuse a graph that labels training rows otherwise, as skl2onnx's can where there is NaN."""
    from ..xp.estimators import quiet_session

    session, gaps = quiet_session(content), np.isnan(x).any(axis=1)
    kinds = (("rows with NaN", gaps, 0.0), ("rows", ~gaps, ROUNDED_SHARE))
    for kind, chosen, allowed in kinds:
        if not chosen.any():
            continue
        rows = np.flatnonzero(chosen)
        sample = x[rows[:: len(rows) // CHECKED_ROWS + 1]].astype(dtype)
        expected, _ = NUMPY.map_blocks(partial(model.decide, NUMPY), sample)
        wrong = np.count_nonzero(session.run(["indices"], {"x": sample})[0] != expected)
        if wrong > np.ceil(allowed * len(sample)):
            raise InputError(
                f"the ONNX graph gives other labels than Python on {wrong} of {len(sample)} "
                f"training {kind}. Fill gaps and scale the features before the classifier, or "
                "choose another learner"
            )


def _as_loop_body(graph: onnx.GraphProto, prefix: str) -> onnx.GraphProto:
    """``graph`` as the body of a Loop that carries its input and runs once.

    skl2onnx sorts nodes by their explicit inputs, which would break the loops in ``graph``: they
    also read values from around them. As one node's body it is left in order.
    """
    body = onnx.compose.add_prefix_graph(graph, prefix)
    x, results = body.input[0], list(body.output)
    turn, going, still_going = (
        onnx.helper.make_tensor_value_info(prefix + name, element, [])
        for name, element in (
            ("turn", onnx.TensorProto.INT64),
            ("going", onnx.TensorProto.BOOL),
            ("still_going", onnx.TensorProto.BOOL),
        )
    )
    carried = onnx.helper.make_value_info(prefix + "carried", x.type)
    passed_on = [
        onnx.helper.make_node("Identity", [before.name], [after.name])
        for before, after in ((going, still_going), (x, carried))
    ]
    inputs, outputs = [turn, going, x], [still_going, carried, *results]
    return onnx.helper.make_graph(
        [*body.node, *passed_on], prefix, inputs, outputs, body.initializer
    )


def _labels(classifier: Any) -> NDArray[np.int64 | np.object_]:
    classes = np.array(classifier.classes_.tolist())
    return classes.astype(np.int64 if classes.dtype.kind in "biuf" else object)


def _float_type(inputs: list[Any]) -> type:
    double = any(isinstance(each.type, DoubleTensorType) for each in inputs)
    return DoubleTensorType if double else FloatTensorType


def _wants_scores(classifier: Any, scope: Any) -> bool:
    options = scope.get_options(classifier, {"raw_scores": False})
    return options["raw_scores"] or classifier.model_.calibration is None
