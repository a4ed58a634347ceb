"""Pronunciations in IPA from the program espeak-ng."""

import re
import shutil
import subprocess
from collections.abc import Sequence

import speechecoc as se

PROGRAM = "espeak-ng"
# Words are said alone, so their stress says nothing of the sentence. "(en)" marks a loan.
_NO_PHONE = re.compile(r"[ˈˌ]|\([\w-]+\)")


class Espeak(se.Lexicon):
    """The rules of espeak-ng, which must be installed, for any of its languages."""

    language: str = "en-us"
    """As ``espeak-ng --voices`` lists them."""

    def pronounce(self, words: Sequence[str]) -> list[se.Pronounced]:
        said = (_phones(line) for line in self._lines(words))
        return [se.Pronounced((phones,) if phones else (), not phones) for phones in said]

    def _lines(self, words: Sequence[str]) -> list[str]:
        if not words:
            return []
        lines = self._run(words).splitlines()
        if len(words) == 1:
            return [" ".join(lines)]
        if len(lines) == len(words):
            return lines
        # It broke some word into several clauses, and halving finds which.
        half = len(words) // 2
        return self._lines(words[:half]) + self._lines(words[half:])

    def _run(self, words: Sequence[str]) -> str:
        program = shutil.which(PROGRAM)
        if program is None:
            raise se.InputError(
                f"{PROGRAM} is not installed. Install it, or choose a dictionary file or letters"
            )
        # In capitals, a short word would be read out letter by letter.
        text = "".join(f"{word.lower()}\n" for word in words)
        command = [program, "-q", "-b", "1", "--ipa", "--sep=_", "-v", self.language]
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise se.InputError(
                f"{PROGRAM} failed for the language '{self.language}': {done.stderr.strip()} "
                f"'{PROGRAM} --voices' lists its languages"
            )
        return done.stdout


def _phones(line: str) -> tuple[str, ...]:
    parts = (part.strip("-") for part in re.split(r"[\s_]+", _NO_PHONE.sub("", line)))
    return tuple(filter(None, parts))
