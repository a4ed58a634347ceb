"""Praat TextGrids, with the tier names of MFA, FAVE and MAUS."""

import re
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .praat import read_textgrid

WORDS = "words?|ort(?:-mau)?|wrd"
# Where a file has several of these, the first is used.
LEVELS = ("phones?|mau|phn|phon|pho", "phonemes?|phonetic", "segments?|seg", "vowels?")


class TextGrids(se.reading.AlignedReader):
    """Praat TextGrids and their audio: a folder, or one file."""

    suffixes: ClassVar[tuple[str, ...]] = (".textgrid",)

    tier: str | list[str] | None = None
    """The tier to use, without any speaker's name; or a list of tiers, one to a speaker."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if se.reading.first_files(path, cls.suffixes, 1):
            return True
        return path.is_file() and bool(
            re.match(r'[^\n]*"ooTextFile.*\s.*"TextGrid"', se.reading.peek(path, 256))
        )

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        return [se.reading.Annotation(file, read_textgrid(file))]

    def voices(self, annotation: se.reading.Annotation) -> list[se.reading.Voice]:
        tiers = annotation.tiers
        chosen = self._chosen(tiers)
        speakers = [speaker for speaker, _ in chosen]
        words = _named(tiers, WORDS)
        if len(set(speakers)) < len(speakers):
            # FAVE's and MFA's plain "phone", "word", "phone", "word": a pair to each speaker.
            if len(words) != len(chosen) or any(speakers):
                raise se.InputError(f"several tiers are named '{chosen[0][1].name}'; rename them")
            chosen = [(f"Speaker {n}", tier) for n, (_, tier) in enumerate(chosen, 1)]
            words = [(f"Speaker {n}", tier) for n, (_, tier) in enumerate(words, 1)]
        words_of = {speaker: tier.intervals for speaker, tier in reversed(words)}
        return [
            se.reading.Voice(tier.intervals, words_of.get(who, []), who) for who, tier in chosen
        ]

    def _chosen(self, tiers: list[se.Tier]) -> list[tuple[str | None, se.Tier]]:
        """The tiers to use, each with its speaker."""
        names = ", ".join(f"'{tier.name}'" for tier in tiers) or "none"
        if self.tier is not None:
            if isinstance(self.tier, str):
                found = _named(tiers, re.escape(self.tier))
            else:
                found = [(tier.name, tier) for tier in tiers if tier.name in self.tier]
            if not found:
                raise se.InputError(f"no interval tier {self.tier!r}; its tiers are {names}")
            return found
        filled = [tier for tier in tiers if tier.intervals]
        for level in LEVELS:
            if found := _named(tiers, level):
                return found
        if all(se.reading.is_role(tier.name) for tier in filled):
            return [(tier.name, tier) for tier in filled]
        if len(words := _named(filled, WORDS)) == len(filled):
            return words
        if len(filled) > 1:
            raise se.InputError(f"say with the option 'tier' which to use of the tiers {names}")
        return [(None, filled[0])]


def _named(tiers: list[se.Tier], level: str) -> list[tuple[str | None, se.Tier]]:
    """Tiers such as ``phones``, ``anna - phones``, ``anna_phones`` or ELAN's ``phones@anna``."""
    plain = [tier for tier in tiers if re.fullmatch(level, tier.name, re.IGNORECASE)]
    # Beside a plain tier, "auto_phones" or "ORT-MAU" is another layer and not another person.
    joint = r"\s+-\s+" if plain else r"\s*[-_:/ ]\s*"
    form = re.compile(rf"(.+?){joint}(?:{level})|(?:{level})(?:@|\s+-\s+)(.+)", re.IGNORECASE)
    found: list[tuple[str | None, se.Tier]] = [(None, tier) for tier in plain]
    for tier in tiers:
        parts = form.fullmatch(tier.name)
        if parts and tier.name.upper() not in ("ORT-MAU", "KAN-MAU", "KAS-MAU"):
            found.append((parts[1] or parts[2], tier))
    return found
