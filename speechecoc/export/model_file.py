"""Building the ONNX file, and proving that it computes what Python does."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..pipeline import Pipeline
from ..runtime import Model
from ..xp import NUMPY
from ..xp.size import within_one_file
from .front import Front

TOLERANCE = 1e-3
# The version that goes with opset 21; a later one would shut out runtimes for nothing.
IR_VERSION = 10


def build_model(front: Front, pipeline: Pipeline, facts: Mapping[str, Any], row: Floats) -> bytes:
    """``row`` is one row of features, ``[1, d]``."""
    with within_one_file(pipeline.model.class_scores, pipeline.transformed(row)):
        return _serialised(front, pipeline, facts)


def _serialised(front: Front, pipeline: Pipeline, facts: Mapping[str, Any]) -> bytes:
    import onnx

    from ..xp.graph import trace

    signature = front.inputs(pipeline)
    model = trace(lambda xp, **inputs: front.outputs(xp, pipeline, *inputs.values()), signature)
    for name, value in front.defaults.items():  # An input that is also an initializer is optional.
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    model.ir_version = IR_VERSION
    model.producer_name, model.producer_version = "speechecoc", version("speechecoc")
    onnx.helper.set_model_props(model, {"speechecoc": json.dumps(facts)})
    return bytes(model.SerializeToString())


def check_parity(content: bytes, front: Front, pipeline: Pipeline) -> float:
    """The largest difference of a probability between the file and NumPy; an error if too large."""
    inputs = front.real_inputs(pipeline)
    expected = front.outputs(NUMPY, pipeline, *inputs.values())
    actual = Model(content).run(inputs)
    difference = _largest_difference(expected["probabilities"], actual["probabilities"])
    if not difference <= TOLERANCE:
        raise InputError(
            f"the exported model's probabilities differ from Python's by {difference:.2g}, more "
            f"than {TOLERANCE}. A hard threshold, or float32 rounding, in a plugin can do this; "
            "speechecoc plugins --check may find it"
        )
    return difference


def _largest_difference(expected: Floats, actual: Floats) -> float:
    """NaN if only one of the two has no answer for a row."""
    neither = np.isnan(expected) & np.isnan(actual)
    return float(np.where(neither, 0, np.abs(expected - actual)).max())
