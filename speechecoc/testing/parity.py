"""Run one function over ``xp`` both in NumPy and in onnxruntime."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..xp import NUMPY


def both_ways(function: Callable[..., Any], *arrays: NDArray[Any]) -> tuple[Any, Any]:
    """``function(xp, *arrays)`` as NumPy computes it, and as its graph does."""
    import onnxruntime

    from ..xp.graph import trace

    feed = {f"x{index}": array for index, array in enumerate(arrays)}
    signature = {name: (a.dtype, (f"{name}_rows", *a.shape[1:])) for name, a in feed.items()}
    model = trace(lambda xp, **inputs: {"out": function(xp, *inputs.values())}, signature)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return function(NUMPY, *arrays), session.run(None, feed)[0]


def assert_parity(
    function: Callable[..., Any], *arrays: NDArray[Any], tolerance: float = 1e-4
) -> None:
    """Fail unless ``function(xp, *arrays)`` gives the same in NumPy and in ONNX."""
    computed, exported = both_ways(function, *arrays)
    assert computed.shape == exported.shape, f"{computed.shape} in NumPy, {exported.shape} in ONNX"
    np.testing.assert_allclose(exported, computed, rtol=tolerance, atol=tolerance)
