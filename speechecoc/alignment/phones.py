"""Which of a model's classes scores each phone of a lexicon."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError, listed
from ..corpus.alphabets import is_silence, kind_of, without_stress
from .words import Word

SILENCE = "sil"
LEAST_TOKENS = 10
"""A rarer phone is trained together with its plain letter."""
MOST_UNKNOWN_SHARE = 0.2
# Speech whose phones are unknown gets the mean score of this share of the classes, the best of each
# frame. That is below the right phones' score, and above that of a pause or a stretched phone.
ANY_SPEECH_SHARE = 0.5


@dataclass(frozen=True)
class Inventory:
    """Scores have a column for each class, one for any speech, and one for that or silence."""

    classes: Sequence[str]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.classes)}

    @cached_property
    def silence(self) -> int:
        found = [index for index, name in enumerate(self.classes) if is_silence(name)]
        if not found:
            raise InputError("the model has no class for silence, so it cannot align")
        return self._numbers.get(SILENCE, found[0])

    @property
    def any_speech(self) -> int:
        return len(self.classes)

    @property
    def any_sound(self) -> int:
        return len(self.classes) + 1

    def column(self, phone: str) -> int:
        for form in _forms(phone):
            if form in self._numbers:
                return self._numbers[form]
        return self.any_speech

    def widened(self, log_likelihoods: Floats) -> Floats:
        """With the two further columns, and 0 as the best of each frame."""
        scores = log_likelihoods - log_likelihoods.max(axis=1, keepdims=True)
        best = max(round(ANY_SPEECH_SHARE * len(self.classes)), 2)
        speech = np.partition(scores, -best, axis=1)[:, -best:].mean(axis=1)
        return np.column_stack([scores, speech, np.maximum(speech, scores[:, self.silence])])

    def unknown(self, scripts: Iterable[Sequence[Word]]) -> list[str]:
        """The phones that have no class. An error if they are so many that no result would hold."""
        counts = phone_counts(scripts)
        missing = [p for p, _ in counts.most_common() if self.column(p) == self.any_speech]
        if sum(counts[phone] for phone in missing) > MOST_UNKNOWN_SHARE * counts.total():
            raise InputError(
                f"the model lacks the lexicon's phones {listed(missing, 12, ' ')}; its own are "
                f"{listed(self.classes, 12, ' ')}. Give --lexicon as when it was trained, or leave "
                "out --model to train a new one"
            )
        return missing


def phone_counts(scripts: Iterable[Sequence[Word]]) -> Counter[str]:
    return Counter(p for words in scripts for w in words for phones in w.variants for p in phones)


def classes_for(scripts: Iterable[Sequence[Word]]) -> list[str]:
    """What to train: silence, and the phones without their stress."""
    counts: Counter[str] = Counter()
    for phone, count in phone_counts(scripts).items():
        counts[_unstressed(phone)] += count
    names = {name if n >= LEAST_TOKENS else _plain(name) for name, n in counts.items()}
    return sorted(names | {SILENCE})


@cache
def _forms(phone: str) -> tuple[str, ...]:
    """From the most exact."""
    unstressed = _unstressed(phone)
    # TIMIT writes in small letters what CMUdict writes in capitals.
    other_case = (unstressed.swapcase(),) if kind_of(phone, "arpabet") else ()
    return phone, unstressed, _plain(unstressed), *other_case


def _unstressed(phone: str) -> str:
    return without_stress(without_stress(phone, "arpabet"), "ipa")


def _plain(phone: str) -> str:
    marks = ("Mn", "Lm", "Sk")
    letters = unicodedata.normalize("NFD", phone)
    return "".join(c for c in letters if unicodedata.category(c) not in marks) or phone
