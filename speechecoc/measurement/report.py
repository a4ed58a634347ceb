"""The page beside the table: the tokens to check, and the vowel charts."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import listed
from ..base.groups import members
from ..base.text import encodable
from ..host.parallel import map_tasks, repays_processes
from ..report.page import Section, audio_folder, write_page
from .figures import Chart, Speaker, draw_speakers, write_chart
from .outputs import TITLE, Outputs
from .result import Measurements
from .review import review_widget
from .tracks import CORE, F0, MIDDLE

MAX_CHARTS = 120
MAX_CHART_TOKENS = 400
MAX_CHART_LABELS = 30
MAX_SPEAKER_FILES = 12
NAME_LETTERS = 40
PANELS = 12

Drawers = dict[str, Callable[[], str]]
"""By caption."""


def write_report(outputs: Outputs, measured: Measurements, jobs: int | None) -> None:
    """The page, and its folders of sounds and charts."""
    speakers = members(measured.voices)
    summary = (
        f"{len(measured.segments):,} tokens of {len(speakers):,} speakers were measured, "
        f"{measured.flag.sum():,} are flagged, and {len(measured.skipped):,} items were skipped. "
        f"By their doubts, about {measured.doubt.sum():,.0f} tokens are off somewhere."
    )
    notes = [*(f"Warning: {text}" for text in measured.warnings), summary, *measured.notes]
    sounds = (
        f"The sounds are not in this page, but in the folder {audio_folder(outputs.page).name} "
        "beside it. Without that folder there is no review, and no one's voice is shared."
    )
    sections = [
        Section("Summary", notes, {"Speakers": _speakers(measured, speakers)}),
        Section("Review", [sounds], widget=review_widget(outputs.page, measured, jobs)),
    ]
    classes = sorted(name for name, _ in Counter(measured.labels).most_common(MAX_CHART_LABELS))
    pictured = [
        _corpus_charts(measured, speakers, classes, outputs.charts),
        _speaker_charts(measured, speakers, classes),
    ]
    drawers = [drawer for _, own in pictured for drawer in own.values()]
    # Matplotlib is not safe on several threads.
    jobs = jobs if repays_processes(0, len(measured.segments)) else 1
    drawn = iter([*map_tasks(operator.call, drawers, jobs, "Drawing", processes=True)])
    for section, own in pictured:
        section.drawings = {caption: next(drawn) for caption in own}
        sections.append(section)
    if measured.skipped:
        rows: list[list[Any]] = [["file", "start", "end", "cause"]]
        rows += [[item.file, item.start, item.end, item.cause] for item in measured.skipped]
        sections.append(Section("Skipped", tables={"What was left out, and why": rows}))
    write_page(outputs.page, TITLE, sections)


def _speakers(measured: Measurements, speakers: Sequence[NDArray[np.intp]]) -> list[list[Any]]:
    rows: list[list[Any]] = [
        ["speaker", "tokens", "flagged", "mean doubt", "median F0, Hz", "median ceiling, Hz"]
    ]
    for own in speakers:
        f0 = measured.tracks.values[own, MIDDLE, F0]
        voiced = f0[np.isfinite(f0)]
        rows.append(
            [
                measured.speakers[own[0]],
                len(own),
                measured.flag[own].sum(),
                f"{measured.doubt[own].mean():.2f}",
                round(float(np.median(voiced))) if len(voiced) else None,
                round(np.median(measured.tracks.ceiling_hz[own])),
            ]
        )
    return rows


def _corpus_charts(
    measured: Measurements, speakers: Sequence[NDArray[np.intp]], classes: list[str], folder: Path
) -> tuple[Section, Drawers]:
    about = (
        "Dots are tokens at their middle, names stand at the means, and an ellipse holds 68% of a "
        "normal distribution. Arrows follow the mean from 20 to 80%. "
        f"Each chart is in the folder {folder.name}, as SVG and PDF."
    )
    section = Section("Vowel charts", [about])
    if rare := sorted({*measured.labels} - {*classes}):
        section.notes.append(
            f"Charts show the {len(classes)} commonest labels, and not {listed(rare, 60)}."
        )
    labels, hz = np.array(measured.labels), measured.tracks.values[:, : len(CORE), :3]
    scales: dict[str, NDArray[np.floating]] = {
        "Hz": hz[..., :2],
        "Lobanov": measured.scales.lobanov(hz, measured.voices)[..., :2],
        "Nearey": measured.scales.nearey(hz, measured.voices)[..., :2],
    }
    charts = {}
    for unit, values in scales.items():
        chart = Chart(folder / f"vowels-{unit.lower()}", unit, values, labels, classes)
        charts[f"All speakers, {unit}"] = chart
        moving = chart._replace(path=folder / f"trajectories-{unit.lower()}", trajectories=True)
        charts[f"Trajectories, {unit}"] = moving
    if 1 < len(speakers) <= MAX_SPEAKER_FILES:
        for number, own in enumerate(speakers, 1):
            name = measured.speakers[own[0]]
            plain = re.sub(r"\W+", "-", encodable(name))[:NAME_LETTERS]
            path = folder / f"speaker-{number}-{plain}"
            charts[f"Speaker {number}, {name}"] = Chart(
                path, "Hz", hz[own, :, :2], labels[own], classes
            )
    return section, {
        caption: partial(write_chart, chart)
        for caption, chart in charts.items()
        if np.isfinite(chart.values[np.isin(chart.labels, classes), MIDDLE]).all(axis=1).any()
    }


def _speaker_charts(
    measured: Measurements, speakers: Sequence[NDArray[np.intp]], classes: list[str]
) -> tuple[Section, Drawers]:
    section = Section("Speakers", ["F1 and F2 at the middle of each token. Rings mark flags."])
    if len(speakers) > MAX_CHARTS:
        section.notes.append(f"Only the first {MAX_CHARTS} speakers are drawn.")
    if max(map(len, speakers)) > MAX_CHART_TOKENS:
        section.notes.append(f"A chart shows at most {MAX_CHART_TOKENS} tokens, evenly sampled.")
    samples = [own[:: -(-len(own) // MAX_CHART_TOKENS)] for own in speakers[:MAX_CHARTS]]
    charts = [
        Speaker(
            measured.speakers[tokens[0]],
            measured.tracks.values[tokens, MIDDLE, :2],
            [measured.segments[i].label or "" for i in tokens],
            measured.flag[tokens],
        )
        for tokens in samples
    ]
    drawers: Drawers = {}
    for first in range(0, len(charts), PANELS):
        shown = charts[first : first + PANELS]
        caption = f"Speakers {first + 1} to {first + len(shown)}, on common axes"
        drawers[caption] = partial(draw_speakers, shown, classes)
    return section, drawers
