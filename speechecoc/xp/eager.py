"""``xp`` on NumPy: it computes."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.threads import map_threads
from .namespace import Array, Namespace

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

KEPT_SESSIONS = 4
# Threads that all want a new model would otherwise each load it.
_SESSION_LOCK = threading.Lock()


class NumpyNamespace(Namespace):
    """``jobs`` is the number of threads over which ``map_blocks`` spreads its blocks."""

    def __init__(self, jobs: int = 1) -> None:
        super().__init__(np)
        self._jobs = jobs

    def constant(self, value: Any, like: Array) -> Array:
        return np.asarray(value, dtype=like.dtype)

    def length(self, x: Array) -> int:
        return len(x)

    def matmul(self, a: Array, b: Array) -> Array:
        return a @ self.constant(b, like=a)

    def gather(self, x: Array, indices: Array, axis: int = 0) -> Array:
        return np.take(x, indices, axis=axis)

    def take_along_axis(self, x: Array, indices: Array, axis: int = -1) -> Array:
        return np.take_along_axis(x, indices, axis=axis)

    def windows(self, audio: Array, starts: Array, size: int) -> Array:
        starts = np.clip(starts, -size, len(audio))
        first = int(starts.min())
        span = _span(audio, first, int(starts.max()) + size)
        return sliding_window_view(span, size)[starts - first]

    def frame(self, audio: Array, start: Array, count: Array, size: int, hop: int) -> Array:
        span = _span(audio, int(start), int(start) + (int(count) - 1) * hop + size)
        return sliding_window_view(span, size)[::hop]

    def power_spectrum(
        self, windows: Array, taper: Any, n_fft: int, bins: int | None = None
    ) -> Array:
        import scipy.fft

        padded = np.zeros((len(windows), n_fft), windows.dtype)
        np.multiply(windows, self.constant(taper, like=windows), out=padded[:, : len(taper)])
        power = np.abs(scipy.fft.rfft(padded)[:, :bins])
        return np.square(power, out=power)

    def atan2(self, y: Array, x: Array) -> Array:
        return np.arctan2(y, x)

    def map_blocks(self, function: Callable[..., Any], *arrays: Array, rows: int = 512) -> Any:
        count = len(arrays[0])
        if 0 < count <= rows:
            return function(*(array[:] for array in arrays))
        if count == 0:
            arrays = tuple(np.zeros((1, *array.shape[1:]), array.dtype) for array in arrays)
        results = map_threads(
            lambda first: function(*(array[first : first + rows] for array in arrays)),
            range(0, max(count, 1), rows),
            self._jobs,
        )
        if isinstance(results[0], tuple):
            return tuple(np.concatenate(parts)[:count] for parts in zip(*results, strict=True))
        return np.concatenate(results)[:count]

    def map_range(self, function: Callable[[Array], Array], count: Array) -> Array:
        return np.concatenate(map_threads(function, list(np.arange(count)), self._jobs))

    def repeat(self, step: Callable[..., Any], state: tuple[Array, ...], times: int) -> Any:
        for _ in range(times):
            state = step(*state)
        return tuple(state)

    def estimator_output(self, estimator: Any, method: str, x: Array) -> Array:
        return np.reshape(getattr(estimator, method)(x), (len(x), -1)).astype(x.dtype)

    def onnx_output(self, model: bytes, x: Array) -> Array:
        with _SESSION_LOCK:
            session = _session(model)
        return session.run(None, {session.get_inputs()[0].name: x})[0]


@lru_cache(maxsize=KEPT_SESSIONS)
def _session(model: bytes) -> "InferenceSession":
    """On one thread, since the host spreads work over the cores itself."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _span(audio: Array, start: int, stop: int) -> Array:
    """``audio[start:stop]``, continued with zeros on both sides."""
    if start >= 0 and stop <= len(audio):
        return audio[start:stop]
    span = np.zeros(stop - start, audio.dtype)
    inside = audio[max(start, 0) : max(stop, 0)]
    span[max(-start, 0) :][: len(inside)] = inside
    return span


NUMPY = NumpyNamespace()
