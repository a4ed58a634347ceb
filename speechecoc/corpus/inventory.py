"""Which alphabet explains a set of labels, and whether it leaves their vowels in doubt."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from ..base.errors import InputError, listed
from .alphabets import PHONE_SETS, Alphabet, is_speech, kind_of
from .trigraphs import from_trigraphs

# Real tiers have slips and remarks. More unknown labels than this share are another alphabet.
STRAY_SHARE = 0.2
SHOWN_LABELS = 200
# With fewer labels, that a phone is absent says nothing about the language.
FULL_INVENTORY = 10
MANY_CAPITALS = 5

_GERMAN = r".*6|OY|pf|[CxY9]|[aeoy2E]:"
_NOT_GERMAN = r".*[{}V3ATDM\\`].*|@U|eI|OI|O:|[eIU]@"
_FRONT_ROUNDED = r"[29YH]:?|.*[øœʏɶɥ].*|y[:ː]"
_PHONETIC_LETTER = r".*[A-MO-PR-Z@{ɐ-ʯŋθðβχ].*"
_SPELLING = r"[csz]h|.*[üšžčǰñş].*"
_PALATALISED = r"[bdghkmnprt]y"


@dataclass(frozen=True)
class Reading:
    """Labels of speech, sorted by what one alphabet makes of them."""

    alphabet: Alphabet
    vowels: list[str]
    others: list[str]
    unknown: list[str]

    @classmethod
    def of(cls, labels: Collection[str], alphabet: Alphabet) -> "Reading":
        kinds = {label: kind_of(label, alphabet) for label in sorted(labels) if is_speech(label)}
        vowels, others, unknown = (
            [label for label, kind in kinds.items() if kind == wanted]
            for wanted in ("vowel", "other", None)
        )
        return cls(alphabet, vowels, others, unknown)

    @property
    def labels(self) -> list[str]:
        return sorted([*self.vowels, *self.others, *self.unknown])

    @property
    def explains_most(self) -> bool:
        return len(self.unknown) <= len(self.vowels) + len(self.others)

    def own_vowels(self) -> list[str]:
        """The unknown labels, if this is a list of vowels that mixes spellings."""
        if self.others or not self.unknown:
            return []
        # Studies add lexical sets of their own, in capitals.
        coined = self.alphabet == "keywords" and self.explains_most
        for label in self.unknown:
            if not _names_a_vowel(label) and not (coined and (label.isupper() or label == "r")):
                return []
        return self.unknown

    def doubt(self) -> str | None:
        """Why its vowels cannot be trusted, if they cannot."""
        if not self.own_vowels():
            missed = [label for label in self.unknown if _may_be_vowel(label)]
            strays = len(self.unknown) > max(STRAY_SHARE * len(self.labels), 1)
            stray_vowels = missed and len(missed) >= STRAY_SHARE * len(self.vowels)
            if strays or stray_vowels or not self.explains_most:
                return "no known alphabet explains the labels"
        if self.others and not self._y_is_clear():
            return "'y' may be a vowel or a glide"
        has_q = self.alphabet.endswith("sampa") and "Q" in self.labels
        if has_q and self.others and _alphabet_of_q(self.labels) != self.alphabet:
            return "'Q' may be a vowel or the glottal stop"
        return None

    def _y_is_clear(self) -> bool:
        if "y" in self.vowels:
            return _y_is_vowel(self.labels)
        if "y" in self.others and self.alphabet in ("americanist", "romaji", "roman"):
            return _y_is_glide(self.labels)
        return True


def best_reading(labels: Collection[str], known: Alphabet | None = None) -> Reading:
    """By the alphabet that explains the most labels. ``known`` wins a tie."""
    readings = [Reading.of(labels, alphabet) for alphabet in PHONE_SETS]
    readings = [each for each in readings if each.alphabet == known or _plausible(each, labels)]
    fewest = min(len(each.unknown) for each in readings)
    tied = [each for each in readings if len(each.unknown) == fewest]
    if known and any(each.alphabet == known for each in tied):
        return given_reading(labels, known)
    return next((each for each in tied if each.doubt() is None), tied[0])


def given_reading(labels: Collection[str], alphabet: Alphabet) -> Reading:
    """By an alphabet that is known, but for SAMPA's national variant."""
    if alphabet == "sampa" and "Q" in labels:
        alphabet = _alphabet_of_q(labels) or alphabet
    return Reading.of(labels, alphabet)


