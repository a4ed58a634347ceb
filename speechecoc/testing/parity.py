"""Run one function over ``xp`` both in NumPy and in onnxruntime."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..xp import NUMPY


def exported(function: Callable[..., Any], *arrays: NDArray[Any]) -> Callable[..., Any]:
    """``function(xp, *arrays)`` as a graph in onnxruntime, for arrays like these of any length."""
    import onnxruntime

    from ..xp.graph import trace

    signature = {f"x{i}": (a.dtype, (f"x{i}_rows", *a.shape[1:])) for i, a in enumerate(arrays)}
    model = trace(lambda xp, **inputs: {"out": function(xp, *inputs.values())}, signature)
    options = onnxruntime.SessionOptions()
    # Toy inputs gain nothing from threads, and every error also comes as an exception.
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda *given: session.run(None, dict(zip(signature, given, strict=True)))[0]


def both_ways(function: Callable[..., Any], *arrays: NDArray[Any]) -> tuple[Any, Any]:
    """``function(xp, *arrays)`` as NumPy computes it, and as its graph does."""
    return function(NUMPY, *arrays), exported(function, *arrays)(*arrays)


def assert_parity(
    function: Callable[..., Any], *arrays: NDArray[Any], tolerance: float = 1e-4
) -> None:
    """Fail unless ``function(xp, *arrays)`` gives the same in NumPy and in ONNX."""
    computed, graph = both_ways(function, *arrays)
    assert computed.shape == graph.shape, f"{computed.shape} in NumPy, {graph.shape} in ONNX"
    np.testing.assert_allclose(graph, computed, rtol=tolerance, atol=tolerance)
