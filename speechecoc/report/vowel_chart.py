"""Tokens in a plane, by class; in the F1-F2 plane, with the phonetician's reversed axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart under colour blindness. Beyond seven classes the
# marker changes too, and every class is named on the chart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
MARKERS = "o^sDvP"


def draw_classes(axes: Axes, x: ArrayLike, y: ArrayLike, labels: Sequence[str]) -> dict[str, str]:
    """Draw each class's tokens and its name. Returns the colour of each."""
    points, names = np.column_stack([x, y]).astype(float), np.asarray(labels)
    colours = {}
    for index, name in enumerate(sorted(set(labels))):
        colours[name] = colour = COLOURS[index % len(COLOURS)]
        own = points[(names == name) & np.isfinite(points).all(axis=1)]
        if not len(own):
            continue
        marker: Any = MARKERS[index // len(COLOURS) % len(MARKERS)]
        axes.plot(*own.T, ls="", marker=marker, ms=3.5, mew=0, alpha=0.55, color=colour)
        axes.annotate(
            name,
            tuple(np.median(own, axis=0)),
            ha="center",
            va="center",
            size=14,
            parse_math=False,
            path_effects=[withStroke(linewidth=3, foreground="white")],
        )
    return colours


def draw_vowel_chart(
    axes: Axes, f1_hz: ArrayLike, f2_hz: ArrayLike, labels: Sequence[str]
) -> dict[str, str]:
    """Front vowels to the left and close vowels on top. Returns the colour of each class."""
    colours = draw_classes(axes, f2_hz, f1_hz, labels)
    axes.xaxis.set_inverted(True)
    axes.yaxis.set_inverted(True)
    axes.set(xlabel="F2 (Hz)", ylabel="F1 (Hz)")
    return colours
