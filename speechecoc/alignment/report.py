"""The page that shows which alignments to check."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..features.pieces import cut
from ..host.records import Skipped
from ..report.page import Section, write_page
from ..report.spectrogram import RATE, draw_spectrogram
from .aligned import LEAST_CONFIDENCE, Aligned
from .words import Word

SHOWN_UTTERANCES, SHOWN_ROWS = 6, 200
SHOWN_SECONDS = 4.0
SPECTROGRAM_FRAMES = 800
WORDS_IN_A_ROW = 5


def write_report(
    path: Path,
    title: str,
    results: Sequence[Aligned],
    guessed: Counter[Word],
    skipped: Sequence[Skipped],
    notes: Sequence[str],
) -> None:
    ranked = sorted(results, key=lambda result: (not result.problems, result.confidence))
    flagged = [result for result in ranked if result.problems]
    counts = (
        f"{len(results):,} utterances with {sum(len(each.words) for each in results):,} words, of "
        f"median confidence {np.median([each.confidence for each in results]):.2f}. "
        f"{len(flagged):,} are flagged."
    )
    meaning = (
        "Confidence is 1 if each frame's phone is the one that the model hears best, and 0 if the "
        f"words fit no better than chance phones would. Below {LEAST_CONFIDENCE} it is flagged."
    )
    flags = [
        [u.recording.name, f"{u.start:.2f}", f"{each.confidence:.2f}", "; ".join(each.problems)]
        for each in flagged
        for u in [each.utterance]
    ]
    guesses = [
        [word.label, count, " | ".join(map(" ".join, word.variants)) or "any speech"]
        for word, count in guessed.most_common()
    ]
    causes = [[s.file, "" if s.start is None else f"{s.start:.2f}", s.cause] for s in skipped]
    caption = "The weakest stretch of each: words above, with their confidence, and phones below"
    sections = [
        Section("Summary", [counts, meaning, *notes]),
        *_table("Flagged", ["audio", "start", "confidence", "problem"], flags),
        Section("The worst utterances", figures={caption: _figure(ranked[:SHOWN_UTTERANCES])}),
        *_table("Guessed pronunciations", ["word", "count", "phones"], guesses),
        *_table("Skipped", ["file", "start", "cause"], causes, len(causes)),
    ]
    write_page(path, title, sections)


def _table(
    title: str, header: list[str], rows: Sequence[Sequence[object]], most: int = SHOWN_ROWS
) -> list[Section]:
    caption = f"The first {most} of {len(rows):,}" if len(rows) > most else f"All {len(rows):,}"
    return [Section(title, tables={caption: [header, *map(list, rows[:most])]})] if rows else []


def _figure(results: Sequence[Aligned]) -> Figure:
    figure, margin = Figure(figsize=(11, 2.6 * len(results))), 0.14 / len(results)
    figure.subplots_adjust(left=0.07, right=0.99, bottom=margin, top=1 - margin, hspace=0.4)
    for axes, result in zip(
        figure.subplots(len(results), squeeze=False)[:, 0], results, strict=True
    ):
        _draw(axes, result)
    return figure


def _draw(axes: Axes, result: Aligned) -> None:
    span, (start, end) = result.utterance, _weakest(result)
    bounds = np.array([[round(start * RATE), round(end * RATE) + 2]])
    _, samples = next(cut(span.recording, RATE, bounds))
    draw_spectrogram(axes, samples, start, end, SPECTROGRAM_FRAMES)
    top = RATE / 2
    axes.set(xlim=(start, end), ylim=(-0.14 * top, 1.26 * top), ylabel="Hz")
    axes.set_yticks(np.linspace(0, top, 3))
    axes.set_title(f"{span.recording.name}, confidence {result.confidence:.2f}", y=1.0)
    words = [word for word in result.words if word.end > start and word.start < end]
    phones = [phone for word in words for phone in word.phones]
    axes.vlines([t for word in words for t in (word.start, word.end)], 0, 1.26 * top, "C0", lw=0.8)
    axes.vlines([t for phone in phones for t in phone[:2]], -0.14 * top, top, "C1", lw=0.4)
    labels = [(w.start, w.end, f"{w.label}\n{w.confidence:.2f}", 1.13 * top) for w in words]
    for left, right, text, height in [*labels, *((*phone, -0.07 * top) for phone in phones)]:
        axes.text((left + right) / 2, height, text, ha="center", va="center", size=7, clip_on=True)


def _weakest(result: Aligned) -> tuple[float, float]:
    """The start and end of the seconds to show."""
    span, start = result.utterance, result.utterance.start
    if result.words:
        row = np.ones(min(WORDS_IN_A_ROW, len(result.words)))
        sums = np.convolve([word.confidence for word in result.words], row, "valid")
        start = result.words[int(sums.argmin()) + len(row) // 2].start - SHOWN_SECONDS / 2
    end = span.start + span.seconds
    start = max(min(start, end - SHOWN_SECONDS), span.start)
    return start, min(start + SHOWN_SECONDS, end)
