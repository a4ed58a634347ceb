"""Figures 1 to 4."""

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

import speechecoc as se

from .sets import Task

BINARY_ERRORS = (0.01, 0.04, 0.07, 0.1)
GRID_POINTS = 300


def draw_bounds() -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes, classes = figure.subplots(), np.arange(2, 31)
    for index, binary_error in enumerate(BINARY_ERRORS):
        older, newer = se.toolkit.all_pairs_bounds(classes, binary_error)
        axes.plot(classes, older, "--", color=se.COLOURS[index], label=f"(4), {binary_error}")
        axes.plot(classes, newer, color=se.COLOURS[index], label=f"(6), {binary_error}")
    axes.axhline(1, color="grey", linewidth=0.5)
    axes.set(xlabel="Classes", ylabel="Bound on the training error rate", ylim=(0, 2))
    figure.legend(title="Bound, binary error rate", loc="outside right center")
    return figure


def draw_vowels(task: Task, model: se.ECOCClassifier | None = None) -> Figure:
    """The training tokens, over the decision regions of ``model`` if there is one."""
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.subplots()
    x, y = task.table.x[task.train], task.y[task.train]
    colours = se.draw_vowel_chart(
        axes, x[:, 0], x[:, 1], [task.classes[k] for k in y], task.classes
    )
    if model is not None:
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        f2_hz, f1_hz = np.meshgrid(*np.linspace((left, bottom), (right, top), GRID_POINTS).T)
        regions = model.predict(np.column_stack([f1_hz.ravel(), f2_hz.ravel()]))
        image = to_rgba_array(list(colours.values()), 0.25)[regions.reshape(f1_hz.shape)]
        axes.imshow(image, extent=(left, right, bottom, top), origin="lower", aspect="auto")
        # There are more classes than colours, so neighbours may share one.
        for k in np.unique(regions):
            inside = regions.reshape(f1_hz.shape) == k
            axes.contour(f2_hz, f1_hz, inside, [0.5], colors="grey", linewidths=0.4)
    return figure
