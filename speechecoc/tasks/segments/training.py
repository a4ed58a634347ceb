"""From a corpus to a segment recipe's dataset."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Ints
from ...base.errors import InputError
from ...corpus.selection import Selection
from ...ecoc.matrix import require_classes
from ...features.augmenting import Copy
from ...features.of_segments import segment_rows
from ...features.pooled import SegmentFeatures
from ...features.store import RowStore
from ...host.examples import Examples, LazyRows
from ...host.records import Corpus, Segment, Skipped
from ...recipe.schema import Recipe, SegmentRecipe
from ..dataset import Dataset
from ..training_audio import training_copies, usable_audio, with_copies
from .graph import SegmentFront
from .retaking import SegmentRetaker
from .rows import SegmentRows, selected


def segment_dataset(recipe: Recipe, corpus: Corpus, jobs: int) -> Dataset:
    assert isinstance(recipe, SegmentRecipe)
    corpus, sound = usable_audio(recipe, corpus)
    selection = Selection.of(recipe.labels, corpus.segments)
    require_classes(selection.names)
    chosen = selected(corpus, selection)
    segments = [corpus.segments[index] for index in chosen]
    if recipe.normalises_speakers:
        _require_speakers(segments)

    features, store = SegmentFeatures(tuple(recipe.features.values()), sound.rate), RowStore()
    kept, places, skipped = _extract(features, segments, None, store, jobs)
    corpus = replace(corpus, skipped=corpus.skipped + skipped)
    rows = SegmentRows.of(corpus, selection, chosen[kept].tolist(), sound.rate)
    passes = [(rows.item, places)]
    copies = training_copies(recipe, rows.segments, rows.notes)
    for copy in copies:
        passes.append(_extract(features, rows.segments, copy, store, jobs)[:2])
    store.finish()

    item, places = (np.concatenate(parts) for parts in zip(*passes, strict=True))
    x = LazyRows(lambda wanted: store.take(places[wanted]), len(places))
    groups = rows.items.groups.numbers[item]
    copy_numbers = np.repeat(np.arange(len(passes)), [len(own) for own, _ in passes])
    voices = groups + copy_numbers * (groups.max() + 1)
    examples = Examples(x if store.on_disk else np.asarray(x), rows.y[item], None, groups, voices)
    retaker = SegmentRetaker(features, rows, recipe.normalises_speakers, jobs)
    unselected = [s for s in corpus.segments if not selection.classes[str(s.label)]]
    return Dataset(
        rows=rows,
        front=SegmentFront(features, with_copies(sound, copies).band_hz, rows, examples),
        examples=examples,
        item=item,
        on_disk=store.on_disk,
        outsiders=retaker.outsiders(unselected) if recipe.known else None,
        retake=retaker,
    )


def _require_speakers(segments: list[Segment]) -> None:
    speakers = {segment.speaker for segment in segments}
    if None in speakers or len(speakers) < 2:
        raise InputError("speaker normalisation needs every segment's speaker, and two or more")


def _extract(
    features: SegmentFeatures,
    segments: list[Segment],
    copy: Copy | None,
    store: RowStore,
    jobs: int,
) -> tuple[Ints, Ints, list[Skipped]]:
    """The segments that have features, where those are in the store, and the others' causes."""
    skipped: list[Skipped] = []
    places = np.full(len(segments), -1)
    for indices, values in segment_rows(features, segments, skipped, jobs=jobs, copy=copy):
        finite = np.isfinite(values).all(axis=1)
        skipped += [
            Skipped.of(segments[i], "its features are not finite") for i in indices[~finite]
        ]
        places[indices[finite]] = len(store) + np.arange(finite.sum())
        store.append(values[finite])
    kept = np.flatnonzero(places >= 0)
    return kept, places[kept], skipped
