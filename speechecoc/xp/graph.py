"""``xp`` on ndonnx: it builds an ONNX graph."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ndonnx as ndx
import numpy as np
import onnx
import spox
import spox.opset.ai.onnx.v21 as op

from .hoisting import hoist
from .inlining import InlinedModels
from .namespace import Array, Namespace

Signature = Mapping[str, tuple[Any, tuple[int | str, ...]]]
"""Graph inputs by name, as (NumPy dtype, shape). A string is an axis of any length."""
# Gather copies single values five times slower than GatherElements, which needs more nodes.
LONG_GATHER = 128


def trace(function: Callable[..., Mapping[str, Array]], inputs: Signature) -> onnx.ModelProto:
    """The graph of ``function(xp, **inputs)``, which returns its outputs by name."""
    arguments = {
        name: spox.argument(spox.Tensor(dtype, shape)) for name, (dtype, shape) in inputs.items()
    }
    with warnings.catch_warnings():
        # Precision is judged by the parity check, on real input.
        warnings.filterwarnings("ignore", message=".*lossy cast")
        warnings.filterwarnings("ignore", message=".*ConcatFromSequence was not concrete")
        xp = GraphNamespace()
        outputs = function(xp, **{k: ndx.asarray(v) for k, v in arguments.items()})
        model = spox.build(
            arguments | xp.inlined.arguments, {name: _var(each) for name, each in outputs.items()}
        )
    hoist(model.graph)
    xp.inlined.store_weights(model.graph)
    return model


class GraphNamespace(Namespace):
    def __init__(self) -> None:
        super().__init__(ndx)
        self.inlined = InlinedModels()
        # ndonnx forgets the lengths of all axes in these, and later steps need all but the first.
        for name in ("any", "all"):
            setattr(self, name, partial(_keeping_shape, getattr(ndx, name), reduces=True))
        for name in ("sort", "argsort", "zeros_like", "ones_like", "full_like"):
            setattr(self, name, partial(_keeping_shape, getattr(ndx, name), reduces=False))

    def max(self, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
        return _extreme(ndx.max, op.reduce_max, x, axis, keepdims)

    def min(self, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array:
        return _extreme(ndx.min, op.reduce_min, x, axis, keepdims)

    def constant(self, value: Any, like: Array) -> Array:
        return ndx.asarray(np.asarray(value, dtype=_dtype(like)))

    def length(self, x: Array) -> Array:
        return ndx.asarray(op.squeeze(op.shape(_var(x), start=0, end=1), op.const([0])))

    def matmul(self, a: Array, b: Array) -> Array:
        # ndonnx's own product wraps every call in If nodes for empty input, which blocks never are.
        b = b if isinstance(b, ndx.Array) else self.constant(b, like=a)
        return ndx.asarray(op.matmul(_var(a), _var(_cast(b, _dtype(a)))))

    def gather(self, x: Array, indices: Array, axis: int = 0) -> Array:
        source, places = _var(x), _var(indices)
        long = isinstance(indices, np.ndarray) and indices.ndim == 1 and len(indices) >= LONG_GATHER
        if long and x.ndim == 2 and axis in (1, -1):
            rows = op.shape(source, start=0, end=1)
            spread = op.expand(places, op.concat([rows, op.const([len(indices)])], axis=0))
            return _rows_like(op.gather_elements(source, spread, axis=1), indices[None, :])
        return ndx.asarray(op.gather(source, places, axis=axis))

    def take_along_axis(self, x: Array, indices: Array, axis: int = -1) -> Array:
        return ndx.asarray(op.gather_elements(_var(x), _var(indices), axis=axis))

    def windows(self, audio: Array, starts: Array, size: int) -> Array:
        starts = ndx.minimum(ndx.maximum(starts, -size), self.length(audio))
        first = ndx.min(starts)
        span = self._span(audio, first, ndx.max(starts) + size)
        places = ndx.reshape((starts - first)[:, None] + np.arange(size), (-1,))
        return ndx.reshape(self.take_along_axis(span, places), (-1, size))

    def frame(self, audio: Array, start: Array, count: Array, size: int, hop: int) -> Array:
        # Gathering rows of one hop is faster than gathering samples.
        hops = -(-size // hop)
        start, count = ndx.asarray(start), ndx.asarray(count)
        rows = ndx.reshape(self._span(audio, start, start + (count + hops - 1) * hop), (-1, hop))
        joined = self.gather(rows, ndx.arange(count)[:, None] + np.arange(hops))
        return ndx.reshape(joined, (-1, hops * hop))[:, :size]

    def power_spectrum(
        self, windows: Array, taper: Any, n_fft: int, bins: int | None = None
    ) -> Array:
        # As matrix products this is several times faster than onnxruntime's DFT operator. Folding
        # the window about its centre into even and odd parts halves the products.
        size, half = len(taper), (len(taper) + 1) // 2
        tapered = windows * self.constant(taper, like=windows)
        front, back = tapered[:, :half], self.gather(tapered, size - 1 - np.arange(half), axis=1)
        offsets = np.arange(half) - (size - 1) / 2
        phases = 2 * np.pi / n_fft * np.outer(offsets, np.arange(n_fft // 2 + 1)[:bins])
        real = self.matmul(front + back, np.cos(phases) * np.where(offsets, 1, 0.5)[:, None])
        imaginary = self.matmul(front - back, np.sin(phases))
        return real * real + imaginary * imaginary

    def atan2(self, y: Array, x: Array) -> Array:
        angle = ndx.atan(y / ndx.where(x == 0, self.constant(1e-30, like=x), x))
        return ndx.where(x < 0, ndx.where(y < 0, angle - np.pi, angle + np.pi), angle)

    def map_blocks(self, function: Callable[..., Any], *arrays: Array, rows: int = 512) -> Any:
        # A Loop's outputs must have one shape in every pass, so the rows are split evenly and the
        # last block is padded.
        count = op.shape(_var(arrays[0]), start=0, end=1)
        at_least_one = op.max([count, op.const([1])])
        blocks = _divide_up(at_least_one, op.const([rows]))
        size = _divide_up(at_least_one, blocks)
        first_axis = op.const([0])
        results: Any = None

        def body(index: spox.Var, going: spox.Var) -> list[spox.Var]:
            nonlocal results
            start = op.mul(index, size)
            parts = []
            for array in arrays:
                part = op.slice(_var(array), start, op.add(start, size), first_axis)
                missing = op.sub(size, op.shape(part, start=0, end=1))
                part = op.pad(part, op.concat([first_axis, missing], axis=0), axes=first_axis)
                parts.append(_rows_like(part, array))
            results = function(*parts)
            return [going, *map(_var, results if isinstance(results, tuple) else [results])]

        stacked = op.loop(blocks, op.const([True]), body=body)
        joined = tuple(
            _rows_like(op.slice(_var(_rows_like(var, result)), first_axis, count), result)
            for var, result in zip(
                stacked, results if isinstance(results, tuple) else [results], strict=True
            )
        )
        return joined if isinstance(results, tuple) else joined[0]

    def map_range(self, function: Callable[[Array], Array], count: Array) -> Array:
        # The parts differ in length, so the Loop carries them in a sequence.
        part: Array = None

        def body(index: spox.Var, going: spox.Var, earlier: spox.Var) -> list[spox.Var]:
            nonlocal part
            part = function(ndx.asarray(op.reshape(index, op.const([], np.int64))))
            return [going, op.sequence_insert(earlier, _var(part))]

        passes = op.reshape(_var(count), op.const([1]))
        empty = op.sequence_empty(dtype=np.float32)
        (parts,) = op.loop(passes, op.const([True]), [empty], body=body)
        return _rows_like(op.concat_from_sequence(parts, axis=0), part)

    def repeat(self, step: Callable[..., Any], state: tuple[Array, ...], times: int) -> Any:
        def body(index: spox.Var, going: spox.Var, *carried: spox.Var) -> list[spox.Var]:
            return [going, *map(_var, step(*map(ndx.asarray, carried)))]

        final = op.loop(op.const([times]), op.const([True]), list(map(_var, state)), body=body)
        # Shape inference forgets even the rank of what a Loop carries.
        shapes = [[-1 if size is None else size for size in array.shape] for array in state]
        return tuple(
            ndx.asarray(op.reshape(var, op.const(shape, np.int64)))
            for var, shape in zip(final, shapes, strict=True)
        )

    def estimator_output(self, estimator: Any, method: str, x: Array) -> Array:
        from .estimators import estimator_graph

        return ndx.astype(ndx.asarray(estimator_graph(estimator, method, _var(x))), x.dtype)

    def onnx_output(self, model: bytes, x: Array) -> Array:
        return ndx.asarray(self.inlined.call(model, _var(x)))

    def _span(self, audio: Array, start: Array, stop: Array) -> Array:
        """``audio[start:stop]``, continued with zeros on both sides."""
        limits = [_var(ndx.reshape(ndx.maximum(edge, 0), (1,))) for edge in (start, stop)]
        inside = ndx.asarray(op.slice(_var(audio), *limits))
        before = ndx.minimum(ndx.maximum(-start, 0), stop - start)
        after = stop - start - before - self.length(inside)
        return _rows_like(op.pad(_var(inside), _var(ndx.stack([before, after]))), audio)


def _extreme(
    general: Callable[..., Array], reduce: Callable[..., Any], x: Array, axis: Any, keepdims: bool
) -> Array:
    """ndonnx's own guards against empty input with fifty nodes, and blocks are never empty."""
    if _dtype(x).kind != "f" or not isinstance(axis, int):
        return _keeping_shape(general, x, reduces=True, axis=axis, keepdims=keepdims)
    axes = op.const([axis])
    # ONNX leaves open what an extreme does with NaN, but a norm passes it on.
    norm = op.reduce_l1(_var(x), axes, keepdims=keepdims)
    return ndx.asarray(op.where(op.isnan(norm), norm, reduce(_var(x), axes, keepdims=keepdims)))


