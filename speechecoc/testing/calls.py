"""Each kind of plugin, fitted on toy data, as plain functions over ``xp`` with their arguments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..host import protocols
from ..host.examples import LazyRows
from ..host.plugin import Plugin
from ..host.protocols import EstimatorLearner
from ..xp import NUMPY, Array, Namespace
from . import toy

Arguments = tuple[NDArray[Any], ...]
RATES = (16_000, 8_000)
WIDTHS = (8, 96)
"""The second divides into tracks of most usual lengths, for plugins that need those."""
ROWS = 12


@dataclass(frozen=True)
class Call:
    """A method that runs at prediction time. It gives a row for each row of its first argument."""

    method: str
    function: Callable[..., Array]
    arguments: Arguments
    hard: dict[str, Arguments]
    """Other arguments, on which the result must be finite."""
    shapes: tuple[tuple[int | str, ...], ...] = (("features",),)
    """What a row of the result may look like. A name is any length."""
    truth: NDArray[Any] | None = None
    """For a learner each row's codeword; for a decoder its class."""
    rate: int = 0
    row_by_row: bool = True
    dtypes: tuple[type, ...] = field(default=(np.float32, np.float64))
    """In which the host may give the first argument."""
    hop: int | None = None
    """For an utterance extractor, how many samples make a row of the result."""

    def __call__(self, *arguments: NDArray[Any]) -> Any:
        """The result in NumPy. The plugin gets copies, so that it cannot spoil the next rule."""
        with np.errstate(all="ignore"):
            return self.function(NUMPY, *(each.copy() for each in arguments or self.arguments))

    def blockwise(self, xp: Namespace, rows: Array, *shared: Array) -> Array:
        """As the host calls it."""
        if not self.row_by_row:
            return self.function(xp, rows, *shared)
        return xp.map_blocks(lambda block: self.function(xp, block, *shared), rows)


def situations(plugin: Plugin) -> dict[str, Callable[[], list[Call]]]:
    """By description, ways to get the plugin's calls. It may refuse some with ``InputError``."""
    required = plugin.required_rate if isinstance(plugin, protocols.Extractor) else None
    rates = [required] if required else RATES
    if isinstance(plugin, protocols.FrameExtractor):
        return {f"{rate} Hz": partial(_listed, _frames, plugin, rate) for rate in rates}
    if isinstance(plugin, protocols.SegmentExtractor):
        return {f"{rate} Hz": partial(_listed, _segments, plugin, rate) for rate in rates}
    if isinstance(plugin, protocols.UtteranceExtractor):
        return {f"{rate} Hz": partial(_listed, _utterance, plugin, rate) for rate in rates}
    if isinstance(plugin, protocols.Pooling):
        return {"tracks of 16 points": partial(_listed, _pool, plugin)}
    if isinstance(plugin, protocols.FrameTransform):
        return {"frames of 13 features": partial(_listed, _frame_transform, plugin)}
    if isinstance(plugin, protocols.RowTransform | protocols.SpeakerTransform):
        make = _row_transform if isinstance(plugin, protocols.RowTransform) else _speaker_transform
        return {f"{width} features": partial(_listed, make, plugin, width) for width in WIDTHS}
    if isinstance(plugin, protocols.Learner | protocols.Decoder):
        use = _scores if isinstance(plugin, protocols.Learner) else _decode
        return {name: partial(_listed, use, plugin, code) for name, code in toy.codes().items()}
    return {}


def _listed(make: Callable[..., Iterator[Call]], *arguments: Any) -> list[Call]:
    return list(make(*arguments))


def _hard_rows(rows: NDArray[Any], *shared: NDArray[Any]) -> dict[str, Arguments]:
    return {
        "rows of zeros": (np.zeros_like(rows), *shared),
        "values in the hundreds": (300 * rows, *shared),
    }


def _frames(plugin: protocols.FrameExtractor, rate: int) -> Iterator[Call]:
    audio, size = toy.vowels(rate)[0], round(plugin.window_seconds * rate)
    starts = np.linspace(0, len(audio) - size, ROWS).astype(np.int64)
    yield Call(
        "frames",
        lambda xp, windows: plugin.frames(xp, windows, rate),
        (NUMPY.windows(audio, starts, size),),
        {name: (signal.reshape(2, size),) for name, signal in toy.hard_audio(2 * size).items()},
        dtypes=(np.float32,),
    )


