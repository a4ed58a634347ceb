"""Refusing a model that one ONNX file cannot hold, before its graph takes minutes and gigabytes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..base.errors import InputError
from .eager import NumpyNamespace
from .namespace import Array, Namespace

# The most that a protocol buffer may hold.
MAX_MODEL_BYTES = 2**31 - 1
_REMEDY = (
    "Make it smaller: with fewer support vectors, trees or hidden units, a code with fewer "
    "columns, or the nystrom learner, whose size does not grow with the rows"
)


class _Weighing(NumpyNamespace):
    """Adds up the constants that a graph of the same computation would store."""

    def __init__(self) -> None:
        super().__init__()
        self.total_bytes = 0

    def constant(self, value: Any, like: Array) -> Array:
        array = super().constant(value, like)
        self.total_bytes += array.nbytes
        return array

    def repeat(self, step: Callable[..., Any], state: tuple[Array, ...], times: int) -> Any:
        # A graph stores a loop's body once.
        return super().repeat(step, state, 1)


@contextmanager
def within_one_file(function: Callable[[Namespace, Array], object], row: Array) -> Iterator[None]:
    """Around building and serialising a graph of ``function``. ``row`` is one row of its input."""
    from google.protobuf.message import Error as ProtobufError

    scales = _Weighing()
    function(scales, row)
    if scales.total_bytes > MAX_MODEL_BYTES:
        raise InputError(
            f"the model needs {scales.total_bytes / 2**30:.1f} GB, and an ONNX file holds 2 GB. "
            f"{_REMEDY}"
        )
    try:
        yield
    except ProtobufError as error:
        # A scikit-learn estimator's size is not known until it has been converted.
        raise InputError(f"the model is more than the 2 GB of an ONNX file. {_REMEDY}") from error
