"""Tokens in a plane, by class; in the F1-F2 plane, with the phonetician's reversed axes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

# Okabe and Ito's colours stay apart under colour blindness. Tol's wine replaces their yellow, which
# is lost on white. Beyond eight classes the marker changes too, and every class is named.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#882255")
MARKERS = "o^sDvP"
NAME_POINTS = 14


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
    # As one collection of outlines, with a white rim below, names draw faster than as text.
    for colour, rim in ("white", 3), ("black", 0):
        outlines = PathCollection(
            [_outline(name) for name in centres],
            sizes=[1],
            offsets=np.reshape([*centres.values()], (-1, 2)),
            offset_transform=axes.transData,
            transform=IdentityTransform(),
            color=colour,
            linewidth=rim,
            joinstyle="round",
            clip_on=False,
            in_layout=False,
            zorder=3,
        )
        axes.add_collection(outlines, autolim=False)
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


@lru_cache(1024)
def _outline(name: str) -> Path:
    """The letters, centred on the origin. A "$" in them starts no formula."""
    if not name.strip():
        return Path(np.zeros((1, 2)))
    letters = TextPath((0, 0), " ".join(name.split()).replace("$", r"\$"), NAME_POINTS)
    centre = letters.get_extents().get_points().mean(axis=0)
    return Path(letters.vertices - centre, letters.codes)