def _segments(plugin: protocols.SegmentExtractor, rate: int) -> Iterator[Call]:
    audio, segments = toy.vowels(rate)
    hard = {name: (segments[:2], signal) for name, signal in toy.hard_audio(len(audio)).items()}
    yield Call(
        "segments",
        lambda xp, bounds, samples: plugin.segments(xp, samples, bounds, rate),
        (segments, audio),
        hard | {"the empty segment that pads a block": (np.zeros((1, 2), np.int64), audio)},
        shapes=(("features",), ("points", "features")),
        rate=rate,
        dtypes=(np.int64,),
    )


def _utterance(plugin: protocols.UtteranceExtractor, rate: int) -> Iterator[Call]:
    audio = toy.vowels(rate)[0]
    hard: dict[str, Arguments] = {name: (x,) for name, x in toy.hard_audio(rate // 2).items()}
    yield Call(
        "utterance",
        lambda xp, samples: plugin.utterance(xp, samples, rate),
        (audio,),
        hard | {"a single sample": (audio[:1],)},
        rate=rate,
        row_by_row=False,
        dtypes=(np.float32,),
        hop=plugin.timing(rate).hop,
    )


def _pool(plugin: protocols.Pooling) -> Iterator[Call]:
    tracks = toy.noise(ROWS, 16, 3)
    yield Call("pool", plugin.pool, (tracks,), _hard_rows(tracks), dtypes=(np.float32,))


def _frame_transform(plugin: protocols.FrameTransform) -> Iterator[Call]:
    frames = toy.noise(50, 13)
    hard = _hard_rows(frames) | {"a single frame": (frames[:1],)}
    yield Call("apply", plugin.apply, (frames,), hard, row_by_row=False, dtypes=(np.float32,))


def _row_transform(plugin: protocols.RowTransform, width: int) -> Iterator[Call]:
    mapping, rows = plugin.fit(toy.examples(width)), toy.examples(width).x[:ROWS]
    yield Call("apply", mapping.apply, (rows,), _hard_rows(rows))


def _speaker_transform(plugin: protocols.SpeakerTransform, width: int) -> Iterator[Call]:
    mapping, rows = plugin.fit(toy.examples(width)), toy.examples(width).x[:ROWS]
    unknown = speaker = np.zeros(mapping.size, np.float32)
    hard = _hard_rows(rows, unknown) | {"statistics of zeros": (rows, unknown)}
    for _ in range(mapping.passes):
        speaker = np.sum(mapping.terms(NUMPY, rows, speaker), axis=0, dtype=np.float32)
    call = Call("apply", mapping.apply, (rows, speaker), hard, dtypes=(np.float32,))
    yield replace(call, method="terms", function=mapping.terms, shapes=((mapping.size,),))
    yield call

    def sufficiency(xp: Namespace, x: Array, statistics: Array) -> Array:
        return xp.zeros_like(x[:, :1]) + mapping.sufficiency(xp, statistics)[None, :]

    yield replace(call, method="sufficiency", function=sufficiency, shapes=((2,),))


def _scores(plugin: protocols.Learner, code: NDArray[Any]) -> Iterator[Call]:
    plugin.check(code)
    examples = toy.examples(WIDTHS[0], len(code))
    x, rows = examples.x, examples.x[: 4 * ROWS].copy()
    if plugin.large_scale:
        examples = replace(examples, x=LazyRows(x.__getitem__, len(x)))
    hard = _hard_rows(rows)
    # The adapter leaves it to its estimator to take or refuse missing values.
    if plugin.handles_missing and not isinstance(plugin, EstimatorLearner):
        hard["missing values, which handles_missing allows"] = (np.full_like(rows, np.nan),)
    scorer, truth = plugin.fit(examples, code, 1), code[examples.y[: len(rows)]]
    yield Call("scores", scorer.scores, (rows,), hard, ((code.shape[1],),), truth)


def _decode(plugin: protocols.Decoder, code: NDArray[Any]) -> Iterator[Call]:
    plugin.check(code)
    fitted = plugin if plugin.trained_on == "nothing" else plugin.fit(toy.scored(code), code)
    scored = toy.scored(code).take(np.arange(4 * ROWS))
    yield Call(
        "decode",
        lambda xp, scores: fitted.decode(xp, scores, code),
        (scored.x,),
        _hard_rows(scored.x),
        ((len(code),),),
        scored.y,
    )
