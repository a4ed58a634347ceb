"""What was said: from a file of plain words, or from a tier of words."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from ..base.errors import InputError
from ..corpus.alphabets import is_silence
from ..host.records import Interval
from .text import peek, read_text

# Words that span longer than a sentence can are cut into utterances, at pauses of this length.
SENTENCE_SECONDS = 30.0
PAUSE_SECONDS = 0.5
_TIMIT_SPAN = re.compile(r"\A\s*\d+[ \t]+\d{4,}[ \t]+(?=\S.*\s*\Z)")
# A transcript may be digits, but it has no two long or fractional numbers in a row.
_TIME = r"(?:\d+[.,]\d+|\d{4,})"
_NOT_WORDS = re.compile(
    rf"^[ \t\"]*(?:(?:{_TIME}|0)[ \t,;\"]+{_TIME}(?![^\s,;\"])|\[?\d+:\d\d:\d\d|#[ \t]*$|#!MLF)"
    r"|^\d+[ \t]+(\d+)[ \t]+[^\d\s].*\n\1[ \t]+\d+\s"  # One row starts where the last one ends.
    r"|\t\d+[.,]\d+\t|\"ooTextFile",
    re.MULTILINE,
)
_SENTENCE_MARK = re.compile(r"</?s>|!?sent[-_](?:start|end)|!enter|!exit|!null", re.IGNORECASE)


def plain_words(text: str) -> str | None:
    """A transcript on one line, without TIMIT's two numbers; ``None`` if the text has times."""
    text = _TIMIT_SPAN.sub("", text)
    return None if _NOT_WORDS.search(text) else " ".join(text.split())


def transcript_beside(labels: Path, audio: Path) -> str | None:
    """The words of a ``.lab`` or ``.txt`` with the name of the label file or of its audio."""
    for stem in dict.fromkeys(str(file).removesuffix(file.suffix) for file in (labels, audio)):
        for suffix in (".lab", ".txt", ".LAB", ".TXT"):
            file = Path(stem + suffix)
            if (
                file.is_file()
                and suffix.lower() != labels.suffix.lower()
                and plain_words(peek(file))
            ):
                try:
                    return plain_words(read_text(file))
                except InputError:
                    return None  # The labels are of use without it.
    return None


def utterances_of_words(words: Sequence[Interval]) -> list[Interval]:
    """Stretches that together cover the recording, each labelled with its words."""
    spoken = sorted(word for word in words if _is_word(word.label))
    if not spoken:
        return []
    is_long = spoken[-1].end - spoken[0].start > SENTENCE_SECONDS
    utterances, start, said = [], 0.0, [spoken[0].label]
    for before, word in pairwise(spoken):
        if is_long and word.start - before.end >= PAUSE_SECONDS:
            end = (before.end + word.start) / 2
            utterances.append(Interval(start, end, " ".join(said)))
            start, said = end, []
        said.append(word.label)
    return [*utterances, Interval(start, math.inf, " ".join(said))]


def _is_word(label: str) -> bool:
    # These two name pauses on a tier of phones, but are also words that people say.
    if label.lower() in ("pause", "silence"):
        return True
    return not (is_silence(label) or _SENTENCE_MARK.fullmatch(label))
