"""From a corpus's labels to the classes of a model."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from ..base.errors import InputError, listed
from ..host.plugin import Plugin
from . import alphabets
from .alphabets import Alphabet

# Lee and Hon (1989). The glottal stop is dropped.
_TIMIT_48 = {
    "ax-h": "ax",
    "axr": "er",
    "em": "m",
    "eng": "ng",
    "hv": "hh",
    "nx": "n",
    "ux": "uw",
    **dict.fromkeys(("pcl", "tcl", "kcl"), "cl"),
    **dict.fromkeys(("bcl", "dcl", "gcl"), "vcl"),
    "h#": "sil",
    "pau": "sil",
    "q": "",
}
_48_TO_39 = {
    "ao": "aa",
    "ax": "ah",
    "el": "l",
    "en": "n",
    "ix": "ih",
    "zh": "sh",
    **dict.fromkeys(("cl", "vcl", "epi"), "sil"),
}
FOLDINGS = {
    "timit48": _TIMIT_48,
    "timit39": _48_TO_39 | {phone: _48_TO_39.get(to, to) for phone, to in _TIMIT_48.items()},
}
# No language has more vowels; a larger inventory without consonants is one of words.
MAX_OWN_VOWELS = 100

_is_vowel = lru_cache(4096)(alphabets.is_vowel)
_without_stress = lru_cache(4096)(alphabets.without_stress)


class Labels(Plugin):
    """Which labels are used, and the class of each. Stress is folded first, then ``map``."""

    select: str | list[str] = "all"
    """``"all"``, ``"vowels"``, a list of labels, or a regular expression for the whole label."""
    alphabet: Literal["auto", "arpabet", "ipa", "sampa"] = "auto"
    fold_stress: bool = False
    """Whether ``AA1`` and ``AA0``, or ``ˈa`` and ``a``, are one class."""
    map: Literal["timit48", "timit39"] | dict[str, str] | None = None
    """A class for each label. Others stay as they are, and ``""`` leaves a label out."""
    silence: str | None = None
    """The class of silence. By default, a usual name such as ``sil`` if the corpus has one."""
    own_vowels: list[str] | None = None
    """Classes that are vowels whatever the alphabet says."""

    def __post_init__(self) -> None:
        if isinstance(self.select, str):
            try:
                re.compile(self.select)
            except re.error as error:
                raise InputError(
                    f"select: '{self.select}' is not a regular expression ({error}); "
                    "give labels that hold such signs as a list"
                ) from None

    def resolved(self, labels: Iterable[str]) -> "Labels":
        """These options with nothing left automatic, given the labels of a corpus."""
        found = sorted({_composed(label) for label in labels if label})
        fixed = replace(self)
        if self.alphabet == "auto":
            fixed.alphabet = alphabets.guess_alphabet([self._mapped(label) for label in found])
        if self.select == "vowels" and self.own_vowels is None:
            fixed.own_vowels = fixed._own_vowels(found)
        fixed.silence = self.silence or fixed.silence_label(found)
        if found and not any(fixed.classify(label) for label in found):
            raise InputError(
                f"labels.select = {self.select!r} matches no label. "
                f"The labels found are: {listed(found, 80)}"
            )
        return fixed

    def reapplied(self, labels: Iterable[str]) -> "Labels":
        """A model's resolved options, for a corpus that may spell its phones differently."""
        found = sorted({_composed(label) for label in labels if label})
        mapped = [self._mapped(label) for label in found]

        def explained(alphabet: Alphabet) -> int:
            tests = (alphabets.is_vowel, alphabets.is_consonant)
            return sum(any(test(name, alphabet) for test in tests) for name in mapped)

        guess = alphabets.guess_alphabet(mapped)
        fixed = replace(self)
        if self.alphabet == "auto" or explained(guess) > explained(self.alphabet):
            fixed.alphabet = guess
        if self.select == "vowels":
            fixed.own_vowels = sorted({*(self.own_vowels or ()), *fixed._own_vowels(found)})
        return fixed.resolved(found)

    def classify(self, label: str) -> str | None:
        """The class of a label, or ``None`` if it is not selected."""
        label = _composed(label)
        name = self._class(label)
        if not name or self.select == "all":
            return name or None
        if self.select == "vowels":
            chosen = name in (self.own_vowels or ()) or _is_vowel(name, self._alphabet(name))
        elif isinstance(self.select, str):
            chosen = any(re.fullmatch(_composed(self.select), text) for text in (label, name))
        else:
            chosen = any(_composed(wanted) in (label, name) for wanted in self.select)
        return name if chosen else None

    def silence_label(self, labels: Iterable[str]) -> str | None:
        """The class of the corpus's own label for silence, if it has one."""
        classes = sorted({self._class(_composed(label)) for label in set(labels) if label})
        if self.silence is not None:
            return self.silence if self.silence in classes else None
        usual = (name for known in alphabets.SILENCES for name in classes if name.lower() == known)
        return next(usual, None)

    def _alphabet(self, label: str) -> Alphabet:
        return alphabets.guess_alphabet([label]) if self.alphabet == "auto" else self.alphabet

    def _class(self, label: str) -> str:
        if self.fold_stress and not (isinstance(self.map, dict) and label in self.map):
            label = _without_stress(label, self._alphabet(label))
        return self._mapped(label)

    def _mapped(self, label: str) -> str:
        if isinstance(self.map, str):
            phone = _without_stress(label, "arpabet").lower()
            return FOLDINGS[self.map].get(phone, phone)
        if self.map is None:
            return label
        keys = (label, unicodedata.normalize("NFD", label))
        return next((_composed(self.map[key]) for key in keys if key in self.map), label)

    def _own_vowels(self, labels: list[str]) -> list[str]:
        """The classes that the alphabet misses, if the inventory is vowels and no phone tier."""
        classes = {self._class(label) for label in labels} - {"", self.silence}
        speech = sorted(filter(alphabets.is_speech, classes))
        others = [name for name in speech if not _is_vowel(name, self._alphabet(name))]
        consonants = sum(alphabets.is_consonant(name, self._alphabet(name)) for name in others)
        # One lookalike, such as "r" for the vowel of "heard", does not make a phone tier.
        phone_tier = consonants > 1 or (consonants == 1 and len(others) < 4)
        if phone_tier:
            return []
        if len(speech) > MAX_OWN_VOWELS and 2 * len(others) > len(speech):
            raise InputError(
                f"labels.select = 'vowels', but these {len(speech):,} labels are not phones: "
                f"{listed(speech, 20)}. Choose the phone tier, or select 'all'"
            )
        return others


def _composed(label: str) -> str:
    return unicodedata.normalize("NFC", label)
