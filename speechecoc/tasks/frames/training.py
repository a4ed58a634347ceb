"""From a corpus to a frame recipe's dataset."""

from dataclasses import replace

from ...corpus.selection import Selection
from ...corpus.utterances import frame_spans
from ...ecoc.matrix import require_classes
from ...features.frames import FrameFeatures
from ...features.grid import FrameGrid
from ...host.examples import Examples
from ...host.records import Corpus
from ...recipe.schema import FrameRecipe, Recipe
from ..dataset import Dataset
from ..training_audio import training_copies, usable_audio, with_copies
from .extraction import Extraction
from .graph import FrameFront
from .labelling import Timeline
from .retaking import NON_SPEECH_SECONDS, FrameRetaker
from .rows import FrameRows

NON_SPEECH_SHARE = 0.1
"""The most that non-speech adds to the training frames."""


def frame_dataset(recipe: Recipe, corpus: Corpus, jobs: int) -> Dataset:
    assert isinstance(recipe, FrameRecipe)
    corpus, sound = usable_audio(recipe, corpus)
    selection = Selection.of(recipe.labels, (segment.label for segment in corpus.segments))
    timeline = Timeline(corpus, selection)
    require_classes(timeline.classes)
    features = frame_features(recipe, sound.rate)
    extraction = Extraction(features, timeline, jobs)

    recorded, skipped = extraction.add(frame_spans(corpus))
    corpus = replace(corpus, skipped=corpus.skipped + skipped)
    rows = FrameRows.of(corpus, selection, timeline, features.grid, recorded)
    copies = training_copies(recipe, corpus.segments, rows.notes)
    for copy in copies:
        extraction.add(rows.spans, copy)
    if features.transforms:
        # Normalised on its own, as in a long pause, noise looks nothing like the silence beside
        # speech. Training therefore also hears pauses as utterances of their own.
        extraction.add(timeline.pauses())
    retaker = FrameRetaker(features, timeline, rows, jobs)
    if recipe.known and timeline.silence in rows.classes:
        # A recognizer reads only the likelihoods, so to it a hum or a click must be silence.
        seconds = NON_SPEECH_SHARE * len(extraction.store) * recipe.frames.hop_seconds
        pieces, sounds = retaker.non_speech(min(seconds, NON_SPEECH_SECONDS))
        for copy in sounds:
            extraction.add_as_silence(pieces, copy)
    found = extraction.finish(rows.classes)
    assert found is not None
    x, y, item = found

    groups = rows.items.groups.numbers[item]
    band_hz = with_copies(sound, copies).band_hz
    return Dataset(
        rows=rows,
        front=FrameFront(features, band_hz, recipe.frames.acoustic_scale, rows),
        examples=Examples(x, y, None, groups, groups),
        item=item,
        on_disk=extraction.store.on_disk,
        outsiders=retaker.outsiders() if recipe.known else None,
        retake=retaker,
    )


def frame_features(recipe: FrameRecipe, rate: int) -> FrameFeatures:
    frames = recipe.frames
    grid = FrameGrid(rate, round(frames.window_seconds * rate), round(frames.hop_seconds * rate))
    return FrameFeatures(recipe.extractors, recipe.frame_transforms, frames.offsets, grid)
