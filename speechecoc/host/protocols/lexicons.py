"""What a lexicon must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from ..plugin import Plugin


class Pronounced(NamedTuple):
    """How a word may be said."""

    variants: tuple[tuple[str, ...], ...]
    """The phones of each, the usual one first. With none, any speech may stand for the word."""
    guessed: bool = False
    """Whether the user should check it."""


class Lexicon(Plugin, ABC):
    """From written words to phones. ``--lexicon NAME:VALUE`` sets its first option."""

    kind: ClassVar[str] = "lexicon"

    @abstractmethod
    def pronounce(self, words: Sequence[str]) -> list[Pronounced]:
        """One for each word, which may have capitals and digits. No word is an error."""

    def lists(self, token: str) -> bool:
        """Whether it has exactly this entry, whose punctuation is then part of the word."""
        return False
