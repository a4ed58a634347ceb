"""The report of a test."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints
from ..features.pieces import cut, sample_bounds
from ..host.records import Segment
from ..tasks.exhibits import Posteriors, Tokens
from ..tasks.rows import Tested
from . import figures
from .page import Section, Sound
from .statistics import reliability
from .summary import skipped_table, summary_section
from .suspects import speaker_table

WORST_MISTAKES = 12
LISTED_SKIPS = 500
SOUND_RATE = 16_000
SOUND_MARGIN_SECONDS = 0.15
LONGEST_SOUND_SECONDS = 2


def sections_of_test(
    tested: Tested, metrics: Mapping[str, Any], jobs: int | None, more: list[Section]
) -> list[Section]:
    exhibit = tested.corpus.exhibit(tested, jobs)
    sections = [
        summary_section(metrics, tested.corpus.unit),
        _plane(tested, exhibit) if isinstance(exhibit, Tokens) else _posteriors(tested, exhibit),
        _errors(tested, metrics),
        _mistakes(tested),
        *more,
        _skipped(metrics),
        _plugins(metrics["plugins"]),
    ]
    return [section for section in sections if section is not None]


def _errors(tested: Tested, metrics: Mapping[str, Any]) -> Section:
    errors = Section("Errors")
    errors.figures["Confusion matrix"] = figures.confusion_matrix(
        np.array(metrics["confusion"]), metrics["classes"]
    )
    if metrics["speakers"]:
        likely, errors.tables["Errors by speaker"] = speaker_table(tested)
        caption = "Errors by speaker: each drawn towards the mean, the more so with few tokens"
        errors.figures[caption] = figures.speaker_errors(likely, metrics["error"])
    errors.figures["Calibration: a dot's area is its share of the test"] = figures.calibration(
        *reliability(tested.probabilities, tested.y)
    )
    return errors


def _plane(tested: Tested, tokens: Tokens) -> Section | None:
    """The vowel chart or, for other classes, the plane that separates them best."""
    y, classes = tested.y[tokens.shown], np.array(tested.corpus.classes)
    title, names, points = "Vowel chart", None, tokens.values
    if not tokens.are_formants:
        title, names = "Classes", ("First discriminant", "Second discriminant")
        points = _discriminants(tokens.values, y)
    placed = np.isfinite(points).all(axis=1)
    if placed.sum() < 2:
        return None
    truth, guess = classes[y[placed]], classes[tested.predicted[tokens.shown][placed]]
    caption = (
        f"{title} with decision regions: {placed.sum():,} tested tokens by their true class, with "
        "mistakes circled. The shading shows which answer prevails among the tokens nearby; the "
        "model itself may use more than these two dimensions."
    )
    figure = figures.plane(points[placed], truth.tolist(), guess.tolist(), names)
    return Section(title, figures={caption: figure})


def _discriminants(x: Floats, y: Ints) -> Floats:
    """Fisher's two best directions, regularised so that they exist for any data."""
    x = np.pad((x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12), ((0, 0), (0, 2)))
    # With more features than tokens any classes would seem to lie apart, so only the strongest
    # directions are kept.
    variances, directions = np.linalg.eigh(x.T @ x if x.shape[1] <= len(x) else x @ x.T)
    kept = slice(-max(len(x) // 8, 2), None)
    variances = np.maximum(variances[kept], 0)
    whitened = (
        x @ directions[:, kept] if x.shape[1] <= len(x) else directions[:, kept] * variances**0.5
    )
    whitened /= np.sqrt(variances + 0.1 * len(x))
    means = np.stack([whitened[y == k].sum(axis=0) / np.sqrt((y == k).sum()) for k in np.unique(y)])
    return whitened @ np.linalg.eigh(means.T @ means)[1][:, :-3:-1] * np.sqrt(len(x))


def _posteriors(tested: Tested, shown: Posteriors) -> Section:
    figure = figures.posteriors(
        shown.audio, shown.rate, shown.probabilities, shown.truth, tested.corpus.classes
    )
    caption = f"Posteriors: the test recording {shown.name}, with its labels in orange"
    return Section("Posteriors", figures={caption: figure})


def _mistakes(tested: Tested) -> Section | None:
    corpus, y, guess = tested.corpus, tested.y, tested.predicted
    wrong = np.flatnonzero(y != guess)
    wrong = wrong[np.argsort(tested.probabilities[wrong, y[wrong]], kind="stable")]
    # The frames of one segment are one mistake.
    first = np.unique(tested.item[wrong], return_index=True)[1]
    worst = wrong[np.sort(first)[:WORST_MISTAKES]]
    if not len(worst):
        return None
    header = [*map(str.title, corpus.place_header), "True", "Predicted", "Probability", "Sound"]
    table = []
    for index, *place in zip(worst, *corpus.places(tested.rows[worst]), strict=True):
        row = [f"{cell:.3f}" if isinstance(cell, float) else cell for cell in place]
        row += [corpus.classes[y[index]], corpus.classes[guess[index]]]
        row.append(f"{tested.probabilities[index, guess[index]]:.3f}")
        if (segment := corpus.sound(tested.rows[index])) is not None:
            row.append(_sound(segment))
        table.append(row)
    caption = "Where the true class got the least probability"
    return Section("Worst mistakes", tables={caption: [header[: len(table[0])], *table]})


def _skipped(metrics: Mapping[str, Any]) -> Section | None:
    if not metrics["skipped"]:
        return None
    caption = f"{metrics['skipped']:,} skipped; metrics.json lists them all"
    return Section(
        "Skipped", tables={caption: skipped_table(metrics["skipped_items"][:LISTED_SKIPS])}
    )


def _plugins(plugins: list[dict[str, Any]]) -> Section:
    table = [["Kind", "Name", "From", "Version"]]
    table += [[each[key] for key in ("kind", "name", "owner", "version")] for each in plugins]
    notes = [
        f"{each['name']} uses " + ", ".join(f"{key} {value}" for key, value in each["uses"].items())
        for each in plugins
        if "uses" in each
    ]
    return Section("Plugins", notes, {"The recipe has their options": table})


def _sound(segment: Segment) -> Sound:
    import soundfile

    end = segment.start + min(segment.seconds, LONGEST_SOUND_SECONDS) + SOUND_MARGIN_SECONDS
    heard = replace(segment, start=segment.start - SOUND_MARGIN_SECONDS, end=end)
    _, samples = next(cut(heard.recording, SOUND_RATE, sample_bounds([heard], SOUND_RATE)))
    loudest, buffer = max(float(np.abs(samples).max()), 1e-3), io.BytesIO()
    soundfile.write(buffer, 0.5 * samples / loudest, SOUND_RATE, "PCM_16", format="WAV")
    return Sound(buffer.getvalue())
