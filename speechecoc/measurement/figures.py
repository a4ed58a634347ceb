"""Vowel charts. They take only what they show, so that workers can draw them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from numpy.typing import NDArray

from ..base.outputs import atomic, write_text
from ..report.names import Names
from ..report.page import as_pdf, as_svg
from ..report.vowel_chart import COLOURS, draw_vowel_chart
from .tracks import MIDDLE

PANELS_ACROSS = 3
CHART_INCHES = (5.0, 4.2)
ELLIPSE_DEVIATIONS = 1.51
"""The radius that holds 68% of a normal distribution in a plane."""
FEWEST_FOR_ELLIPSE = 4
MAX_DOTS = 3000
AXIS_PERCENTILES = (0.5, 99.5)
"""A stray token must not squeeze the others into a corner."""


class Speaker(NamedTuple):
    name: str
    hz: NDArray[np.float32]
    """``[token, F1-F2]``."""
    labels: list[str]
    flagged: NDArray[np.bool_]


class Chart(NamedTuple):
    path: Path
    """Without a suffix."""
    unit: str
    values: NDArray[np.floating]
    """``[token, CORE, F1-F2]``."""
    labels: NDArray[np.str_]
    classes: list[str]
    trajectories: bool = False


def draw_speakers(speakers: list[Speaker], classes: list[str]) -> str:
    """Small charts on common axes, as SVG."""
    # Fixed margins: a layout engine would take most of the report's time.
    rows = -(-len(speakers) // PANELS_ACROSS)
    figure, margin = Figure(figsize=(11, 3.2 * rows)), 0.16 / rows
    edges = {"left": 0.07, "right": 0.99, "bottom": margin, "top": 1 - margin}
    grid = figure.add_gridspec(rows, PANELS_ACROSS, **edges, wspace=0.05, hspace=0.14)
    drawn = np.ma.masked_invalid(np.concatenate([speaker.hz for speaker in speakers]))
    low, high = 0.8 * drawn.min(axis=0).filled(200), 1.06 * drawn.max(axis=0).filled(2000)
    for index, (name, hz, labels, flagged) in enumerate(speakers):
        axes, (f1, f2) = figure.add_subplot(grid[index]), hz.T
        draw_vowel_chart(axes, f1, f2, labels, classes)
        # A lone token lies under its name, so its ring must go round that.
        size = 8 if len(hz) > 2 * len(classes) else 24
        axes.plot(f2[flagged], f1[flagged], "o", ms=size, mfc="none", mec="black", mew=0.6)
        axes.set_xlim(high[1], low[1])
        axes.set_ylim(high[0], low[0])
        axes.locator_params(nbins=5)
        axes.xaxis.set_visible(index + PANELS_ACROSS >= len(speakers))
        axes.yaxis.set_visible(index % PANELS_ACROSS == 0)
        axes.set_title(name, y=1.0)
    return as_svg(figure)


def write_chart(chart: Chart) -> str:
    """Write it as SVG and PDF. Returns the SVG."""
    figure = chart_figure(chart)
    write_text(Path(f"{chart.path}.svg"), svg := as_svg(figure))
    with atomic(Path(f"{chart.path}.pdf")) as temporary:
        temporary.write_bytes(as_pdf(figure))
    return svg


def chart_figure(chart: Chart) -> Figure:
    figure = Figure(figsize=CHART_INCHES)
    axes = figure.add_axes((0.13, 0.12, 0.85, 0.86))
    every = -(-len(chart.values) // MAX_DOTS)
    centres, extents, colours = {}, [], []
    for index, name in enumerate(chart.classes):
        tracks = chart.values[chart.labels == name][..., ::-1]
        tracks = tracks[np.isfinite(tracks[:, MIDDLE]).all(axis=1)]
        if not len(tracks):
            continue
        colour = COLOURS[index % len(COLOURS)]
        if chart.trajectories:
            shown = _draw_trajectory(axes, tracks, colour)
            centres[name] = shown[0]
        else:
            shown = _draw_cloud(axes, tracks[:, MIDDLE], every, colour)
            centres[name] = tracks[:, MIDDLE].mean(axis=0)
        extents.append(shown)
        colours.append(colour)
    lines = np.vstack(extents) if chart.trajectories else ()
    axes.add_artist(Names(centres, points=11, colours=colours, avoid=lines))
    low, high = np.vstack(extents).min(axis=0), np.vstack(extents).max(axis=0)
    margin = 0.06 * np.where(high > low, high - low, np.abs(high) + 1)
    axes.set_xlim(high[0] + margin[0], low[0] - margin[0])
    axes.set_ylim(high[1] + margin[1], low[1] - margin[1])
    axes.set(xlabel=f"F2 ({chart.unit})", ylabel=f"F1 ({chart.unit})")
    axes.locator_params(nbins=6)
    axes.tick_params(labelsize=9)
    return figure


def _draw_cloud(
    axes: Axes, points: NDArray[np.floating], every: int, colour: str
) -> NDArray[np.floating]:
    """Tokens and their ellipse. Returns points that the axes must hold."""
    axes.plot(*points[::every].T, ".", ms=3.5, mew=0, alpha=0.4, color=colour)
    inner = np.percentile(points, AXIS_PERCENTILES, axis=0, method="nearest")
    if len(points) < FEWEST_FOR_ELLIPSE:
        return np.asarray(inner)
    centre, covariance = points.mean(axis=0), np.cov(points.T)
    variances, directions = np.linalg.eigh(covariance)
    width, height = 2 * ELLIPSE_DEVIATIONS * np.sqrt(variances.clip(0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    axes.add_patch(Ellipse(centre, width, height, angle=angle, fill=False, color=colour, lw=1.2))
    reach = ELLIPSE_DEVIATIONS * np.sqrt(covariance.diagonal())
    return np.vstack([inner, centre - reach, centre + reach])


def _draw_trajectory(axes: Axes, tracks: NDArray[np.floating], colour: str) -> NDArray[np.floating]:
    """The mean track, with an arrow at its end. Returns its points."""
    path = np.ma.compress_rows(np.ma.masked_invalid(tracks).mean(axis=0))
    axes.plot(*path.T, color=colour, lw=1.5)
    if len(path) > 1:
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "lw": 1}
        axes.annotate("", path[-1], path[-2], arrowprops=arrow)
    return np.asarray(path)
