"""The public calls that no other topic times, on little input and on much, after a first call."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from skl2onnx import to_onnx

import speechecoc as se

from .plugins import examples
from .timing import best_of, print_table

Calls = Iterator[tuple[str, str, Callable[[int], Any], tuple[int, int]]]
"""A name, the unit of its input, a function of how many units, and the two numbers to try."""


def _classifier() -> Calls:
    x, y = examples().x, examples().y

    def fit(rows: int, calibrate: bool = False) -> se.ECOCClassifier:
        return se.ECOCClassifier(calibrate=calibrate, n_jobs=-1).fit(x[:rows], y[:rows])

    sizes = 300, len(x)
    yield "ECOCClassifier.fit", "rows", fit, sizes
    yield "ECOCClassifier.fit, calibrated", "rows", partial(fit, calibrate=True), sizes
    fitted = {rows: fit(rows, calibrate=True) for rows in sizes}
    yield "with_decoder('coupling')", "rows", lambda n: fitted[n].with_decoder("coupling"), sizes
    yield "bounds", "rows", lambda n: fitted[n].bounds(), sizes
    yield "skl2onnx.to_onnx", "rows", lambda n: to_onnx(fitted[n], x[:1]), sizes
    for name in ("predict", "predict_proba", "decision_function", "binary_scores"):
        method = getattr(fitted[len(x)], name)
        yield name, "rows", lambda n, method=method: method(x[:n]), (1, len(x))


def _audio(folder: Path) -> Calls:
    corpus = se.make("reader", "synthetic", talkers=10, repeats=6).read(folder)
    audio = np.tile(se.read_audio(corpus.segments[0].recording, 16_000), 70)
    tokens = np.split(audio[: 4000 * 2400], 4000)
    spans = 0.15 * np.stack([np.arange(4000), np.arange(1, 4001)], axis=1)
    features = se.FeatureTransformer("mfcc", n_jobs=-1)
    yield (
        "FeatureTransformer.transform",
        "arrays",
        lambda n: features.transform(tokens[:n]),
        (1, 4000),
    )

    def model(recipe: str) -> se.Model:
        return se.Model(se.run(recipe, folder / "manifest.csv").model)

    def heard(count: int) -> tuple[Any, ...]:
        return audio[: 2400 * count], 16_000, spans[:count]

    vowels, normalised = model("vowels"), model("vowels-normalized")
    frames = model("phone-frames-streaming")

    def stream(seconds: int) -> None:
        live = frames.stream(16_000)
        for chunk in np.split(audio[: 16_000 * seconds], 10 * seconds):
            live.feed(chunk)
        live.flush()

    def statistics(count: int) -> None:
        normalised.speaker_statistics([heard(count)])

    yield (
        "Model.classify_segments",
        "vowels",
        lambda n: vowels.classify_segments(*heard(n)),
        (1, 4000),
    )
    yield "Model.speaker_statistics", "vowels", statistics, (40, 4000)
    yield (
        "Model.classify_frames",
        "s",
        lambda n: frames.classify_frames(audio[: 16_000 * n], 16_000),
        (1, 600),
    )
    yield "Model.stream, 100 ms chunks", "s", stream, (1, 600)


def _rows(folder: Path) -> Iterator[list[Any]]:
    for calls in (_classifier(), _audio(folder)):
        for name, unit, call, sizes in calls:
            call(sizes[0])
            cells = [(f"{n:,} {unit}", 1e3 * best_of(partial(call, n), 5, 1)[0]) for n in sizes]
            yield [name, *cells[0], *cells[1]]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["call", "little", "ms", "much", "ms"], _rows(Path(scratch)))
