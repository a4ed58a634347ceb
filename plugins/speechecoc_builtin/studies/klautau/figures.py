"""Figures 1 to 4."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.figure import Figure

import speechecoc as se

from .sets import Task

BINARY_ERRORS = (0.01, 0.04, 0.07, 0.1)
GRID_POINTS = 300


def draw_bounds() -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes, classes = figure.subplots(), np.arange(2, 31)
    for index, binary_error in enumerate(BINARY_ERRORS):
        older, newer = se.all_pairs_bounds(classes, binary_error)
        axes.plot(classes, older, "--", color=f"C{index}", label=f"(4), {binary_error}")
        axes.plot(classes, newer, color=f"C{index}", label=f"(6), {binary_error}")
    axes.axhline(1, color="grey", linewidth=0.5)
    axes.set(xlabel="Classes", ylabel="Bound on the training error rate", ylim=(0, 2))
    figure.legend(title="Bound, binary error rate", loc="outside right center")
    return figure


def draw_vowels(task: Task, model: se.ECOCClassifier | None = None) -> Figure:
    """The training tokens, over the decision regions of ``model`` if there is one."""
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.subplots()
    x, y = task.table.x[task.train], task.y[task.train]
    colours: Any = colormaps["tab10"]
    if model is not None:
        edges = np.linspace(0.9 * x.min(axis=0), 1.05 * x.max(axis=0), GRID_POINTS)
        grid = np.stack(np.meshgrid(*edges.T), axis=-1)
        regions = model.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2])
        extent = (edges[0, 0], edges[-1, 0], edges[0, 1], edges[-1, 1])
        axes.imshow(colours(regions), extent=extent, origin="lower", aspect="auto", alpha=0.35)
    axes.scatter(x[:, 0], x[:, 1], c=colours(y), s=12, linewidths=0)
    outline = [patheffects.withStroke(linewidth=3, foreground="white")]
    for k in np.unique(y):
        f1_hz, f2_hz = np.median(x[y == k], axis=0)
        axes.text(
            f1_hz,
            f2_hz,
            task.classes[k],
            ha="center",
            va="center",
            weight="bold",
            parse_math=False,
            path_effects=outline,
        )
    axes.set(xlabel="F1 (Hz)", ylabel="F2 (Hz)")
    return figure
