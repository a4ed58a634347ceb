"""Names in a chart, each as near its place as it can be without covering another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Bbox, IdentityTransform
from numpy.typing import ArrayLike, NDArray

from ..base.text import encodable

GAP_POINTS = 3
# Places to try, in points from the true one: a spiral, so the nearest come first.
_TURNS = np.arange(600)
_STEPS = 3.5 * np.sqrt(_TURNS)[:, None] * np.stack([np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS)], 1)


class Names(Artist):
    """They are placed as they are drawn, since only then are the axes' size and limits known."""

    zorder = 4

    def __init__(
        self,
        places: Mapping[str, NDArray[np.floating]],
        points: float = 14,
        *,
        colours: Sequence[str] = ("black",),
        avoid: ArrayLike = (),
    ) -> None:
        """``avoid`` has places that no name should hide."""
        super().__init__()
        self.set_in_layout(False)
        self._places, self._avoid = (
            np.reshape([*places.values()], (-1, 2)),
            np.reshape(avoid, (-1, 2)),
        )
        self._colours = list(colours)
        self._outlines = [_outline(name, points) for name in places]

    def boxes(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The centre and size of each name, in display units."""
        assert self.axes is not None and self.figure is not None
        scale = self.figure.dpi / 72
        sizes = scale * np.array([np.ptp(o.vertices, axis=0) + GAP_POINTS for o in self._outlines])
        wanted = self.axes.transData.transform(self._places)
        taken = self.axes.transData.transform(self._avoid)
        return _spread(wanted, sizes, taken, scale * _STEPS, self.axes.bbox), sizes

    def draw(self, renderer: RendererBase) -> None:
        if not self._outlines:
            return
        assert self.axes is not None and self.figure is not None
        (centres, sizes), wanted = self.boxes(), self.axes.transData.transform(self._places)
        moved = (np.abs(centres - wanted) > sizes / 2).any(axis=1)
        leaders = list(np.stack([wanted, centres], axis=1)[moved])
        parts: list[Collection] = [LineCollection(leaders, color="0.3", linewidth=0.5)]
        # As one collection of outlines, with a white rim below, names draw faster than as text.
        for colour, rim in (["white"], 3), (self._colours, 0):
            style = {"color": colour, "linewidth": rim, "joinstyle": "round"}
            parts.append(PathCollection(self._outlines, sizes=[1], offsets=centres, **style))
        for part in parts:
            part.set_transform(IdentityTransform())
            part.set_figure(self.figure)
            part.draw(renderer)


def _spread(
    wanted: NDArray[np.float64],
    sizes: NDArray[np.float64],
    taken: NDArray[np.float64],
    steps: NDArray[np.float64],
    frame: Bbox,
) -> NDArray[np.float64]:
    placed, sizes = np.vstack([taken, wanted]), np.vstack([np.ones_like(taken), sizes])
    for index in range(len(taken), len(placed)):
        size = sizes[index]
        tried = np.clip(placed[index] + steps, frame.min + size / 2, frame.max - size / 2)
        shared = (sizes[:index] + size) / 2 - np.abs(tried[:, None] - placed[:index])
        placed[index] = tried[shared.clip(0).prod(axis=2).sum(axis=1).argmin()]
    return placed[len(taken) :]


@lru_cache(1024)
def _outline(name: str, points: float) -> Path:
    """The letters, centred on the origin. A "$" in them starts no formula."""
    if not name.strip():
        return Path(np.zeros((1, 2)))
    letters = TextPath((0, 0), " ".join(encodable(name).split()).replace("$", r"\$"), points)
    centre = letters.get_extents().get_points().mean(axis=0)
    return Path(letters.vertices - centre, letters.codes)
