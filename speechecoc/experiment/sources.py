"""From a recipe's corpus to its dataset."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..corpus.checking import check_segments, nothing_usable
from ..corpus.labels import Labels
from ..corpus.opening import open_corpus
from ..ecoc.matrix import require_classes
from ..export.fronts import SegmentFront, TableFront
from ..features.extraction import extract_segments
from ..features.pooled import SideBySide
from ..host.examples import Examples
from ..host.protocols import SpeakerTransform
from ..host.records import Corpus, Segment, Skipped, Table
from ..recipe.schema import Recipe
from .dataset import Dataset, Items, class_indices

# Up to this share of recordings with too low a rate are strays; more set the model's rate.
STRAY_SHARE = 0.05


def read_source(recipe: Recipe, path: Path) -> Corpus | Table:
    source = open_corpus(path, recipe.corpus.reader)
    if isinstance(source, Table) != (recipe.task == "table"):
        have, use = ("a table", "table") if isinstance(source, Table) else ("recordings", "vowels")
        raise InputError(
            f"{path} holds {have}, which a {recipe.task} recipe cannot use; try '{use}'"
        )
    return source


def table_dataset(recipe: Recipe, table: Table) -> Dataset:
    if table.labels is None:
        raise InputError("the table has no labels")
    labels = recipe.labels.resolved(table.labels)
    names = {label: labels.classify(label) for label in set(table.labels)}
    kept = [row for row, label in enumerate(table.labels) if names[label] is not None]
    speakers, folds, splits = (
        [column[row] or None if column else None for row in kept]
        for column in (table.speakers, table.folds, table.splits)
    )
    items = Items([str(names[table.labels[row]]) for row in kept], speakers, folds, splits)
    require_classes(items.labels)
    classes, y = class_indices(items.labels)
    levels = tuple(len(table.categories.get(column, ())) for column in table.columns)
    # Rounded as the exported model's input will be.
    x = table.x[kept].astype(np.float32).astype(np.float64)
    front = TableFront(table.columns, table.categories, np.array(kept))
    examples = Examples(x, y, levels=levels)
    return Dataset(
        front,
        items,
        labels,
        sorted(names),
        classes,
        examples,
        np.arange(len(y)),
        len(y),
        [*table.skipped],
        [*table.notes],
    )


def prepare_corpus(recipe: Recipe, corpus: Corpus) -> tuple[Corpus, Labels, int]:
    """The corpus with only usable labelled segments, its label rules, and the model's rate."""
    corpus = check_segments(corpus)
    segments, skipped, notes = [], list(corpus.skipped), list(corpus.notes)
    rates = {path: audio_info(path).rate for path in {s.recording.path for s in corpus.segments}}
    rate = recipe.sample_rate
    if rates and (usual := sorted(rates.values())[int(STRAY_SHARE * len(rates))]) < rate:
        rate = usual
        notes.append(f"The model works at {rate} Hz, because the recordings hold no more.")
    for segment in corpus.segments:
        if segment.label is None:
            skipped.append(Skipped.of(segment, "no label"))
        elif (own := rates[segment.recording.path]) < rate:
            skipped.append(
                Skipped.of(
                    segment, f"sampled at {own} Hz, so the band up to {rate // 2} Hz is missing"
                )
            )
        else:
            segments.append(segment)
    if not segments:
        raise nothing_usable("no segment is usable", skipped)
    labels = recipe.labels.resolved(str(segment.label) for segment in segments)
    return replace(corpus, segments=segments, skipped=skipped, notes=notes), labels, rate


def augmentation_speeds(recipe: Recipe, segments: list[Segment], notes: list[str]) -> list[float]:
    hours = sum(segment.seconds for segment in segments) / 3600
    if recipe.augment.speeds and hours > recipe.augment.up_to_hours:
        notes.append(f"With {hours:.1f} hours of speech, the training data was not augmented.")
        return []
    return [speed for speed in recipe.augment.speeds if speed != 1]


def segment_dataset(recipe: Recipe, corpus: Corpus, jobs: int) -> Dataset:
    corpus, labels, rate = prepare_corpus(recipe, corpus)
    counts = Counter(str(segment.label) for segment in corpus.segments)
    names = {label: labels.classify(label) for label in counts}
    if others := sorted(label for label, name in names.items() if name is None):
        total = sum(counts[label] for label in others)
        corpus.notes.append(f"Not selected: {total:,} segments labelled {' '.join(others)}.")
    segments = [replace(s, label=name) for s in corpus.segments if (name := names[str(s.label)])]
    require_classes([str(segment.label) for segment in segments])
    if any(isinstance(step, SpeakerTransform) for step in recipe.transforms.values()):
        speakers = {segment.speaker for segment in segments}
        if None in speakers or len(speakers) < 2:
            raise InputError("speaker normalisation needs every segment's speaker, and two or more")
    extractor = SideBySide(extractors=tuple(recipe.features.values()))  # type: ignore[arg-type]
    x, kept, skipped = extract_segments(extractor, segments, rate, jobs=jobs)
    finite = np.isfinite(x).all(axis=1)
    skipped += [
        Skipped.of(segments[index], "its features are not finite") for index in kept[~finite]
    ]
    segments = [segments[index] for index in kept[finite]]
    if not segments:
        raise nothing_usable("no segment is usable", skipped)
    parts, item = [x[finite]], [np.arange(len(segments))]
    for speed in augmentation_speeds(recipe, segments, corpus.notes):
        x, kept, _ = extract_segments(extractor, segments, rate, jobs=jobs, speed=speed)
        finite = np.isfinite(x).all(axis=1)
        parts.append(x[finite])
        item.append(kept[finite])
    items, rows = Items.of(segments), np.concatenate(item)
    classes, y = class_indices(items.labels)
    copies = np.repeat(np.arange(len(item)), list(map(len, item)))
    examples = Examples(np.concatenate(parts), y[rows])
    front = SegmentFront(extractor, rate)
    return Dataset(
        front,
        items,
        labels,
        sorted(names),
        classes,
        examples,
        rows,
        len(segments),
        corpus.skipped + skipped,
        corpus.notes,
        copies=copies,
    )
