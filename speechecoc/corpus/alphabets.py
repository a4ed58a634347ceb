"""Which labels are vowels, consonants or pauses in ARPAbet, IPA and SAMPA."""

import re
import unicodedata
from collections.abc import Collection
from typing import Literal

Alphabet = Literal["arpabet", "ipa", "sampa"]

SILENCES = (
    *("sil", "h#", "pau", "<p:>", "<sil>", "silence", "!sil", "[sil]", "<eps>", "sp", "<p>"),
    *("silb", "sile", "pause", "#", "_", "{sl}"),
)
"""In lower case; of several in one corpus, the first is taken as its silence label."""

_NOISE = re.compile(r"spn|nsn|noise|unk|brth|ns|lg|br|cg|ls|<.*>|\[.*\]|\{[a-z]{2,}\}|\+.*\+", re.I)
# With TIMIT's additions.
_ARPABET_VOWEL = re.compile(r"(a[aehowxy]|axr|ax-h|e[hry]|i[hxy]|o[wy]|u[hwx])[012]?", re.I)
_ARPABET_CONSONANT = re.compile(
    r"[bdfgklmnpqrstvwyz]|[cdhjstwz]h|dx|e[lmn]|eng|epi|hv|n[gx]|[bdgkptv]?cl", re.I
)
_SAMPA_MARKS = re.compile(r"""^["%'?]+(?=.)|_.|[:~`=^.\-]""")
_SAMPA_VOWEL = re.compile(r"(?:[aeiouyAEIOUYVQM@{}&1236789]|[@3IU]\\)+[jwr0]?")
_SAMPA_CONSONANT = re.compile(r"[b-df-hj-np-tv-xzBCDFGHJKLNPRSTWXZ?]\\?|[td][sSzZ]|pf|v?cl")
_IPA_VOWEL = re.compile(r"[aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿɩɷε]+[jwɥɹ]?")
_IPA_CONSONANT = re.compile(r"[^\W\d_]|[td][sʃɕʂzʒʑʐ]|pf")
_NON_SYLLABIC = "\u032f"
# Praat's ASCII spellings of IPA vowels, length and stress.
_TRIGRAPHS = {
    "as": "ɑ",
    "ab": "ɒ",
    "ae": "æ",
    "at": "ɐ",
    "ct": "ɔ",
    "ef": "ɛ",
    "er": "ɜ",
    "hs": "ʊ",
    "ic": "ɪ",
    "i-": "ɨ",
    "mt": "ɯ",
    "o/": "ø",
    "o-": "ɵ",
    "oe": "œ",
    "rh": "ɤ",
    "sr": "ɚ",
    "sw": "ə",
    "u-": "ʉ",
    "vt": "ʌ",
    "yc": "ʏ",
    ":f": "ː",
    "'1": "ˈ",
    "'2": "ˌ",
}


def is_silence(label: str) -> bool:
    """Whether aligners and corpora commonly use this label for a pause."""
    return label.lower() in SILENCES


def is_speech(label: str) -> bool:
    return not is_silence(label) and not _NOISE.fullmatch(label)


def guess_alphabet(labels: Collection[str]) -> Alphabet:
    """The alphabet that explains the most vowels of an inventory."""
    speech = [label for label in labels if is_speech(label)]
    arpabet = sum(is_vowel(label, "arpabet") for label in speech)
    others = [label for label in speech if not is_vowel(label, "arpabet")]
    ipa = sum(is_vowel(label, "ipa") for label in others)
    sampa = sum(is_vowel(label, "sampa") for label in others)
    if arpabet and arpabet >= max(ipa, sampa):
        return "arpabet"
    unicode = not all(_from_trigraphs(label).isascii() for label in speech)
    return "ipa" if unicode and ipa >= sampa else "sampa"


def is_vowel(label: str, alphabet: Alphabet) -> bool:
    """Diphthongs count; syllabic consonants and glides do not."""
    if alphabet == "arpabet":
        return bool(_ARPABET_VOWEL.fullmatch(label))
    if alphabet == "sampa":
        return bool(_SAMPA_VOWEL.fullmatch(_SAMPA_MARKS.sub("", label)))
    letters = _ipa_letters(label)
    return bool(_IPA_VOWEL.fullmatch(letters)) and len(letters) > label.count(_NON_SYLLABIC)


def is_consonant(label: str, alphabet: Alphabet) -> bool:
    if alphabet == "arpabet":
        return bool(_ARPABET_CONSONANT.fullmatch(label))
    if alphabet == "sampa":
        return bool(_SAMPA_CONSONANT.fullmatch(_SAMPA_MARKS.sub("", label)))
    return bool(_IPA_CONSONANT.fullmatch(_ipa_letters(label))) and not is_vowel(label, "ipa")


def without_stress(label: str, alphabet: Alphabet) -> str:
    if alphabet == "arpabet":
        return label.rstrip("012") if is_vowel(label, alphabet) else label
    marks = r"[ˈˌ]|\\'[12]|^'" if alphabet == "ipa" else r"""^["%']+"""
    return re.sub(marks, "", label) or label


def _from_trigraphs(label: str) -> str:
    return re.sub(r"\\(..)", lambda found: _TRIGRAPHS.get(found[1], found[0]), label)


def _ipa_letters(label: str) -> str:
    """Without diacritics, length, stress and tone."""
    return "".join(
        letter
        for letter in unicodedata.normalize("NFD", _from_trigraphs(label))
        if unicodedata.category(letter) not in ("Mn", "Lm", "Sk", "No", "Nd") and letter not in ":'"
    )
