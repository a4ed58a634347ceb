"""Pronouncing dictionaries as CMUdict, MFA, Kaldi and HTK write them."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import speechecoc as se

from .analogy import Analogy
from .numbers import language_of, readings

Phones = tuple[str, ...]

_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
# Probabilities and HTK's output symbol. SAMPA's vowels 2, 6 and 9 have no decimal point.
_NO_PHONE = re.compile(r"\d*\.\d+(e-?\d+)?|\[.*\]")
NOISE_PHONES = ("spn", "nsn")


class Listed(se.Lexicon):
    """Entries from a file. Other words are guessed from them, and digits are spelled out."""

    @abstractmethod
    def file(self) -> Path: ...

    def lists(self, token: str) -> bool:
        return token in self._entries or token.lower() in self._any_case

    def pronounce(self, words: Sequence[str]) -> list[se.Pronounced]:
        return [self._word(word) for word in words]

    def _word(self, word: str) -> se.Pronounced:
        if found := self._entries.get(word) or self._any_case.get(word.lower()):
            is_noise = len(found[0]) == 1 and found[0][0].lower() in NOISE_PHONES
            return se.Pronounced(() if is_noise else tuple(found))
        if not re.search(r"\d", word):
            variants = [self._analogy.guess(word.lower())]
        elif self._language is None:
            variants = []
        else:
            variants = [self._phrase(said) for said in readings(word.lower(), self._language)]
        return se.Pronounced(tuple(dict.fromkeys(filter(None, variants))), guessed=True)

    def _phrase(self, words: list[str]) -> Phones:
        each = (self._any_case.get(word) or [self._analogy.guess(word)] for word in words)
        return tuple(phone for variants in each for phone in variants[0])

    @cached_property
    def _entries(self) -> dict[str, list[Phones]]:
        return read_dictionary(self.file())

    @cached_property
    def _any_case(self) -> dict[str, list[Phones]]:
        lowered = {word.lower(): found for word, found in self._entries.items()}
        return lowered | {word: self._entries[word] for word in lowered if word in self._entries}

    @cached_property
    def _analogy(self) -> Analogy:
        return Analogy({w: found[0] for w, found in self._any_case.items() if " " not in w})

    @cached_property
    def _language(self) -> str | None:
        return language_of(self._any_case)


class Dictionary(Listed):
    """A file with a word and its phones on each line."""

    trial_options: ClassVar[Mapping[str, Any]] = {"path": Path(__file__).with_name("trial.dict")}

    path: Path

    def file(self) -> Path:
        return self.path


class CmuDict(Listed):
    """The CMU Pronouncing Dictionary of American English, downloaded once."""

    trial_options: ClassVar[Mapping[str, Any]] = Dictionary.trial_options

    path: Path | None = None
    """A local copy, to use instead."""
    url: str = (
        "https://raw.githubusercontent.com/cmusphinx/cmudict/"
        "0f8072f814306c5ee4fbf992ed853601b12c01f9/cmudict.dict"
    )
    sha256: str = "81917843c7f44ce2b094ac63873c2c7a4cf802040792c455ba3ca406891c3d22"

    def file(self) -> Path:
        return self.path or se.fetch(self.url, self.sha256, option="--lexicon FILE")


def read_dictionary(path: Path) -> dict[str, list[Phones]]:
    """The distinct pronunciations of each word, in the file's order."""
    text = unicodedata.normalize("NFC", se.reading.read_text(path))
    entries: dict[str, list[Phones]] = {}
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith(";;;")]
    # A sheet saved as CSV has a comma or semicolon after each word.
    if lines and all(re.match(r"[^\s,;]+[,;]", line) for line in lines):
        lines = [re.sub("[,;]", " ", line) for line in lines]
    for line in lines:
        word, *phones = line.partition(" # ")[0].split() or [""]
        while len(phones) > 1 and _is_weight(phones[0], line):
            del phones[0]
        if phones and word != "#":
            found = entries.setdefault(_VARIANT_NUMBER.sub("", word).replace("’", "'"), [])
            if tuple(phones) not in found:
                found.append(tuple(phones))
    if 2 * sum(map(len, entries.values())) <= len(lines) or not entries:
        raise se.InputError(
            f"{path}: not a pronouncing dictionary, which has a word and then its phones on each "
            "line, with spaces between"
        )
    return entries


def _is_weight(field: str, line: str) -> bool:
    return bool(_NO_PHONE.fullmatch(field)) or (field == "1" and "\t1\t" in line)
