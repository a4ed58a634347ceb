"""What a recipe makes of a corpus before any features: its rate, its band and its copies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..corpus.checking import nothing_usable
from ..corpus.utterances import by_recording
from ..features.augmenting import Copy, copies_of
from ..host.records import Corpus, Segment, Skipped
from ..recipe.schema import AudioRecipe
from .recordings import LEAST_BAND_SHARE, band_or_rate_hz, spread, without_recordings

# Up to this share of recordings with too low a rate are strays; more set the model's rate.
STRAY_SHARE = 0.05
BAND_SAMPLE_FILES = 30
# If this share of the training audio is narrow, the model has learned that band too.
NARROW_SHARE = 0.1


class Sound(NamedTuple):
    """What a model hears."""

    rate: int
    band_hz: float


def usable_audio(recipe: AudioRecipe, corpus: Corpus) -> tuple[Corpus, Sound]:
    """The corpus with only the labelled segments that have the model's band."""
    corpus = labelled_only(corpus)
    rates = {r: audio_info(r.path).rate for r in by_recording(corpus.segments)}
    least = min(recipe.sample_rate, sorted(rates.values())[int(STRAY_SHARE * len(rates))])
    rate, notes = _required_rate(recipe) or least, []
    least = min(least, rate)
    if rate < recipe.sample_rate and rate == least:
        notes.append(f"The model works at {rate} Hz, because the recordings hold no more.")
    causes = {
        recording: f"sampled at {own} Hz, so the band up to {least // 2} Hz is missing"
        for recording, own in rates.items()
        if own < least
    }
    skipped = [Skipped.of(s, causes[s.recording]) for s in corpus.segments if s.recording in causes]
    corpus = without_recordings(corpus, causes)
    corpus = replace(corpus, skipped=corpus.skipped + skipped, notes=corpus.notes + notes)
    return corpus, Sound(rate, min(_band_hz(corpus), least / 2))


def with_copies(sound: Sound, copies: Sequence[Copy]) -> Sound:
    """A model that trains on narrowed copies has learned their band."""
    bands = filter(None, (copy.augmenter.lowest_band_hz for copy in copies))
    return sound._replace(band_hz=min([sound.band_hz, *bands]))


def labelled_only(corpus: Corpus) -> Corpus:
    """With the other segments among the skipped."""
    skipped = corpus.skipped + [Skipped.of(s, "no label") for s in corpus.segments if not s.label]
    segments = [segment for segment in corpus.segments if segment.label]
    if not segments:
        raise nothing_usable("no segment is usable", skipped)
    heard = by_recording(segments)
    utterances = [utterance for utterance in corpus.utterances if utterance.recording in heard]
    return replace(corpus, segments=segments, utterances=utterances, skipped=skipped)


def training_copies(
    recipe: AudioRecipe, segments: Sequence[Segment], notes: list[str]
) -> list[Copy]:
    copies = copies_of(recipe.augmenters)
    hours = sum(segment.seconds for segment in segments) / 3600
    if copies and hours > recipe.augment.up_to_hours:
        notes.append(f"With {hours:.1f} hours of speech, the training data was not augmented.")
        return []
    return copies


def _required_rate(recipe: AudioRecipe) -> int | None:
    rates = {key: rate for key, each in recipe.features.items() if (rate := each.required_rate)}
    if len(set(rates.values())) > 1:
        needs = " and ".join(f"features.{key} needs {rate} Hz" for key, rate in rates.items())
        raise InputError(f"{needs}, but a model has one sample rate")
    return next(iter(rates.values()), None)


def _band_hz(corpus: Corpus) -> float:
    recordings = spread(list(by_recording(corpus.segments)), BAND_SAMPLE_FILES)
    bands = [band_or_rate_hz(recording) for recording in recordings]
    low, usual = np.quantile(bands, [NARROW_SHARE, 0.5], method="lower").tolist()
    return round(low if low < LEAST_BAND_SHARE * usual else usual)
