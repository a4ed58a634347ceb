"""The plots of a run's report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from .vowel_chart import COLOURS, draw_classes, draw_vowel_chart

# Beyond this many, names along an axis would overlap.
MOST_TICKS = 64
MOST_ANNOTATED = 20


def _figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="tight")


def _name_ticks(axis: Any, names: Sequence[str]) -> None:
    if len(names) <= MOST_TICKS:
        upright = axis.axis_name == "y" or max(map(len, names)) * len(names) < 100
        size = 10 if len(names) <= MOST_ANNOTATED else 7.5
        axis.set_ticks(
            range(len(names)), names, size=size, rotation=0 if upright else 90, parse_math=False
        )


def confusion_matrix(counts: NDArray[Any], classes: Sequence[str]) -> Figure:
    side = float(np.clip(2.5 + 0.27 * len(classes), 4.5, 9))
    figure = _figure(side + 0.9, side)
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    figure.colorbar(image, shrink=0.7, format=PercentFormatter(1), label="Share of the true class")
    _name_ticks(axes.xaxis, classes)
    _name_ticks(axes.yaxis, classes)
    axes.set(xlabel="Predicted", ylabel="True")
    for row, column in np.argwhere(counts) if len(classes) <= MOST_ANNOTATED else ():
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=8, color=colour)
    return figure


def speaker_errors(errors: dict[str, float], overall: float) -> Figure:
    names = sorted(errors, key=errors.__getitem__, reverse=True)
    figure = _figure(float(np.clip(2 + 0.3 * len(names), 4.5, 9)), 3)
    axes = figure.subplots()
    # One collection of lines draws thousands of speakers as quickly as two.
    width = min(28.0, 300 / len(names))
    heights = [errors[name] for name in names]
    axes.vlines(range(len(names)), 0, heights, lw=width, color=COLOURS[0], capstyle="butt")
    axes.set(xlim=(-0.8, len(names) - 0.2))
    axes.axhline(overall, color=COLOURS[1], ls="--", label="All speakers")
    _name_ticks(axes.xaxis, names)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Speakers, worst first", ylabel="Error", ylim=(0, 1.25 * heights[0] or 1))
    axes.legend(frameon=False, loc="upper right")
    return figure


def calibration(share: NDArray[Any], confidence: NDArray[Any], accuracy: NDArray[Any]) -> Figure:
    figure = _figure(4.2, 4)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", ls="--", lw=1)
    axes.scatter(
        confidence, accuracy, s=12 + 400 * share, color=COLOURS[0], clip_on=False, zorder=3
    )
    axes.set(
        xlabel="Probability of the predicted class",
        ylabel="Share correct",
        xlim=(0, 1),
        ylim=(0, 1),
    )
    return figure


def code_matrix(code: NDArray[Any], classes: Sequence[str], errors: NDArray[Any]) -> Figure:
    figure = _figure(9, float(np.clip(2.4 + 0.16 * len(classes), 3.5, 9)))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[1, 2.5])
    top.stairs(errors, np.arange(len(errors) + 1) - 0.5, fill=True, color=COLOURS[6])
    top.yaxis.set_major_formatter(PercentFormatter(1))
    top.set(ylabel="Error", ylim=(0, None))
    colours = ListedColormap([COLOURS[4], "white", COLOURS[0]])
    bottom.imshow(code, cmap=colours, vmin=-1, vmax=1, aspect="auto", interpolation="none")
    _name_ticks(bottom.yaxis, classes)
    bottom.set(xlabel="Column (blue: +1, orange: −1)")
    return figure


def plane(
    points: NDArray[Any],
    labels: Sequence[str],
    predicted: Sequence[str],
    axis_names: tuple[str, str] | None,
) -> Figure:
    """Tokens over the regions where each answer prevails. Without axis names: F1 and F2."""
    figure = _figure(6.8, 5.6)
    axes = figure.subplots()
    if axis_names is None:
        colours, points = (
            draw_vowel_chart(axes, points[:, 0], points[:, 1], labels),
            points[:, ::-1],
        )
    else:
        colours = draw_classes(axes, points[:, 0], points[:, 1], labels)
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
    _shade_regions(axes, points, predicted, colours)
    wrong = np.asarray(labels) != np.asarray(predicted)
    axes.plot(*points[wrong].T, ls="", marker="o", ms=6.5, mfc="none", mec="black", mew=0.6)
    return figure


def _shade_regions(
    axes: Axes, points: NDArray[Any], predicted: Sequence[str], colours: dict[str, str]
) -> None:
    from matplotlib.colors import to_rgba_array

    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    grid = np.linspace(0, 1, 300)[:, None]
    scaled = (points - [left, bottom]) / [right - left, top - bottom]
    across, up = (np.exp(-0.5 * ((grid - values) / 0.035) ** 2) for values in scaled.T)
    names, answers = np.unique(predicted, return_inverse=True)
    density = np.stack([up[:, answers == k] @ across[:, answers == k].T for k in range(len(names))])
    image = to_rgba_array([colours.get(name, "white") for name in names], 0.14)[
        density.argmax(axis=0)
    ]
    image[density.max(axis=0) < 0.05, 3] = 0
    axes.imshow(
        image,
        extent=(left, right, bottom, top),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )


def posteriors(
    audio: NDArray[Any],
    rate: int,
    probabilities: NDArray[Any],
    truth: NDArray[Any],
    classes: Sequence[str],
) -> Figure:
    """``truth`` is each frame's class, or -1."""
    from matplotlib.mlab import specgram

    seconds, size = len(audio) / rate, round(0.006 * rate)
    figure = _figure(9, float(np.clip(3.5 + 0.12 * len(classes), 5, 10)))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[1, 2.4])
    power = specgram(np.diff(audio), size, rate, noverlap=size * 2 // 3, pad_to=4 * size)[0]
    level = 10 * np.log10(np.asarray(power) + 1e-20)
    extent = (0, seconds, 0.0, rate / 2000)
    top.imshow(
        level, cmap="Greys", vmin=level.max() - 60, extent=extent, origin="lower", aspect="auto"
    )
    top.set(ylabel="Frequency (kHz)")
    extent = (0, seconds, len(classes) - 0.5, -0.5)
    bottom.imshow(
        probabilities.T,
        cmap="Blues",
        vmin=0,
        vmax=1,
        extent=extent,
        aspect="auto",
        interpolation="none",
    )
    times = (np.arange(len(truth)) + 0.5) * seconds / len(truth)
    bottom.plot(times[truth >= 0], truth[truth >= 0], ls="", marker="_", ms=2.5, color=COLOURS[1])
    _name_ticks(bottom.yaxis, classes)
    bottom.set(xlabel="Time (s)")
    return figure
