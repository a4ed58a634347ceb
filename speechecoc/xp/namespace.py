"""What ``xp`` offers. Given NumPy a function computes; given ndonnx it builds a graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias

from ..base.errors import did_you_mean

Array: TypeAlias = Any
"""A ``numpy.ndarray`` or an ``ndonnx.Array``. Only its first axis may be of unknown length."""

# The part of the array API standard that behaves alike in NumPy and in onnxruntime.
STANDARD = frozenset(
    """
    bool float32 float64 int64
    abs all any arange argmax argmin argsort asarray astype broadcast_to ceil clip concat cos
    cumulative_sum exp expand_dims floor full_like isfinite isnan log log10 logical_and
    logical_not logical_or matrix_transpose max maximum mean min minimum ones_like permute_dims
    reshape round sign sin sort sqrt squeeze stack sum tanh where zeros_like
    """.split()  # noqa: SIM905
)


class Namespace(ABC):
    """The functions in ``STANDARD``, and the primitives below."""

    def __init__(self, module: ModuleType) -> None:
        for name in STANDARD:
            if not hasattr(type(self), name):
                setattr(self, name, getattr(module, name))

    def __getattr__(self, name: str) -> Any:
        offered = [known for known in dir(self) if not known.startswith("_")]
        raise AttributeError(f"xp has no '{name}'. {did_you_mean(name, offered)}")

    @abstractmethod
    def constant(self, value: Any, like: Array) -> Array:
        """NumPy data as an array with the dtype of ``like``."""

    @abstractmethod
    def length(self, x: Array) -> Array:
        """The size of the first axis: an int, or a scalar array in a graph."""

    @abstractmethod
    def matmul(self, a: Array, b: Array) -> Array:
        """``a @ b``. An operand given as NumPy data takes the other's dtype (``a``'s if both)."""

    @abstractmethod
    def gather(self, x: Array, indices: Array, axis: int = 0) -> Array:
        """``numpy.take``: ``indices`` may have any shape."""

    @abstractmethod
    def take_along_axis(self, x: Array, indices: Array, axis: int = -1) -> Array:
        """``numpy.take_along_axis``; the other axes of ``indices`` must match those of ``x``."""

    @abstractmethod
    def windows(self, audio: Array, starts: Array, size: int) -> Array:
        """``[n, size]`` samples from each of ``starts`` ``[n]``; zeros outside the audio."""

    @abstractmethod
    def frame(self, audio: Array, start: Array, count: Array, size: int, hop: int) -> Array:
        """``windows`` at ``count`` starts, ``hop`` samples apart from ``start`` on, but faster."""

    @abstractmethod
    def power_spectrum(
        self, windows: Array, taper: Any, n_fft: int, bins: int | None = None
    ) -> Array:
        """``|rfft(windows * taper, n_fft)|**2`` of ``[n, size]``, cut to the first ``bins``."""

    @abstractmethod
    def atan2(self, y: Array, x: Array) -> Array:
        """The angle of ``x + iy``; float32 precision in a graph."""

    @abstractmethod
    def map_blocks(self, function: Callable[..., Any], *arrays: Array, rows: int = 512) -> Any:
        """Call ``function`` on at most ``rows`` rows of ``arrays`` at a time, and join the results.

        It returns an array or a tuple of arrays, with one row per input row. It never sees an
        empty block, but may see padding rows of zeros at the end, whose results are dropped.
        """

    @abstractmethod
    def map_range(self, function: Callable[[Array], Array], count: Array) -> Array:
        """``function(i)`` for each ``i`` below ``count``, which is 1 or more, joined.

        It returns a float32 matrix, with any number of rows.
        """

    @abstractmethod
    def repeat(self, step: Callable[..., Any], state: tuple[Array, ...], times: int) -> Any:
        """``state = step(*state)``, ``times`` over, as one loop. Shapes and dtypes stay."""

    @abstractmethod
    def estimator_output(self, estimator: Any, method: str, x: Array) -> Array:
        """``decision_function``, ``predict_proba`` or ``transform`` of a scikit-learn estimator."""

    @abstractmethod
    def onnx_output(self, model: bytes, x: Array) -> Array:
        """The output of a serialised ONNX model of opset 21, with one input and one output.

        The model declares the lengths of all its output's axes but the first.
        """

    def softplus(self, x: Array) -> Array:
        """``log(1 + exp(x))`` without overflow."""
        return self.maximum(x, 0.0) + self.log(1.0 + self.exp(-self.abs(x)))

    def sigmoid(self, x: Array) -> Array:
        return 0.5 + 0.5 * self.tanh(0.5 * x)

    def logsumexp(self, x: Array, axis: int = -1, keepdims: bool = False) -> Array:
        peak = self.max(x, axis=axis, keepdims=True)
        total = peak + self.log(self.sum(self.exp(x - peak), axis=axis, keepdims=True))
        return total if keepdims else self.squeeze(total, axis=axis)

    def log_softmax(self, x: Array, axis: int = -1) -> Array:
        shifted = x - self.max(x, axis=axis, keepdims=True)
        return shifted - self.log(self.sum(self.exp(shifted), axis=axis, keepdims=True))

    def segment_mean(self, x: Array, starts: Array, stops: Array) -> Array:
        """The mean of rows ``[start, stop)`` of ``x`` ``[n, d]`` for each pair; 0 where empty."""
        # Float32 running sums over an hour of frames lose every significant digit.
        running = self.cumulative_sum(self.astype(x, self.float64), axis=0, include_initial=True)
        counts = self.astype(self.maximum(stops - starts, 1), self.float64)
        totals = self.gather(running, stops) - self.gather(running, starts)
        return self.astype(totals / counts[:, None], x.dtype)
