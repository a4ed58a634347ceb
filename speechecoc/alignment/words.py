"""From a transcript as people write it to words with pronunciations."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError, did_you_mean
from ..corpus.alphabets import is_silence
from ..host import defaults
from ..host.protocols import Lexicon
from ..host.registry import registry

MOST_VARIANTS = 16
_TOKEN = re.compile(r"\S+")
_BRACKETED = re.compile(
    r"\[[^\[\]]{1,80}\]|<[^<>]{1,80}>|\{[^{}]{1,80}\}"
    # Round brackets mostly hold spoken words.
    r"|\(+(?:laugh|cough|sigh|breath|noise|inaudible|unintelligible|unclear|pause)\w*\)+",
    re.IGNORECASE,
)
_HYPHEN = re.compile(r"[-‐‑/_]")
_BREAK = re.compile(r"[–—…]|[.-]{2,}|(?<!\d)[,;:!?，。、；：！？]|[,;:](?!\d)")
_SPOKEN_SIGNS = "%&+=@$€£°"


class Word(NamedTuple):
    label: str
    variants: tuple[tuple[str, ...], ...]
    """With none, any sound may stand for it."""
    guessed: bool = False


def open_lexicon(given: Lexicon | str | Path) -> Lexicon:
    """From a plugin, a file, ``NAME`` or ``NAME:VALUE``."""
    if isinstance(given, Lexicon):
        return given
    name, _, value = str(given).partition(":")
    names = registry().names("lexicon")
    if isinstance(given, Path) or name not in names:
        if not Path(given).is_file():
            raise InputError(f"{given}: no such file or lexicon. {did_you_mean(name, names)}")
        name, value = defaults.FILE_LEXICON, str(given)
    if not value:
        return Lexicon.coerce(name)
    options = dataclasses.fields(registry().find("lexicon", name).load())
    if not options:
        raise InputError(f"the lexicon '{name}' takes nothing after its name")
    return Lexicon.coerce({"name": name, options[0].name: value})


def scripts_of(texts: Sequence[str], lexicon: Lexicon) -> list[list[Word]]:
    """The words of each transcript."""
    tokens = [list(_tokens(text, lexicon)) for text in texts]
    spoken = list(dict.fromkeys(token for own in tokens for token, is_word in own if is_word))
    words = {
        token: Word(token, found.variants[:MOST_VARIANTS], found.guessed)
        for token, found in zip(spoken, lexicon.pronounce(spoken), strict=True)
    }
    return [[words[t] if is_word else Word(t, ()) for t, is_word in own] for own in tokens]


def _tokens(text: str, lexicon: Lexicon) -> Iterator[tuple[str, bool]]:
    """Each word or noise, and whether it is a word."""
    text, position = unicodedata.normalize("NFC", text).replace("’", "'"), 0
    while found := _TOKEN.search(text, position):
        token, position = found[0], found.end()
        noise = _BRACKETED.match(text, found.start())
        if noise and (noise.end() <= position or not lexicon.lists(token)):
            position = noise.end()
            if not is_silence(noise[0]) and noise[0] not in ("<s>", "</s>"):
                yield noise[0], False
        elif _is_entry(token, lexicon):
            yield token, True
        else:
            if inner := _BRACKETED.search(text, found.start() + 1, position + 80):
                position = min(position, inner.start())
            yield from ((word, True) for word in _words(text[found.start() : position], lexicon))


def _is_entry(token: str, lexicon: Lexicon) -> bool:
    # Dictionaries list "in." and "no.", but those mostly end a sentence.
    return lexicon.lists(token) and not re.fullmatch(r"[^.]+\.", token)


def _words(token: str, lexicon: Lexicon) -> Iterator[str]:
    for part in re.sub(f"([{_SPOKEN_SIGNS}])", r" \1 ", _BREAK.sub(" ", token)).split():
        bare = part if part in _SPOKEN_SIGNS else _trimmed(part)
        if bare and (lexicon.lists(bare) or not _HYPHEN.search(bare)):
            yield bare
        else:
            yield from filter(None, map(_trimmed, _HYPHEN.split(bare)))


def _trimmed(token: str) -> str:
    kept = [i for i, letter in enumerate(token) if unicodedata.category(letter)[0] in "LMN"]
    return token[kept[0] : kept[-1] + 1] if kept else ""
