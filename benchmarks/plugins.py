"""Every built-in plugin that computes, in NumPy and in ONNX, on one row and on many.

The data is made here, in sizes and at a rate that no plugin was tuned to. All runs on one thread.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

import speechecoc as se
from speechecoc.host.registry import registry
from speechecoc.testing.parity import exported
from speechecoc_builtin.codes.phones import ARPABET
from speechecoc_builtin.readers.source_filter import synthesise

from .timing import best_of, print_table

RATE = 22_050
SEGMENTS = 1_000
ROWS = 12_000
FEATURES = 64
CLASSES = 30
SPEAKERS = 40
# These have a column for every split of the classes, so they get as many as they allow.
FEWER_CLASSES = {"exhaustive": 16, "complete_ternary": 10}

Case = tuple[float | str, Callable[..., Any], tuple[Any, ...]]
"""The seconds that fitting took, a function over ``xp``, and its arguments, the rows first."""


@cache
def examples(rows: int = ROWS) -> se.Examples:
    """Overlapping Gaussian classes, shifted by speaker."""
    random = np.random.default_rng(0)
    y, speakers = np.arange(rows) % CLASSES, random.integers(SPEAKERS, size=rows)
    x = random.normal(size=(rows, FEATURES)) + 0.5 * random.normal(size=(CLASSES, FEATURES))[y]
    x += 0.2 * random.normal(size=(SPEAKERS, FEATURES))[speakers]
    return se.Examples(x.astype(np.float32), y, groups=speakers, voices=speakers)


def _matrix(code: Any, classes: int = CLASSES) -> Any:
    own = examples().take(np.flatnonzero(examples().y < classes))
    names = sorted({"eh", "iy", *list(ARPABET)[::-1][: classes - 2]})
    return np.asarray(code.matrix(names, own), np.int8)


def _accepted_code(plugin: Any) -> Any:
    """All pairs, unless the plugin refuses that."""
    try:
        plugin.check(code := _matrix(se.make("code", "all_pairs")))
    except se.InputError:
        code = _matrix(se.make("code", "one_vs_all"))
    return code


def _extractor(plugin: Any) -> Case:
    vowel = synthesise([[350, 2000, 2700], [600, 1100, 2500]], [140, 210], seconds=0.15, rate=RATE)
    audio, starts = np.tile(vowel, SEGMENTS), np.arange(SEGMENTS) * len(vowel)
    pooled = se.toolkit.Pooled(extractor=plugin)
    bounds = np.stack([starts, starts + len(vowel)], axis=1)
    return "", lambda xp, rows, samples: pooled.segments(xp, samples, rows, RATE), (bounds, audio)


def _pooling(plugin: Any) -> Case:
    return "", plugin.pool, (examples().x.reshape(ROWS, 16, -1),)


def _transform(plugin: Any) -> Case:
    x = examples().x
    if isinstance(plugin, se.FrameTransform):
        return "", plugin.apply, (x,)
    seconds, mapping = best_of(partial(plugin.fit, examples()), 2)
    if isinstance(plugin, se.SpeakerTransform):
        speaker = mapping.terms(se.NUMPY, x[:200], np.zeros(mapping.size, np.float32)).sum(axis=0)
        return seconds, mapping.apply, (x, speaker)
    return seconds, mapping.apply, (x,)


def _learner(plugin: Any) -> Case:
    code = _accepted_code(plugin)
    plugin.fit(examples(600), code, 1)  # Compiling is not timed.
    seconds, scorer = best_of(partial(plugin.fit, examples(), code, 1), 2, 2)
    return seconds, scorer.scores, (examples().x[:2000],)


def _decoder(plugin: Any) -> Case:
    code = _accepted_code(plugin)
    noise = np.random.default_rng(0).normal(size=(ROWS, code.shape[1]))
    scored = replace(examples(), x=(code[examples().y] + 0.6 * noise).astype(np.float32))
    seconds, fitted = best_of(partial(plugin.fit, scored, code), 2, 2)
    learns = plugin.trained_on != "nothing"
    return seconds if learns else "", lambda xp, x: fitted.decode(xp, x, code), (scored.x,)


def _timings(plugin: Any, case: Case) -> list[Any]:
    fit_seconds, function, (rows, *shared) = case

    def whole(xp: se.Namespace, x: Any, *rest: Any) -> Any:
        if isinstance(plugin, se.FrameTransform):
            return function(xp, x)
        size = 64 if isinstance(plugin, se.Extractor) else 512
        return xp.map_blocks(lambda block: function(xp, block, *rest), x, rows=size)

    export_seconds, graph = best_of(partial(exported, whole, rows, *shared), 1)
    micros = [
        1e6 * best_of(partial(run, given, *shared), 20, 0.3)[0] / len(given)
        for given in (rows, rows[:1])
        for run in (partial(whole, se.NUMPY), graph)
    ]
    return [fit_seconds, export_seconds, *micros]


def _built(kind: str) -> Iterator[tuple[str, Any]]:
    """Each plugin of a kind with its defaults, or if it has none its trial options."""
    for name in registry().names(kind):
        plugin = registry().find(kind, name).load()
        try:
            yield name, plugin.from_options({})
        except se.InputError:
            yield name, plugin.from_options(plugin.trial_options)


def main() -> None:
    cases = {
        "extractor": _extractor,
        "pooling": _pooling,
        "transform": _transform,
        "learner": _learner,
        "decoder": _decoder,
    }
    header = [
        "kind",
        "name",
        "fit, s",
        "export, s",
        "µs a row",
        "in ONNX",
        "one row, µs",
        "in ONNX",
    ]
    exported(lambda xp, x: x, np.zeros(1))  # Nor are imports timed.
    with se.toolkit.single_threaded_blas():
        print_table(
            header,
            (
                [kind, f"`{name}`", *_timings(plugin, case(plugin))]
                for kind, case in cases.items()
                for name, plugin in _built(kind)
            ),
        )
        print_table(["code", "classes", "columns", "ms"], _codes())


def _codes() -> Iterator[list[Any]]:
    for name, code in _built("code"):
        seconds, matrix = best_of(partial(_matrix, code, FEWER_CLASSES.get(name, CLASSES)))
        yield [f"`{name}`", *matrix.shape, 1e3 * seconds]
