"""Building the ONNX file, and proving that it computes what Python does."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..pipeline import Pipeline
from ..runtime import FORMAT, Model
from ..xp import NUMPY
from .fronts import Front

TOLERANCE = 1e-3
# The version that goes with opset 21; a later one would shut out runtimes for nothing.
IR_VERSION = 10
ALL_FRAMES = np.array([0, 2**62], np.int64)


def build_model(front: Front, pipeline: Pipeline, metadata: Mapping[str, Any]) -> bytes:
    import onnx

    from ..xp.graph import trace

    signature = front.inputs(pipeline)
    model = trace(lambda xp, **inputs: front.outputs(xp, pipeline, *inputs.values()), signature)
    if "frames" in signature:
        # An input that is also an initializer is optional.
        model.graph.initializer.append(onnx.numpy_helper.from_array(ALL_FRAMES, "frames"))
    model.ir_version = IR_VERSION
    model.producer_name, model.producer_version = "speechecoc", version("speechecoc")
    facts = {"format": FORMAT, "labels": pipeline.classes, "priors": pipeline.priors.tolist()}
    facts |= front.metadata(pipeline) | dict(metadata)
    onnx.helper.set_model_props(model, {"speechecoc": json.dumps(facts)})
    return model.SerializeToString()


def check_parity(
    content: bytes, front: Front, pipeline: Pipeline, inputs: Mapping[str, NDArray[Any]]
) -> float:
    """The largest difference of a probability between the file and NumPy; an error if too large."""
    expected = front.outputs(NUMPY, pipeline, *inputs.values())
    actual = Model(content).run(inputs)
    difference = float(np.abs(expected["probabilities"] - actual["probabilities"]).max())
    if not difference <= TOLERANCE:
        raise InputError(
            f"the exported model's probabilities differ from Python's by {difference:.2g}, more "
            f"than {TOLERANCE}. A hard threshold, or float32 rounding, in a plugin can do this; "
            "speechecoc plugins --check may find it"
        )
    return difference
