"""The rules for lexicons."""

from collections.abc import Iterator

from ..base.errors import InputError
from ..host.protocols import Lexicon, Pronounced

WORDS = ["see", "Bee", "isn't", "1984", "naïve", "слово", "zzyzx"]


def lexicon_problems(plugin: Lexicon) -> Iterator[tuple[str, str]]:
    try:
        plugin.pronounce(WORDS[:1])
    except InputError:
        return  # It needs a program or a file that is not here, and says so.
    found = plugin.pronounce(WORDS)
    if len(found) != len(WORDS) or not all(isinstance(each, Pronounced) for each in found):
        yield "shape", "pronounce: return one Pronounced for each word, even for an unknown one"
    elif not all(_are_phones(phones) for each in found for phones in each.variants):
        yield "shape", "pronounce: each variant must be a tuple of phones, which have no spaces"
    elif plugin.pronounce(WORDS[::-1]) != found[::-1]:
        yield "determinism", "pronounce: a word's phones depend on the other words, or on chance"


def _are_phones(phones: object) -> bool:
    if not isinstance(phones, tuple) or not phones:
        return False
    return all(isinstance(phone, str) and phone.split() == [phone] for phone in phones)
