"""Tokens in a plane, by class; in the F1-F2 plane, with the phonetician's reversed axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .names import Names

# Okabe and Ito's colours stay apart under colour blindness. Tol's wine replaces their yellow, which
# is lost on white. Beyond eight classes the marker changes too, and every class is named.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#882255")
MARKERS = "o^sDvP"


def draw_classes(
    axes: Axes, x: ArrayLike, y: ArrayLike, labels: Sequence[str], classes: Sequence[str] = ()
) -> dict[str, str]:
    """Draw each class's tokens and its name. Returns the colour of each.

    Charts that are given the same ``classes`` have the same colours.
    """
    points, names = np.column_stack([x, y]).astype(float), np.asarray(labels)
    colours, centres, placed = {}, {}, np.isfinite(points).all(axis=1)
    for index, name in enumerate(classes or sorted(set(labels))):
        colours[name] = colour = COLOURS[index % len(COLOURS)]
        if len(own := points[(names == name) & placed]):
            marker: Any = MARKERS[index // len(COLOURS) % len(MARKERS)]
            axes.plot(*own.T, ls="", marker=marker, ms=3.5, mew=0, alpha=0.55, color=colour)
            centres[name] = np.median(own, axis=0)
    axes.add_artist(Names(centres))
    return colours


def draw_vowel_chart(
    axes: Axes,
    f1_hz: ArrayLike,
    f2_hz: ArrayLike,
    labels: Sequence[str],
    classes: Sequence[str] = (),
) -> dict[str, str]:
    """Front vowels to the left and close vowels on top. Otherwise as ``draw_classes``."""
    colours = draw_classes(axes, f2_hz, f1_hz, labels, classes)
    axes.xaxis.set_inverted(True)
    axes.yaxis.set_inverted(True)
    axes.set_xlabel("F2 (Hz)")
    axes.set_ylabel("F1 (Hz)")
    return colours
