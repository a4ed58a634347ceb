"""The report's figures, as SVG. They take only what they show, so that workers can draw them."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..corpus.utterances import by_recording
from ..features.pieces import cut, sample_bounds
from ..host.records import Segment
from ..report.page import as_svg
from ..report.vowel_chart import COLOURS, draw_vowel_chart
from .tracks import RATE

PANELS_ACROSS = 3
MARGIN_SECONDS = 0.04
SPECTROGRAM_FRAMES = 120


class Speaker(NamedTuple):
    name: str
    hz: NDArray[np.float32]
    """``[token, F1-F2]``."""
    labels: list[str]
    flagged: NDArray[np.bool_]


class Token(NamedTuple):
    segment: Segment
    percent: list[float]
    hz: NDArray[np.float32]
    """``[percent, F1-F4]``."""
    ceiling_hz: float


def draw_speakers(speakers: list[Speaker], classes: list[str]) -> str:
    figure, panels = _panels(len(speakers), 0.05, 0.14)
    drawn = np.ma.masked_invalid(np.concatenate([speaker.hz for speaker in speakers]))
    low, high = 0.8 * drawn.min(axis=0).filled(200), 1.06 * drawn.max(axis=0).filled(2000)
    for index, (axes, (name, hz, labels, flagged)) in enumerate(zip(panels, speakers, strict=True)):
        f1, f2 = hz.T
        draw_vowel_chart(axes, f1, f2, labels, classes)
        # A lone token lies under its name, so its ring must go round that.
        size = 8 if len(hz) > 2 * len(classes) else 24
        axes.plot(f2[flagged], f1[flagged], "o", ms=size, mfc="none", mec="black", mew=0.6)
        axes.set_xlim(high[1], low[1])
        axes.set_ylim(high[0], low[0])
        axes.locator_params(nbins=5)
        axes.xaxis.set_visible(index + PANELS_ACROSS >= len(panels))
        axes.yaxis.set_visible(index % PANELS_ACROSS == 0)
        axes.set_title(name, y=1.0)
    return as_svg(figure)


def draw_tokens(tokens: list[Token]) -> str:
    segments = [token.segment for token in tokens]
    bounds = sample_bounds(segments, RATE) + round(MARGIN_SECONDS * RATE) * np.array([-1, 1])
    figure, panels = _panels(len(tokens), 0.3, 0.45)
    for recording, own in by_recording(segments).items():
        for index, samples in cut(recording, RATE, bounds[own]):
            rank = own[index]
            _draw_token(panels[rank], samples, tokens[rank])
            panels[rank].set_title(f"{rank + 1}. {segments[rank].label or ''}", y=1.0)
    return as_svg(figure)


def _panels(count: int, across: float, down: float) -> tuple[Figure, list[Axes]]:
    """``across`` and ``down`` are the gaps, as shares of a panel."""
    # Fixed margins: a layout engine would take most of the report's time.
    rows = -(-count // PANELS_ACROSS)
    figure, margin = Figure(figsize=(11, 3.2 * rows)), 0.16 / rows
    edges = {"left": 0.07, "right": 0.99, "bottom": margin, "top": 1 - margin}
    grid = figure.add_gridspec(rows, PANELS_ACROSS, **edges, wspace=across, hspace=down)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def _draw_token(axes: Axes, samples: NDArray[np.float32], token: Token) -> None:
    start, end = token.segment.start, token.segment.end or 0.0
    taper = np.hanning(round(0.008 * RATE))
    padded = np.pad(np.diff(samples), len(taper) // 2)
    starts = np.linspace(0, len(samples) - 2, SPECTROGRAM_FRAMES).astype(int)
    frames = padded[starts[:, None] + np.arange(len(taper))] * taper
    decibels = 20 * np.log10(np.abs(np.fft.rfft(frames, 256)).T + 1e-9)
    top = max(decibels.max(), -100)
    extent = (start - MARGIN_SECONDS, end + MARGIN_SECONDS, 0, RATE / 2)
    axes.imshow(
        decibels,
        "Greys",
        vmin=top - 55,
        vmax=top,
        origin="lower",
        aspect="auto",
        extent=extent,
        interpolation="none",
    )
    order = np.argsort(token.percent)
    times = start + (end - start) * np.array(token.percent)[order] / 100
    for hz, colour in zip(token.hz[order].T, COLOURS, strict=False):
        axes.plot(times, hz, "o-", color=colour, ms=5, lw=1.2, mec="white", mew=0.6)
    axes.vlines([start, end], 0, RATE / 2, colors="black", linestyles="dotted", lw=0.8)
    axes.locator_params(nbins=4)
    axes.ticklabel_format(useOffset=False)
    axes.set(ylim=(0, min(token.ceiling_hz, RATE / 2)), xlabel="s", ylabel="Hz")
