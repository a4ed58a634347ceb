"""The page beside the table: each speaker's vowels, and the tokens to check."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..features.pieces import by_recording, cut, sample_bounds
from ..groups import members
from ..report.page import Section, write_page
from ..report.vowel_chart import COLOURS, draw_vowel_chart
from .result import Measurements
from .tracks import CORE, RATE, VALUES

MAX_CHARTS = 120
MAX_CHART_TOKENS = 400
DOUBTFUL_TOKENS = 12
PANELS_ACROSS = 3
PANELS = 12
MARGIN_SECONDS = 0.04
SPECTROGRAM_FRAMES = 120
MIDDLE = CORE.index(50.0)


def write_report(path: Path, measured: Measurements) -> None:
    speakers = members(measured.voices)
    summary = (
        f"{len(measured.segments):,} tokens of {len(speakers):,} speakers were measured, "
        f"{measured.flag.sum():,} are flagged, and {len(measured.skipped):,} items were skipped."
    )
    sections = [
        Section("Summary", [summary, *measured.notes], {"Speakers": _speakers(measured, speakers)}),
        _doubtful(measured),
        _charts(measured, speakers),
    ]
    if measured.skipped:
        rows: list[list[Any]] = [["file", "start", "end", "cause"]]
        rows += [[item.file, item.start, item.end, item.cause] for item in measured.skipped]
        sections.append(Section("Skipped", tables={"What was left out, and why": rows}))
    write_page(path, "Vowel measurements", sections)


def _name(measured: Measurements, token: int) -> str:
    segment = measured.segments[token]
    return segment.speaker or segment.recording.name


def _speakers(measured: Measurements, speakers: Sequence[NDArray[Any]]) -> list[list[Any]]:
    rows: list[list[Any]] = [
        ["speaker", "tokens", "flagged", "median F0, Hz", "median ceiling, Hz"]
    ]
    for own in speakers:
        f0 = measured.tracks.values[own, MIDDLE, VALUES.index("F0")]
        voiced = f0[np.isfinite(f0)]
        rows.append(
            [
                _name(measured, own[0]),
                len(own),
                measured.flag[own].sum(),
                round(float(np.median(voiced))) if len(voiced) else None,
                round(np.median(measured.tracks.ceiling_hz[own])),
            ]
        )
    return rows


def _panels(count: int, across: float, down: float) -> tuple[Figure, list[Axes]]:
    """``across`` and ``down`` are the gaps, as shares of a panel."""
    # Fixed margins: a layout engine would take most of the report's time.
    rows = -(-count // PANELS_ACROSS)
    figure, margin = Figure(figsize=(11, 3.2 * rows)), 0.16 / rows
    edges = {"left": 0.07, "right": 0.99, "bottom": margin, "top": 1 - margin}
    grid = figure.add_gridspec(rows, PANELS_ACROSS, **edges, wspace=across, hspace=down)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def _charts(measured: Measurements, speakers: Sequence[NDArray[Any]]) -> Section:
    section = Section("Vowel charts", ["F1 and F2 at the middle of each token. Rings mark flags."])
    if len(speakers) > MAX_CHARTS:
        section.notes.append(f"Only the first {MAX_CHARTS} speakers are drawn.")
    if max(map(len, speakers)) > MAX_CHART_TOKENS:
        section.notes.append(f"A chart shows at most {MAX_CHART_TOKENS} tokens, evenly sampled.")
    samples = [own[:: -(-len(own) // MAX_CHART_TOKENS)] for own in speakers[:MAX_CHARTS]]
    classes = sorted({measured.segments[i].label or "" for i in np.concatenate(samples)})
    for first in range(0, len(samples), PANELS):
        shown = samples[first : first + PANELS]
        caption = f"Speakers {first + 1} to {first + len(shown)}, on common axes"
        section.figures[caption] = _draw_speakers(measured, shown, classes)
    return section


def _draw_speakers(
    measured: Measurements, speakers: list[NDArray[Any]], classes: list[str]
) -> Figure:
    figure, panels = _panels(len(speakers), 0.05, 0.14)
    hz = measured.tracks.values[:, MIDDLE, :2]
    drawn = np.ma.masked_invalid(hz[np.concatenate(speakers)])
    low, high = 0.8 * drawn.min(axis=0).filled(200), 1.06 * drawn.max(axis=0).filled(2000)
    for index, (axes, tokens) in enumerate(zip(panels, speakers, strict=True)):
        f1, f2 = hz[tokens].T
        draw_vowel_chart(axes, f1, f2, [measured.segments[i].label or "" for i in tokens], classes)
        flagged = measured.flag[tokens]
        # A lone token lies under its name, so its ring must go round that.
        size = 8 if len(tokens) > 2 * len(classes) else 24
        axes.plot(f2[flagged], f1[flagged], "o", ms=size, mfc="none", mec="black", mew=0.6)
        axes.set_xlim(high[1], low[1])
        axes.set_ylim(high[0], low[0])
        axes.locator_params(nbins=5)
        axes.xaxis.set_visible(index + PANELS_ACROSS >= len(panels))
        axes.yaxis.set_visible(index % PANELS_ACROSS == 0)
        axes.set_title(_name(measured, tokens[0]), y=1.0)
    return figure


def _doubtful(measured: Measurements) -> Section:
    worst = np.argsort(-measured.doubt, kind="stable")[:DOUBTFUL_TOKENS]
    segments = [measured.segments[index] for index in worst]
    bounds = sample_bounds(segments, RATE) + round(MARGIN_SECONDS * RATE) * np.array([-1, 1])
    figure, panels = _panels(len(worst), 0.3, 0.45)
    for recording, own in by_recording(segments).items():
        for index, samples in cut(recording, RATE, bounds[own]):
            rank = own[index]
            _draw_token(panels[rank], samples, measured, worst[rank])
            panels[rank].set_title(f"{rank + 1}. {segments[rank].label or ''}", y=1.0)
    rows: list[list[Any]] = [["", "audio", "start", "end", "label", "speaker", "doubt", "flagged"]]
    for rank, (index, segment) in enumerate(zip(worst, segments, strict=True), start=1):
        rows.append(
            [
                *(rank, segment.recording.name, f"{segment.start:.3f}", f"{segment.end:.3f}"),
                *(segment.label, segment.speaker, f"{measured.doubt[index]:.2f}"),
                "yes" if measured.flag[index] else "no",
            ]
        )
    return Section(
        "The most doubtful tokens",
        tables={"The worst first": rows},
        figures={"F1 to F4 over each token's spectrogram; dotted lines are its ends": figure},
    )


def _draw_token(axes: Axes, samples: NDArray[Any], measured: Measurements, token: int) -> None:
    start, end = measured.segments[token].start, measured.segments[token].end or 0.0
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
    order = np.argsort(measured.tracks.percent)
    times = start + (end - start) * np.array(measured.tracks.percent)[order] / 100
    for hz, colour in zip(measured.tracks.values[token, order, :4].T, COLOURS, strict=False):
        axes.plot(times, hz, "o-", color=colour, ms=5, lw=1.2, mec="white", mew=0.6)
    axes.vlines([start, end], 0, RATE / 2, colors="black", linestyles="dotted", lw=0.8)
    axes.locator_params(nbins=4)
    axes.ticklabel_format(useOffset=False)
    axes.set(ylim=(0, min(measured.tracks.ceiling_hz[token], RATE / 2)), xlabel="s", ylabel="Hz")
