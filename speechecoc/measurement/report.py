"""The page beside the table: each speaker's vowels, and the tokens to check."""

import operator
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.columns import write_csv
from ..base.groups import members
from ..host.parallel import map_tasks, repays_processes
from ..report.page import Section, write_page
from .figures import Speaker, Token, draw_speakers, draw_tokens
from .result import TITLE, Measurements
from .tracks import CORE, VALUES

MAX_CHARTS = 120
MAX_CHART_TOKENS = 400
DOUBTFUL_TOKENS = 12
PANELS = 12
MIDDLE = CORE.index(50.0)

Drawers = dict[str, Callable[[], str]]
"""By caption."""


def write_with_report(table: Path, measured: Measurements, jobs: int | None) -> None:
    """The table, and the page of the same name. Workers draw while the table is being written."""
    speakers = members(measured.voices)
    summary = (
        f"{len(measured.segments):,} tokens of {len(speakers):,} speakers were measured, "
        f"{measured.flag.sum():,} are flagged, and {len(measured.skipped):,} items were skipped."
    )
    pictured = [_doubtful(measured), _charts(measured, speakers)]
    drawers = [drawer for _, own in pictured for drawer in own.values()]
    # Matplotlib is not safe on several threads.
    jobs = jobs if repays_processes(0, len(measured.segments)) else 1
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(write_csv, table, measured.header, measured.blocks())
        drawn = iter([*map_tasks(operator.call, drawers, jobs, "Drawing", processes=True)])
        written.result()
    sections = [
        Section("Summary", [summary, *measured.notes], {"Speakers": _speakers(measured, speakers)})
    ]
    for section, own in pictured:
        section.drawings = {caption: next(drawn) for caption in own}
        sections.append(section)
    if measured.skipped:
        rows: list[list[Any]] = [["file", "start", "end", "cause"]]
        rows += [[item.file, item.start, item.end, item.cause] for item in measured.skipped]
        sections.append(Section("Skipped", tables={"What was left out, and why": rows}))
    write_page(table.with_suffix(".html"), TITLE, sections)


def _name(measured: Measurements, token: int) -> str:
    segment = measured.segments[token]
    return segment.speaker or segment.recording.name


def _speakers(measured: Measurements, speakers: Sequence[NDArray[np.intp]]) -> list[list[Any]]:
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


def _charts(
    measured: Measurements, speakers: Sequence[NDArray[np.intp]]
) -> tuple[Section, Drawers]:
    section = Section("Vowel charts", ["F1 and F2 at the middle of each token. Rings mark flags."])
    if len(speakers) > MAX_CHARTS:
        section.notes.append(f"Only the first {MAX_CHARTS} speakers are drawn.")
    if max(map(len, speakers)) > MAX_CHART_TOKENS:
        section.notes.append(f"A chart shows at most {MAX_CHART_TOKENS} tokens, evenly sampled.")
    samples = [own[:: -(-len(own) // MAX_CHART_TOKENS)] for own in speakers[:MAX_CHARTS]]
    charts = [
        Speaker(
            _name(measured, tokens[0]),
            measured.tracks.values[tokens, MIDDLE, :2],
            [measured.segments[i].label or "" for i in tokens],
            measured.flag[tokens],
        )
        for tokens in samples
    ]
    classes = sorted({label for chart in charts for label in chart.labels})
    drawers: Drawers = {}
    for first in range(0, len(charts), PANELS):
        shown = charts[first : first + PANELS]
        caption = f"Speakers {first + 1} to {first + len(shown)}, on common axes"
        drawers[caption] = partial(draw_speakers, shown, classes)
    return section, drawers


def _doubtful(measured: Measurements) -> tuple[Section, Drawers]:
    worst, tracks = np.argsort(-measured.doubt, kind="stable")[:DOUBTFUL_TOKENS], measured.tracks
    segments = [measured.segments[index] for index in worst]
    tokens = [
        Token(segment, tracks.percent, tracks.values[index, :, :4], tracks.ceiling_hz[index])
        for index, segment in zip(worst, segments, strict=True)
    ]
    rows: list[list[Any]] = [["", "audio", "start", "end", "label", "speaker", "doubt", "flagged"]]
    for rank, (index, segment) in enumerate(zip(worst, segments, strict=True), start=1):
        rows.append(
            [
                *(rank, segment.recording.name, f"{segment.start:.3f}", f"{segment.end:.3f}"),
                *(segment.label, segment.speaker, f"{measured.doubt[index]:.2f}"),
                "yes" if measured.flag[index] else "no",
            ]
        )
    caption = "F1 to F4 over each token's spectrogram; dotted lines are its ends"
    section = Section("The most doubtful tokens", tables={"The worst first": rows})
    return section, {caption: partial(draw_tokens, tokens)}
