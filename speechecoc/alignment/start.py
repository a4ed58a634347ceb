"""The first guess at an utterance's times, before there is any model."""

import re
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..corpus.alphabets import is_silence, kind_of
from .long import LONG_SECONDS, whole_route
from .phones import Inventory
from .routes import NO_WORD, Route, Search
from .words import Word

QUIET_AND_LOUD = (0.05, 0.95)
SPEECH_SHARE = 0.3
"""Speech is what lies this far up from the quiet frames to the loud ones."""
USUAL_SECONDS = 0.08
# Rough levels of the low and the high bands, from 0 for quiet frames to 1 for loud ones.
LEVELS = {
    "silence": (0.05, 0.05),
    "vowel": (0.85, 0.5),
    "sibilant": (0.35, 0.85),
    "sonorant": (0.65, 0.3),
    "other": (0.3, 0.3),
}
LEVEL_SPREAD = 0.2
LOW_BANDS, HIGH_BANDS = slice(1, 8), slice(-4, None)
_SIBILANT = re.compile(r"ch$|jh$|[td]?[szʃʒʂʐɕʑ]", re.IGNORECASE)
_SONORANT = re.compile(r"[mnŋɲlrɹɾwjy]", re.IGNORECASE)


def first_route(
    words: Sequence[Word], decibels: Floats, inventory: Inventory, hop_seconds: float
) -> Route | None:
    if len(decibels) * hop_seconds <= LONG_SECONDS:
        return _evenly(words, decibels, inventory)
    # Even lengths would be seconds off here, which is more than training can mend.
    usual = np.full(len(inventory.classes), USUAL_SECONDS / hop_seconds)
    search = Search(inventory, hop_seconds, 0.5, usual, allows_untranscribed=False)
    return whole_route(search, words, inventory.widened(_by_loudness(decibels, inventory)), None)


def _evenly(words: Sequence[Word], decibels: Floats, inventory: Inventory) -> Route | None:
    """The phones at equal lengths, from the first loud frame to the last."""
    speech = np.flatnonzero(_level(decibels) >= SPEECH_SHARE)
    phones = [phone for word in words if word.variants for phone in word.variants[0]]
    if not phones or not len(speech) or len(phones) + 2 > len(decibels):
        return None
    start, end = max(speech[0], 1), min(max(speech[-1], 2), len(decibels) - 1)
    edges = np.concatenate([[0], np.linspace(start, end, len(phones) + 1), [len(decibels)]])
    columns = np.array([inventory.silence, *map(inventory.column, phones), inventory.silence])
    return Route(["", *phones, ""], np.full(len(columns), NO_WORD), columns, edges)


def _by_loudness(decibels: Floats, inventory: Inventory) -> Floats:
    """Scores from what holds in any language: vowels are loud, and sibilants are high."""
    levels = np.column_stack([_level(decibels[:, bands]) for bands in (LOW_BANDS, HIGH_BANDS)])
    scores = {
        manner: -0.5 * np.sum(((levels - mean) / LEVEL_SPREAD) ** 2, axis=1, dtype=np.float32)
        for manner, mean in LEVELS.items()
    }
    return np.column_stack([scores[_manner(name)] for name in inventory.classes])


def _level(decibels: Floats) -> Floats:
    level = decibels.mean(axis=1)
    quiet, loud = np.quantile(level, QUIET_AND_LOUD)
    return (level - quiet) / max(loud - quiet, 1.0)


def _manner(phone: str) -> str:
    if is_silence(phone):
        return "silence"
    if (kind_of(phone, "arpabet") or kind_of(phone, "ipa") or kind_of(phone, "sampa")) == "vowel":
        return "vowel"
    if _SIBILANT.match(phone):
        return "sibilant"
    return "sonorant" if _SONORANT.match(phone) else "other"
