"""From a corpus's labels to the classes of a model."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal

from ..base.errors import InputError, listed
from ..host.plugin import Plugin
from . import alphabets, conditions
from .alphabets import PHONE_SETS, Alphabet, kind_of
from .inventory import Reading, best_reading, given_reading, unknown_vowels
from .trigraphs import backslashes_are_sampa, from_trigraphs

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
SHOWN_CHANGES = 20


class Labels(Plugin):
    """Which labels are used, and the class of each. Stress is folded first, then ``map``."""

    select: str | list[str] = "all"
    """``"all"``, ``"vowels"``, a list of labels, or a regular expression for the whole label."""
    alphabet: Literal["auto", Alphabet] = "auto"
    fold_stress: bool = False
    """Whether ``AA1`` and ``AA0``, or ``ˈa`` and ``a``, are one class."""
    map: Literal["timit48", "timit39"] | dict[str, str] | None = None
    """A class for each label. Others stay as they are, and ``""`` leaves a label out."""
    silence: str | None = None
    """The class of silence. By default, a usual name such as ``sil`` if the corpus has one."""
    own_vowels: list[str] | None = None
    """Classes that are vowels whatever the alphabet says."""
    trigraphs: bool | None = None
    """Whether Praat's backslash trigraphs become Unicode. By default, unless they are X-SAMPA."""
    keep_case: bool = False
    """Whether classes may differ in letter case alone, where the alphabet does not say so."""
    where: conditions.Conditions | None = None
    """What a token must meet, such as ``not_word``, ``next``, ``stress`` or ``min_duration``."""
    classes: dict[str, conditions.Conditions] | None = None
    """Classes with their conditions. A token takes the first that it meets, or keeps its own."""
    speakers: str | None = None
    """A CSV file with a ``speaker`` column. Its other columns are added to each token."""

    def __post_init__(self) -> None:
        for each in (self.where or {}, *(self.classes or {}).values()):
            conditions.check(each)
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
        found = _distinct(labels)
        fixed = replace(self)
        if self.trigraphs is None:
            sampa = self.alphabet.endswith("sampa") or backslashes_are_sampa(found)
            fixed.trigraphs = not sampa
        phones = fixed._phones(found)
        if self.alphabet == "auto":
            fixed._adopt(best_reading(phones), found, guessed=True)
        else:
            fixed._adopt(given_reading(phones, self.alphabet), found, guessed=False)
        if not self.keep_case:
            fixed._check_case(found)
        return fixed

    def reapplied(self, labels: Iterable[str]) -> "Labels":
        """A model's resolved options, for a corpus that may spell its phones differently."""
        found = _distinct(labels)
        # A model that does not store the choice has its trigraphs in its class names.
        fixed = replace(self, trigraphs=bool(self.trigraphs) and not backslashes_are_sampa(found))
        known = None if self.alphabet == "auto" else self.alphabet
        reading = best_reading(fixed._phones(found), known)
        fixed._adopt(reading, found, guessed=reading.alphabet != known)
        return fixed

    def notes(self, labels: Iterable[str]) -> list[str]:
        """What these resolved options assume about a corpus's labels, for the user to see."""
        found = _distinct(labels)
        notes = []
        if changes := [f"{old} as {new}" for old in found if (new := self._spelled(old)) != old]:
            notes.append(f"Praat's trigraphs are read: {listed(changes, SHOWN_CHANGES)}.")
        if isinstance(self.map, dict) and self.alphabet == "ipa":
            same = alphabets.without_lookalikes
            merged = [f"{old} as {new}" for old, new in self.map.items() if same(old) == new != old]
            if merged:
                notes.append(f"Look-alike letters are read: {listed(merged, SHOWN_CHANGES)}.")
        if self.alphabet in ("auto", "none") or not (self.select == "vowels" or self.fold_stress):
            return notes
        notes.append(f"The labels are read as {PHONE_SETS[self.alphabet].title}.")
        if self.select == "vowels":
            if own := sorted({self._class(label) for label in found} & {*(self.own_vowels or ())}):
                notes.append(f"These count as vowels too: {', '.join(own)}.")
            if unknown := Reading.of(self._phones(found), self.alphabet).unknown:
                notes.append(f"Not in that alphabet, so not taken as vowels: {', '.join(unknown)}.")
        return notes

    def classify(self, label: str) -> str | None:
        """The class of a label, or ``None`` if it is not selected."""
        label = _composed(label)
        name = self._class(label)
        if not name or self.select == "all":
            return name or None
        if self.select == "vowels":
            chosen = name in (self.own_vowels or ()) or self._kind(name) == "vowel"
        elif isinstance(self.select, str):
            texts = (label, self._spelled(label), name)
            chosen = any(re.fullmatch(_composed(self.select), text) for text in texts)
        else:
            texts = (label, self._spelled(label), name)
            chosen = any(self._spelled(_composed(wanted)) in texts for wanted in self.select)
        return name if chosen else None

    @property
    def needs_context(self) -> bool:
        """Whether a label alone does not settle a token's class and columns."""
        return bool(self.where or self.classes or self.speakers)

    def spellings(self, label: str) -> tuple[str, ...]:
        """What a condition may call a phone: as written, in Unicode, unstressed, or its class."""
        label = _composed(label)
        spelled = self._spelled(label)
        unstressed = alphabets.without_stress(spelled, self._alphabet(spelled)) if label else ""
        return label, spelled, unstressed, label and self._class(label)

    def silence_label(self, labels: Iterable[str]) -> str | None:
        """The class of the corpus's own label for silence, if it has one."""
        classes = sorted({self._class(_composed(label)) for label in set(labels) if label})
        if self.silence is not None:
            return self.silence if self.silence in classes else None
        if self.alphabet == "disc":  # Its phones include "#" and "_".
            classes = [name for name in classes if not kind_of(name, "disc")]
        usual = (name for known in alphabets.SILENCES for name in classes if name.lower() == known)
        return next(usual, None)

    def _phones(self, found: list[str]) -> set[str]:
        """What an alphabet has to explain."""
        names = {self._mapped(self._spelled(label)) for label in found}
        return names - {"", self.silence, *(self.own_vowels or ())}

    def _adopt(self, reading: Reading, found: list[str], *, guessed: bool) -> None:
        """Take the reading's alphabet, and settle what follows from it."""
        own = reading.own_vowels()
        trusted = not guessed and reading.explains_most
        if self.select == "vowels" and not trusted and (doubt := reading.doubt()):
            raise unknown_vowels(reading, doubt)
        self.alphabet = reading.alphabet if reading.explains_most or not guessed else "none"
        if self.select == "vowels":
            folded = map(self._unstressed, own)
            self.own_vowels = sorted({*(self.own_vowels or ()), *folded})
        if self.alphabet == "ipa" and not isinstance(self.map, str):
            self._merge_lookalikes(found, self.map or {})
        self.silence = self.silence or self.silence_label(found)
        if found and not any(self.classify(label) for label in found):
            raise InputError(
                f"labels.select = {self.select!r} matches no label. "
                f"The labels found are: {listed(found, 80)}"
            )

    def _merge_lookalikes(self, found: list[str], given: dict[str, str]) -> None:
        classes = {self._class(label) for label in found} - {*given.values()}
        groups = _alike(classes, alphabets.without_lookalikes)
        merges = {name: usual for usual, names in groups.items() for name in names if name != usual}
        if merges:
            self.map = merges | given

    def _check_case(self, found: list[str]) -> None:
        classes = {name for label in found if (name := self.classify(label))}
        groups = _alike(classes, str.casefold).values()
        if clashes := [names for names in groups if not self._case_is_meant(names)]:
            pairs = [" and ".join(map(repr, names)) for names in clashes]
            merges = [
                f"{_toml(name)} = {_toml(names[-1])}" for names in clashes for name in names[:-1]
            ]
            raise InputError(
                f"labels differ only in letter case: {listed(pairs, SHOWN_CHANGES, '; ')}. "
                f"Correct them, merge them with labels.map = {{ {', '.join(merges)} }}, "
                "or keep them apart with labels.keep_case = true"
            )

    def _case_is_meant(self, names: list[str]) -> bool:
        named = [*self.map.values()] if isinstance(self.map, dict) else []
        if isinstance(self.select, list):
            named += self.select
        if all(name in named for name in names):
            return True
        if all(re.fullmatch("h.+d", name) for name in names):  # Peterson and Barney's hid, hId
            return True
        return PHONE_SETS[self._alphabet(names[0])].tells_case and all(map(self._kind, names))

    def _alphabet(self, label: str) -> Alphabet:
        return best_reading([label]).alphabet if self.alphabet == "auto" else self.alphabet

    def _kind(self, name: str) -> alphabets.Kind | None:
        return kind_of(name, self._alphabet(name))

    def _spelled(self, label: str) -> str:
        if self.trigraphs and "\\" in label:
            return _composed(from_trigraphs(label))
        return label

    def _unstressed(self, label: str) -> str:
        return alphabets.without_stress(label, self._alphabet(label)) if self.fold_stress else label

    def _class(self, label: str) -> str:
        label = self._spelled(label)
        if not (isinstance(self.map, dict) and label in self.map):
            label = self._unstressed(label)
        return self._mapped(label)

    def _mapped(self, label: str) -> str:
        if isinstance(self.map, str):
            phone = alphabets.without_stress(label, "arpabet").lower()
            return FOLDINGS[self.map].get(phone, phone)
        if self.map is None:
            return label
        keys = [label, unicodedata.normalize("NFD", label)]
        if not label.isascii():
            keys += [key for key in self.map if "\\" in key and self._spelled(key) == label]
        names = (self._spelled(_composed(self.map[key])) for key in keys if key in self.map)
        return next(names, label)


def _alike(names: Iterable[str], usual: Callable[[str], str]) -> dict[str, list[str]]:
    """The names that share their usual form with another, by that form."""
    groups: dict[str, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(usual(name), []).append(name)
    return {form: group for form, group in groups.items() if len(group) > 1}


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _distinct(labels: Iterable[str]) -> list[str]:
    return sorted({_composed(label) for label in set(labels) if label})


def _composed(label: str) -> str:
    return unicodedata.normalize("NFC", label)
