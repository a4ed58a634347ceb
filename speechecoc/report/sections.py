"""The report of a run."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecoc.bounds import bounds_table
from ..experiment.statistics import reliability
from ..export.fronts import FrameFront, SegmentFront, TableFront
from ..features.extraction import extract_segments
from ..features.pieces import cut, sample_bounds
from ..features.pooled import Pooled
from ..host.records import Segment
from ..host.registry import make
from . import figures
from .page import Section, Sound
from .summary import skipped_table, summary_section

if TYPE_CHECKING:
    from ..experiment.result import Experiment

PLOTTED_TOKENS = 1500
WORST_MISTAKES = 12
LISTED_SKIPS = 500
SOUND_RATE = 16_000


def experiment_sections(run: "Experiment") -> list[Section]:
    metrics, evaluation = run.metrics, run.evaluation
    y = run.dataset.examples.y[evaluation.rows]
    errors = Section("Errors")
    errors.figures["Confusion matrix"] = figures.confusion_matrix(
        np.array(metrics["confusion"]), metrics["classes"]
    )
    if speakers := metrics["speakers"]:
        rates = {name: tally["error"] for name, tally in speakers.items()}
        errors.figures["Errors by speaker"] = figures.speaker_errors(rates, metrics["error"])
        errors.tables["Errors by speaker"] = [["Speaker", "Tested", "Error"]] + [
            [name, speakers[name]["tested"], f"{rates[name]:.1%}"]
            for name in sorted(rates, key=rates.__getitem__, reverse=True)
        ]
    errors.figures["Calibration: a dot's area is its share of the test"] = figures.calibration(
        *reliability(evaluation.probabilities, y)
    )
    picture = _posteriors(run) if run.dataset.utterances is not None else _plane(run)
    sections = [
        summary_section(metrics, run.recipe.task),
        picture,
        errors,
        _mistakes(run),
        _code(run),
    ]
    if metrics["skipped"]:
        caption = f"{metrics['skipped']:,} skipped; metrics.json lists them all"
        sections.append(
            Section(
                "Skipped", tables={caption: skipped_table(metrics["skipped_items"][:LISTED_SKIPS])}
            )
        )
    plugins = [["Kind", "Name", "From", "Version"], *(list(p.values()) for p in metrics["plugins"])]
    sections.append(Section("Plugins", tables={"recipe.toml has their options": plugins}))
    return [section for section in sections if section is not None]


def _plane(run: "Experiment") -> Section | None:
    """The vowel chart or, for other classes, the plane that separates them best."""
    dataset, evaluation, front = run.dataset, run.evaluation, run.dataset.front
    shown = np.sort(np.random.default_rng(0).permutation(len(evaluation.rows))[:PLOTTED_TOKENS])
    rows = evaluation.rows[shown]
    x, y = dataset.examples.x[rows], dataset.examples.y[rows]
    title, names = "Classes", None
    if isinstance(front, SegmentFront) and dataset.labels.select == "vowels":
        title = "Vowel chart"
        segments = [(dataset.items.segments or [])[item] for item in dataset.item[rows]]
        formants = Pooled(extractor=make("extractor", "formants", points=3), pool=None)
        tracks, kept, _ = extract_segments(formants, segments, front.rate, jobs=run.jobs)
        points = np.full((len(rows), 2), np.nan)
        points[kept] = tracks.reshape(len(kept), 3, -1)[:, 1, :2]
        points[points <= 0] = np.nan
    elif isinstance(front, TableFront) and {"F1", "F2"} <= set(front.columns):
        title, points = "Vowel chart", x[:, [front.columns.index(name) for name in ("F1", "F2")]]
    else:
        points, names = (
            _discriminants(np.nan_to_num(x), y),
            ("First discriminant", "Second discriminant"),
        )
    placed = np.isfinite(points).all(axis=1)
    if placed.sum() < 2:
        return None
    classes = np.array(dataset.classes)
    truth, guess = (
        classes[y[placed]].tolist(),
        classes[evaluation.predicted[0, shown][placed]].tolist(),
    )
    caption = (
        f"{title} with decision regions: {placed.sum():,} tested tokens by their true class, with "
        "mistakes circled. The shading shows which answer prevails among the tokens nearby; the "
        "model itself may use more than these two dimensions."
    )
    return Section(title, figures={caption: figures.plane(points[placed], truth, guess, names)})


def _discriminants(x: Any, y: Any) -> Any:
    """Fisher's two best directions, regularised so that they exist for any data."""
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    whitened, spread, _ = np.linalg.svd(np.pad(x, ((0, 0), (0, 2))), full_matrices=False)
    whitened *= spread / np.sqrt(spread**2 + 0.1 * len(x))
    means = np.stack([whitened[y == k].sum(axis=0) / np.sqrt((y == k).sum()) for k in np.unique(y)])
    return whitened @ np.linalg.eigh(means.T @ means)[1][:, :-3:-1] * np.sqrt(len(x))


