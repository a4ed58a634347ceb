"""The minibatch learners on spliced EmoDB frames: their error, and their time at TIMIT's size."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

import speechecoc as se

from .emodb import Frames, load_frames
from .timing import print_table, watch

LEARNERS = ("linear", "nystrom", "network")
SIZES = (275_000, 1_100_000)


def main() -> None:
    header = ["learner", "code", "error, %", "fit, s", "predict, s"]
    print_table(header, accuracy_rows(load_frames()))
    header = ["learner", "frames", "fit and calibration, s", "us a frame", "peak memory, GB"]
    frames = timit_sized()
    cases = [("nystrom", SIZES[0]), *((name, SIZES[1]) for name in LEARNERS)]
    print_table(header, (scale_row(name, frames, size) for name, size in cases))


def accuracy_rows(frames: Frames) -> Iterator[list[Any]]:
    x, y, test = frames.spliced, frames.labels, frames.test
    models = {
        (name, code): se.ECOCClassifier(name, code, "specific", n_jobs=2)
        for name in LEARNERS
        for code in ("one_vs_all", "all_pairs")
    }
    peer = MLPClassifier((512,), early_stopping=True, n_iter_no_change=3, random_state=0)
    # Compile both kinds of output layer before the clock runs.
    se.ECOCClassifier("linear", "all_pairs").fit(np.eye(20), np.arange(20) % 15)
    y = np.unique(y, return_inverse=True)[1]
    for names, model in (models | {("scikit-learn's MLPClassifier", "-"): peer}).items():
        start = time.perf_counter()
        model.fit(x[~test], y[~test])
        fitted = time.perf_counter()
        error = 100 * float(np.mean(model.predict(x[test]) != y[test]))
        yield [*names, error, fitted - start, time.perf_counter() - fitted]


def timit_sized() -> Frames:
    """The 39 commonest classes at eleven speeds, in random order."""
    frames = load_frames(np.linspace(0.85, 1.15, 11).round(2).tolist())
    classes, counts = np.unique(frames.labels, return_counts=True)
    kept = np.flatnonzero(frames.labels != classes[counts.argmin()])
    rows = np.random.default_rng(0).choice(kept, max(SIZES), replace=False)
    return Frames(frames.spliced[rows], frames.labels[rows], frames.speakers[rows])


def scale_row(name: str, frames: Frames, size: int) -> list[Any]:
    model = se.ECOCClassifier(name, "one_vs_all", "specific", calibrate=True, n_jobs=2)
    x, y, speakers = frames.spliced[:size], frames.labels[:size], frames.speakers[:size]
    seconds, peak_bytes = watch(lambda: model.fit(x, y, groups=speakers))
    return [name, f"{size:,}", seconds, 1e6 * seconds / size, peak_bytes / 1e9]