def unknown_vowels(reading: Reading, doubt: str) -> InputError:
    """The error that lists the labels, and shows how to choose among them."""
    labels = reading.labels
    if all(label.isdigit() for label in labels):
        doubt = "the labels are numbers, like Kaldi's phones without their phones.txt"
        likely, remedy = labels[:3], "Supply their names, or list the vowels"
    elif reading.explains_most:
        likely = sorted([*reading.vowels, *filter(_may_be_vowel, reading.unknown)])
        remedy = "List the vowels"
    else:
        likely = list(filter(_may_be_vowel, labels))
        remedy = "If these are words, choose the phone tier. Otherwise list the vowels"
    example = shlex.quote(",".join((likely or labels[:3])[:SHOWN_LABELS]))
    return InputError(
        f"cannot tell which labels are vowels: {doubt}.\n"
        f"The labels found are: {listed(labels, SHOWN_LABELS)}\n"
        f"{remedy}, as in --select {example} (labels.select in a recipe), "
        "or take every label with --select all"
    )


def _plausible(reading: Reading, labels: Collection[str]) -> bool:
    phones = PHONE_SETS[reading.alphabet]
    if reading.alphabet == "none":
        return True
    if all(label.isdigit() for label in reading.labels):
        return False
    if reading.alphabet.endswith("sampa"):
        # SAMPA's commonest consonants are small letters.
        capitals = sum(label.isupper() for label in reading.others)
        if capitals >= MANY_CAPITALS and capitals > 3 * (len(reading.others) - capitals):
            return False
    # These two explain nearly anything, so one stray label must not decide for them.
    loose = reading.alphabet in ("americanist", "roman")
    if loose and "y" in labels and _y_is_vowel(reading.labels):
        return False
    if reading.alphabet == "americanist" and "y" not in labels:
        return False
    if reading.alphabet == "roman":
        cases = {label.isupper() for label in reading.vowels + reading.others if label.isalpha()}
        arpabet = Reading.of(reading.vowels, "arpabet")
        if len(cases) > 1 or len(arpabet.vowels) > len(arpabet.unknown):
            return False
    if not phones.signs:
        return True
    spelled = labels if phones.tells_case else [label.lower() for label in labels]
    if reading.alphabet == "pinyin":
        spelled = [phones.letters(label) for label in labels]
    return _count(phones.signs, spelled) >= phones.least_signs


def _y_is_vowel(labels: Collection[str]) -> bool:
    """Whether it has its like among the vowels, or the glide has a letter of its own."""
    labels = [from_trigraphs(label) for label in labels]
    if _count(_SPELLING, labels):
        return False
    has_own_glide = "j" in labels and _count(_PHONETIC_LETTER, labels) > 0
    return has_own_glide or _count(_FRONT_ROUNDED, labels) > 0


def _y_is_glide(labels: Collection[str]) -> bool:
    only_glide = "w" in labels and "j" not in labels and len(labels) >= FULL_INVENTORY
    japanese = "N" in labels and _count(_SPELLING, labels) > 0
    return only_glide or japanese or _count(_PALATALISED, labels) > 0


def _alphabet_of_q(labels: Collection[str]) -> Alphabet | None:
    """``Q`` is the vowel of English "lot", but the glottal stop in German corpora."""
    if "?" in labels or "Q:" in labels:
        return "sampa"
    german, foreign = _count(_GERMAN, labels), _count(_NOT_GERMAN, labels)
    if german > 2 * foreign:
        return "german-sampa"
    return "sampa" if foreign > german else None


def _names_a_vowel(label: str) -> bool:
    """Also with a remark, as in ``a_long``."""
    head = re.split(r"(?<=.)[-_ (]", label)[0]
    spellings: tuple[Alphabet, ...] = ("arpabet", "ipa", "sampa", "roman")
    return not head.isdigit() and any(kind_of(head, each) == "vowel" for each in spellings)


def _may_be_vowel(label: str) -> bool:
    """Whether it starts like a vowel, and is too short for most words."""
    start = re.match(r"\W*([^\W\d_]{1,3})(?![^\W\d_])", label)
    return start is not None and kind_of(start[1][0].lower(), "ipa") == "vowel"


def _count(pattern: str, labels: Collection[str]) -> int:
    return sum(re.fullmatch(pattern, label) is not None for label in labels)
