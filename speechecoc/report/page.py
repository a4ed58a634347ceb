"""One HTML file that needs no network, from sections of notes, tables, figures and sounds."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.outputs import write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Sound:
    """A table cell that plays."""

    wav: bytes


@dataclass
class Section:
    title: str
    notes: list[str] = field(default_factory=list)
    tables: dict[str, list[list[Any]]] = field(default_factory=dict)
    """By caption; the first row is the header."""
    figures: dict[str, "Figure"] = field(default_factory=dict)
    """By caption."""
    drawings: dict[str, str] = field(default_factory=dict)
    """Figures that are already SVG."""


def write_page(
    path: Path, title: str, sections: Sequence[Section], figure_folder: Path | None = None
) -> None:
    """Write the page and, given a folder, each figure as an SVG file too."""
    import jinja2

    def embed(figure: "Figure | str", caption: str) -> str:
        svg = figure if isinstance(figure, str) else as_svg(figure)
        if figure_folder is not None:
            name = "-".join(re.findall(r"[a-z0-9]+", caption.split(":")[0].lower())[:8])
            write_text(figure_folder / f"{name}.svg", svg)
        return _base64(svg.encode())

    environment = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    environment.filters |= {"embed": embed, "base64": _base64}
    environment.tests["sound"] = lambda cell: isinstance(cell, Sound)
    write_text(path, environment.get_template("page.html").render(title=title, sections=sections))


def as_svg(figure: "Figure") -> str:
    from matplotlib.artist import Artist
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    # Labels are the user's text: a "$" in one must not start a formula. Log axes write their own.
    waiting: list[Artist] = [figure]
    while waiting:
        artist = waiting.pop()
        if isinstance(artist, Text):
            artist.set_parse_math(False)
        elif isinstance(artist, Axis) and artist.get_scale() != "linear":
            waiting.append(artist.label)
        elif artist.get_visible():  # Asking a hidden axis for its parts would make its ticks.
            waiting += artist.get_children()
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")
