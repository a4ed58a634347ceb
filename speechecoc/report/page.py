"""One HTML file that needs no network, from sections of notes, tables, figures and sounds.

Sounds are files in a folder beside the page, so that sharing the page shares no one's voice.
"""

import base64
import io
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..base.outputs import atomic, write_text
from ..base.text import encodable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Sound:
    """A table cell that plays."""

    wav: bytes


@dataclass(frozen=True)
class Widget:
    """An interactive part of a page: ``NAME.html`` and ``NAME.js`` in this folder, and its data."""

    name: str
    data: Mapping[str, object]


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
    widget: Widget | None = None

    @property
    def has_sounds(self) -> bool:
        rows = itertools.chain.from_iterable(self.tables.values())
        return any(isinstance(cell, Sound) for row in rows for cell in row)


def audio_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}-audio")


def write_page(
    path: Path, title: str, sections: Sequence[Section], figure_folder: Path | None = None
) -> None:
    """Write the page, any sounds in its ``audio_folder`` and, given a folder, each figure."""
    import jinja2

    sounds, numbers = audio_folder(path), itertools.count(1)

    def link(sound: Sound) -> str:
        name = f"{next(numbers):02}.wav"
        with atomic(sounds / name) as temporary:
            temporary.write_bytes(sound.wav)
        return f"{quote(os.fsencode(sounds.name))}/{name}"

    def embed(figure: "Figure | str", caption: str) -> str:
        svg = figure if isinstance(figure, str) else as_svg(figure)
        if figure_folder is not None:
            name = "-".join(re.findall(r"[a-z0-9]+", caption.split(":")[0].lower())[:8])
            write_text(figure_folder / f"{name}.svg", svg)
        return base64.b64encode(svg.encode()).decode("ascii")

    environment = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    environment.filters |= {"embed": embed, "link": link}
    environment.tests["sound"] = lambda cell: isinstance(cell, Sound)
    template = environment.get_template("page.html")
    scripts = {
        section.widget.name: files(__package__)
        .joinpath(f"{section.widget.name}.js")
        .read_text("utf-8")
        for section in sections
        if section.widget
    }
    # The page may run these very scripts, so nothing in a user's text could ever run.
    digests = [
        base64.b64encode(sha256(text.encode()).digest()).decode() for text in scripts.values()
    ]
    page = template.render(
        title=title, sections=sections, audio_folder=sounds.name, scripts=scripts, digests=digests
    )
    write_text(path, page)


def as_svg(figure: "Figure") -> str:
    _keep_text_plain(figure)
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def as_pdf(figure: "Figure") -> bytes:
    from matplotlib import rc_context

    _keep_text_plain(figure)
    buffer = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # Publishers refuse the default, Type 3 fonts.
        figure.savefig(buffer, format="pdf", metadata={"CreationDate": None, "Creator": None})
    return buffer.getvalue()


def _keep_text_plain(figure: "Figure") -> None:
    from matplotlib.artist import Artist
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    # Labels are the user's text: a "$" in one must not start a formula. Log axes write their own.
    waiting: list[Artist] = [figure]
    respelled = False
    while waiting:
        artist = waiting.pop()
        if isinstance(artist, Text):
            artist.set_parse_math(False)
            if (text := encodable(artist.get_text())) != artist.get_text():
                artist.set_text(text)
                respelled = True
        elif isinstance(artist, Axis) and artist.get_scale() != "linear":
            waiting.append(artist.label)
        elif artist.get_visible():  # Asking a hidden axis for its parts would make its ticks.
            waiting += artist.get_children()
    if respelled:
        _respell_ticks(figure)


def _respell_ticks(figure: "Figure") -> None:
    """Drawing gives tick labels their text anew, from the axis."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            labels = [label.get_text() for label in axis.get_majorticklabels()]
            if labels != (spelled := list(map(encodable, labels))):
                axis.set_ticks(axis.get_majorticklocs(), spelled)
