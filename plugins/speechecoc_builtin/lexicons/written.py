"""Lexicons that take the phones from the transcript itself."""

import unicodedata
from collections.abc import Sequence

import speechecoc as se


class Letters(se.Lexicon):
    """Each letter, with its accents, is a phone. It suits spellings that follow the sound."""

    def pronounce(self, words: Sequence[str]) -> list[se.Pronounced]:
        return [_spelled(word) for word in words]


class Phones(se.Lexicon):
    """For transcripts that are phones with spaces between."""

    def pronounce(self, words: Sequence[str]) -> list[se.Pronounced]:
        return [se.Pronounced(((word,),)) for word in words]

    def lists(self, token: str) -> bool:
        return not (len(token) > 2 and token[0] in "[<")


def _spelled(word: str) -> se.Pronounced:
    letters: list[str] = []
    for character in unicodedata.normalize("NFC", word.lower()):
        category = unicodedata.category(character)
        if category == "Nd":
            return se.Pronounced((), guessed=True)
        if letters and category in ("Mn", "Lm"):
            letters[-1] += character
        elif category[0] in "LM":
            letters.append(character)
    return se.Pronounced((tuple(letters),)) if letters else se.Pronounced((), guessed=True)