def _posteriors(run: "Experiment") -> Section:
    dataset, utterances, front = run.dataset, run.dataset.utterances, run.dataset.front
    assert utterances is not None and isinstance(front, FrameFront)
    row = run.evaluation.rows[0]
    index = (
        np.searchsorted(utterances.edges, np.flatnonzero(utterances.rows == row)[0], "right") - 1
    )
    frames = np.arange(*utterances.edges[index : index + 2])[:400]
    pipeline = run.evaluation.folds[run.splits.fold[row]].pipeline
    _, probabilities = pipeline.predict(utterances.x[frames], None, len(dataset.classes), 1)
    truth = np.where(utterances.rows[frames] >= 0, dataset.examples.y[utterances.rows[frames]], -1)
    features, utterance = front.features, utterances.segments[index]
    start = utterance.start + (features.size - features.hop) / 2 / features.rate
    span = replace(utterance, start=start, end=start + len(frames) * features.hop / features.rate)
    figure = figures.posteriors(
        _samples(span, features.rate), features.rate, probabilities, truth, dataset.classes
    )
    caption = (
        f"Posteriors: the test recording {utterance.recording.name}, with its labels in orange"
    )
    return Section("Posteriors", figures={caption: figure})


def _mistakes(run: "Experiment") -> Section | None:
    dataset, evaluation = run.dataset, run.evaluation
    y, guess = dataset.examples.y[evaluation.rows], evaluation.predicted[0]
    wrong = np.flatnonzero(y != guess)
    wrong = wrong[np.argsort(evaluation.probabilities[wrong, y[wrong]], kind="stable")]
    # The frames of one segment are one mistake.
    first = np.unique(dataset.item[evaluation.rows[wrong]], return_index=True)[1]
    worst = wrong[np.sort(first)[:WORST_MISTAKES]]
    if not len(worst):
        return None
    segments = dataset.items.segments
    where = ["Recording", "Start", "End"] if segments else ["Row"]
    table: list[list[Any]] = [
        [*where, "True", "Predicted", "Probability", *["Sound"] * bool(segments)]
    ]
    for index, *place in zip(worst, *run.places(evaluation.rows[worst]), strict=True):
        row: list[Any] = [f"{cell:.3f}" if isinstance(cell, float) else cell for cell in place]
        row += [dataset.classes[y[index]], dataset.classes[guess[index]]]
        row.append(f"{evaluation.probabilities[index, guess[index]]:.3f}")
        if segments:
            recording = segments[dataset.item[evaluation.rows[index]]].recording
            row.append(
                _sound(Segment(recording, place[1] - 0.15, min(place[2], place[1] + 2) + 0.15))
            )
        table.append(row)
    return Section(
        "Worst mistakes", tables={"Where the true class got the least probability": table}
    )


def _code(run: "Experiment") -> Section:
    final = run.evaluation.final
    model = final.pipeline.model
    first = run.evaluation.folds[0]
    assert first.column_errors is not None
    caption = (
        f"Code matrix: with each column's error on the test rows of fold '{run.splits.names[0]}'"
    )
    figure = figures.code_matrix(
        first.pipeline.model.code, first.pipeline.classes, first.column_errors
    )
    # The bounds are about distance decoders; beside another, show Hamming decoding too.
    decoders = {"the recipe's decoder": model.decoder}
    if model.decoder.probabilistic:
        decoders["Hamming decoding of the same classifiers"] = make("decoder", "hamming")
    tables: dict[str, Any] = {
        f"Bounds on the training error (Klautau, Jevtić and Orlitsky, 2002) with {name}": (
            bounds_table(model.code, decoder, final.training_scores)
        )
        for name, decoder in decoders.items()
    }
    return Section("Code", tables=tables, figures={caption: figure})


def _samples(segment: Segment, rate: int) -> Any:
    return next(cut(segment.recording, rate, sample_bounds([segment], rate)))[1]


def _sound(segment: Segment) -> Sound:
    import soundfile

    samples, buffer = _samples(segment, SOUND_RATE), io.BytesIO()
    loudest = max(float(np.abs(samples).max()), 1e-3)
    soundfile.write(buffer, 0.5 * samples / loudest, SOUND_RATE, "PCM_16", format="WAV")
    return Sound(buffer.getvalue())
