"""The rules for methods that run at prediction time. Each gives what to change, or ``None``."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..features.frames import UTTERANCE_FRAMES
from ..features.pooled import margin_samples
from ..host.plugin import Plugin
from ..host.protocols import FrameTransform, SegmentExtractor, UtteranceExtractor
from ..xp import NUMPY
from . import toy
from .calls import Call
from .diagnosis import describe_untraceable
from .parity import exported

TOLERANCE = 1e-3
"""As a share of the largest value that a column of the result takes."""
EDGE_SECONDS = 0.1
LEAST_AGREEMENT = 0.8
LEAST_SIGNED = 2 / 3
"""Probabilities given as scores have the right sign half of the time at most."""


def differ(expected: NDArray[Any], actual: NDArray[Any], rows: Any = slice(None)) -> bool:
    """Whether ``actual`` is further from ``expected[rows]`` than float32 rounding explains."""
    sizes = np.abs(np.nan_to_num(expected))
    allowed = TOLERANCE * (sizes.max(axis=0) + 0.01 * sizes.max())
    wanted = expected[rows]
    return wanted.shape != actual.shape or bool(np.any(np.abs(wanted - actual) > allowed))


def shape(plugin: Plugin, call: Call) -> str | None:
    rows, *shared = call.arguments
    wanted = " or ".join(f"[n, {', '.join(map(str, each))}]" for each in call.shapes)
    found = set()
    for given in (rows, rows[:1], rows[:3].astype(call.dtypes[-1])):
        result = call(given, *shared)
        if not isinstance(result, np.ndarray) or result.dtype.kind != "f":
            what = getattr(result, "dtype", type(result).__name__)
            return f"it returns {what}; return an array of floats, as from xp.astype(x, xp.float32)"
        fits = any(
            len(each) == result.ndim - 1
            and all(
                size == want or (isinstance(want, str) and size > 0)
                for size, want in zip(result.shape[1:], each, strict=True)
            )
            for each in call.shapes
        )
        if call.hop is not None and fits:
            if message := _frame_count(len(result), len(given), call):
                return message
        elif not fits or len(result) != len(given):
            return (
                f"it returns {list(result.shape)} for n = {len(given)}; return {wanted}, "
                "with keepdims=True where a sum or mean would drop an axis"
            )
        found.add(result.shape[1:])
    if len(found) > 1:
        return "the width of its result changes with the input; make it depend on options alone"
    return None


def _frame_count(frames: int, samples: int, call: Call) -> str | None:
    assert call.hop is not None
    # A window at each end may be left out or padded.
    if frames and abs(frames * call.hop - samples) <= 2 * call.hop + EDGE_SECONDS * call.rate:
        return None
    return (
        f"it returns {frames} frames for {samples} samples at a hop of {call.hop}; return a frame "
        "for each hop that timing gives, and at least one"
    )


def inputs(plugin: Plugin, call: Call) -> str | None:
    given = [each.copy() for each in call.arguments]
    call.function(NUMPY, *given)
    if all(map(np.array_equal, given, call.arguments)):
        return None
    return "it changes its input, which other plugins share; write x = x * y, not x *= y"


def finite(plugin: Plugin, call: Call) -> str | None:
    cases = {"ordinary input": call.arguments} | call.hard
    failed = [name for name, given in cases.items() if not np.isfinite(call(*given)).all()]
    return _not_finite(failed) if failed else None


def _not_finite(cases: list[str]) -> str:
    return (
        f"it gives NaN or infinity on {', and on '.join(cases)}; floor what goes into a logarithm "
        "or a divisor, as in xp.maximum(x, 1e-10), and use xp.softplus or xp.logsumexp for xp.exp"
    )


def sign(plugin: Plugin, call: Call) -> str | None:
    if call.truth is None:
        return None
    result = call()
    if call.truth.ndim == 1:
        if np.mean(result.argmax(axis=1) == call.truth) >= LEAST_AGREEMENT:
            return None
        if np.mean(result.argmin(axis=1) == call.truth) >= LEAST_AGREEMENT:
            return "the right class scores lowest, but the highest wins; negate the result"
        return (
            "scores that match a codeword do not decode to its class; a positive score speaks for "
            "the classes with +1 in that column, and 0 in the code leaves a class out"
        )
    # Columns that train together may lean on each other, so each need only order its rows well.
    ordered = np.array(
        [
            np.mean(scores[sides > 0, None] > scores[sides < 0])
            for scores, sides in zip(result.T, call.truth.T, strict=True)
        ]
    )
    signed = np.sum(result * call.truth > 0) / np.count_nonzero(call.truth)
    if signed <= 1 - LEAST_AGREEMENT and (result * call.truth < 0).any():
        return "scores are negative for the +1 side of each column; negate them"
    if ordered.min() < LEAST_AGREEMENT:
        return (
            f"column {ordered.argmin()} does not tell easy training rows apart; fit column j to "
            "code[examples.y, j], without the rows where that is 0"
        )
    if signed < LEAST_SIGNED:
        return (
            f"only {signed:.0%} of scores have the sign of the code; put the boundary at 0, and "
            "turn a probability p into log(p / (1 - p)) / 2"
        )
    return None


def batch(plugin: Plugin, call: Call) -> str | None:
    if not call.row_by_row:
        return None
    rows, *shared = call.arguments
    whole = call()
    for chosen in ([0], [len(rows) - 1], [2, 1, 1]):
        if differ(whole, call(rows[chosen], *shared), chosen):
            return (
                "a row's result depends on the other rows of its batch; take no maximum, mean or "
                "sum over axis 0 or over the whole array, and learn such statistics in fit"
            )
    return None


def context(plugin: Plugin, call: Call) -> str | None:
    if isinstance(plugin, FrameTransform):
        return _frame_context(plugin, call)
    if isinstance(plugin, UtteranceExtractor):
        return _utterance_context(plugin, call)
    if not isinstance(plugin, SegmentExtractor):
        return None
    segments, audio = call.arguments
    whole, margin = call(), margin_samples(plugin, call.rate)
    other = np.clip(toy.noise(call.rate + 37), -1, 1)
    for row, (start, end) in enumerate(segments):
        kept = np.pad(audio, margin)[start : end + 2 * margin]
        moved = np.array([[0, end - start]]) + len(other) + margin
        if differ(whole, call(moved, np.concatenate([other, kept, other])), [row]):
            return (
                f"the result changes with audio more than {plugin.context_seconds:g} s outside the "
                "segment, or with its place in the file; make context_seconds a property that "
                "gives the real reach, and measure positions from the segment's start"
            )
    return None


def _utterance_context(plugin: UtteranceExtractor, call: Call) -> str | None:
    hop, offset, context, longest = plugin.timing(call.rate)
    if longest is not None:  # It hears all that it is given, and the host blends its windows.
        return None
    needed, spare = math.ceil((context + abs(offset)) / hop), 23
    audio = 0.1 * toy.noise((2 * needed + 1 + 2 * spare) * hop)
    audio[: spare * hop] *= 3
    audio[-spare * hop :] *= 0.1
    if differ(call(audio), call(audio[spare * hop : -spare * hop])[[needed]], [spare + needed]):
        return (
            f"a frame depends on audio more than {context} samples from its centre, or on its "
            "place in the file; give the real hop and context in timing, and longest too if the "
            "context has no sharp limit"
        )
    return None


def _frame_context(plugin: FrameTransform, call: Call) -> str | None:
    left, right = plugin.context_frames or (UTTERANCE_FRAMES,) * 2
    spare = 67
    frames = toy.noise(left + right + 2 * spare + 1, call.arguments[0].shape[1])
    frames[:spare] += 100
    frames[-spare:] -= 30
    if differ(call(frames), call(frames[spare:-spare])[[left]], [spare + left]):
        return (
            f"a frame's result depends on more than the {left} frames before and {right} after it, "
            "or on its place in the file; give the real reach in context_frames, or use a window "
            "that slides with the frame"
        )
    return None


def export(plugin: Plugin, call: Call) -> str | None:
    rows, *shared = call.arguments
    for dtype in call.dtypes:
        given: NDArray[Any] = rows.astype(dtype)
        note = "" if dtype is call.dtypes[0] else f"with {dtype.__name__} input, as from a table, "
        try:
            graph = exported(call.blockwise, given, *shared)
            whole, first = graph(given, *shared), graph(given[:1], *shared)
            hard = {name: graph(x.astype(dtype), *rest) for name, (x, *rest) in call.hard.items()}
        except Exception as error:
            return note + describe_untraceable(plugin, error)
        expected = call(given, *shared)
        if differ(expected, whole) or not np.isfinite([*whole.flat, *first.flat]).all():
            return (
                f"{note}ONNX and NumPy give different results; do not branch on the kind of array, "
                "and compute in float64 where large numbers nearly cancel"
            )
        if failed := [name for name, result in hard.items() if not np.isfinite(result).all()]:
            return f"{note}in ONNX {_not_finite(failed)}"
    return None


Rule = Callable[[Plugin, Call], str | None]
RULES: tuple[Rule, ...] = (inputs, finite, sign, batch, context)
"""Those that need only NumPy, and a result of the right shape."""