def _keeping_shape(
    function: Callable[..., Array], x: Array, *args: Any, reduces: bool, **options: Any
) -> Array:
    result = function(x, *args, **options)
    if None not in result.shape[1:] or None in x.shape[1:]:
        return result
    model = np.zeros((1, *x.shape[1:]))
    return _rows_like(_var(result), model.max(**options) if reduces else model)


def _var(x: Array) -> spox.Var:
    return ndx.asarray(x).unwrap_spox()


def _dtype(x: Array) -> np.dtype:
    return _var(x).unwrap_tensor().dtype


def _cast(x: Array, dtype: np.dtype) -> Array:
    return x if _dtype(x) == dtype else ndx.asarray(op.cast(_var(x), to=dtype))


def _divide_up(a: spox.Var, b: spox.Var) -> spox.Var:
    return op.div(op.add(a, op.sub(b, op.const([1]))), b)


def _rows_like(var: spox.Var, model: Array) -> Array:
    """``var`` as any number of rows shaped like those of ``model``, so that ONNX can infer it."""
    if None in model.shape[1:]:
        raise ValueError(
            f"only the first axis may be of unknown length, but the shape is {model.shape}: "
            "fix the others with xp.reshape(x, (-1, width))"
        )
    return ndx.asarray(op.reshape(var, op.const([-1, *model.shape[1:]])))
