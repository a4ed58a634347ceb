"""Which labels are vowels, consonants or pauses in each phone set."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from .trigraphs import from_trigraphs

Alphabet = Literal[
    "arpabet",
    "hillenbrand",
    "korean",
    "pinyin",
    "jyutping",
    "disc",
    "sampa",
    "german-sampa",
    "ipa",
    "americanist",
    "romaji",
    "roman",
    "keywords",
    "none",
]
Kind = Literal["vowel", "other"]

SILENCES = (
    *("sil", "h#", "pau", "<p:>", "<sil>", "silence", "!sil", "[sil]", "<eps>", "sp", "<p>"),
    *("silb", "sile", "pause", "#", "_", "{sl}"),
)
"""In lower case; of several in one corpus, the first is taken as its silence label."""

_NOISE = re.compile(
    r"spn|nsn|(voc)?noise|unk(nown)?|brth|ns|lg|br|cg|ls|iver|laugh|ssil"
    r"|<.*>|\[.*\]|\{[a-z_]{2,}\}|\+.*\+|[*.,!-]+|\?\?+",
    re.I,
)
_WORD_POSITION = re.compile(r"(?<=.)_[BIES]$")
_TONE = r"(?:_?\d{1,3})?"

# Letters of other scripts that keyboards and fonts offer for the IPA's, and look the same.
_LOOKALIKES = str.maketrans("ǝәεԑɩιαаеоοіӕөӡgγφ:", "əəɛɛɪɪɑaeooiæɵʒɡɣɸː")
# With the Sinologists' letters, and those that the IPA has withdrawn.
_IPA_VOWEL = "[aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿɷʚıɿʅʮʯᴀᴇ]"
_IPA_CONSONANT = f"(?:(?!{_IPA_VOWEL})[a-zðþħłđŋƛǀ-ǃɐ-ʯβθχλⱱ])"
_IPA_MARK_CATEGORIES = ("Mn", "Lm", "Sk", "So", "No", "Nd", "Cf", "Pc")
_IPA_GLIDE = re.compile(f"{_IPA_VOWEL}[\u0300-\u036f]*?[\u032f\u0311]")
_SAMPA_VOWEL = r"(?:[@3IU]\\|[aeiouyAEIOUYVQM@{}&1236789])"
_SAMPA_CONSONANT = r"(?:[b-df-hj-np-tv-xzBCDFGHJKLNPRSTWXZ?45]\\?|[MO!|=<>]\\)"
_SAMPA_MARKS = re.compile(r"""^["%?]+(?=.)|_\?\\|_.|=(?!\\)|[:~`'^.\-]""")
_WELLS = (
    "kit|dress|trap|lot|strut|foot|bath|cloth|nurse|fleece|face|palm|thought|goat|goose|price"
    "|choice|mouth|near|square|start|north|force|cure|happy|letter|comma|schwa"
)


def _ipa_letters(label: str) -> str:
    """Without diacritics, length, stress and tone. A non-syllabic vowel becomes ``j``."""
    spelled = unicodedata.normalize("NFD", without_lookalikes(from_trigraphs(label)))
    return "".join(
        letter
        for letter in _IPA_GLIDE.sub("j", spelled)
        if unicodedata.category(letter) not in _IPA_MARK_CATEGORIES and letter not in "'’.↑↓"
    )


def _ipa_nucleus(label: str) -> str:
    letters = _ipa_letters(label)
    # A rising diphthong whose first part is written as a vowel is one, unlike glide plus vowel.
    return letters[1:] if letters[:1] == "j" and "j" not in label and letters[1:] else letters


def _sampa_letters(label: str) -> str:
    if re.fullmatch(f"""["%]?{_SAMPA_VOWEL}~?_\\^[:~]*""", label):
        return "j"
    return _SAMPA_MARKS.sub("", label)


def _plain_letters(label: str) -> str:
    """In lower case, and without accents, which mark tone or length."""
    letters = unicodedata.normalize("NFD", label.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@dataclass(frozen=True)
class PhoneSet:
    """Regular expressions for a whole label, once ``letters`` has taken its marks away."""

    title: str
    vowel: str
    other: str
    letters: Callable[[str], str] = _plain_letters
    tells_case: bool = False
    signs: str = ""
    """Labels that give it away. A set that has these is guessed only where some occur."""
    least_signs: int = 1


_IPA_VOWELS = f"{_IPA_VOWEL}{{1,4}}[jwɥɹɻr]?"
_IPA_OTHERS = f"{_IPA_CONSONANT}{{1,3}}|[jwɥ]{_IPA_VOWEL}+"
_NOT_PLAIN_ASCII = r".*([^ -~]|\\).*"
_SAMPA_VOWELS = rf"(?!\d\d\d|\d[^6\D]){_SAMPA_VOWEL}{{1,3}}[jwr]?\d{{0,3}}"
_SAMPA_OTHERS = (
    rf"({_SAMPA_CONSONANT})\1?|(?:tt?|dd?)[sSzZK]\\?|pf|kp|gb|cC|r[tdnsl]|v?cl"
    rf"|[mnN][1-6]|[jwH]{_SAMPA_VOWEL}"
)

# Of those that explain an inventory equally well, the first is taken.
PHONE_SETS: dict[Alphabet, PhoneSet] = {
    # With the additions of TIMIT, Festival and Buckeye, whose nasal vowels end in n.
    "arpabet": PhoneSet(
        "ARPAbet",
        r"(a[aehowxy]|axr|ax-h|e[hry]|i[hxy]|o[wy]|u[hwx])n?[012]?",
        r"[bdfgklmnpqrstvwyz]|[cdhjstwz]h|dx|tq|e[lmn]|eng|epi|hv|n[gx]|[bdgkptv]?cl",
    ),
    "hillenbrand": PhoneSet(
        "Hillenbrand's vowel codes", "a[ehw]|e[hir]|i[hy]|o[ao]|u[hw]", "", signs="oa"
    ),
    # As in the Seoul Corpus and KoG2P.
    "korean": PhoneSet(
        "two-letter Korean phones",
        r"([aeiouqvx])\1|[yw][aeiouqv]|xi",
        r"[ptkcsh]0|[ptkc]h|([ptkcshmnlr])\1|[ptkmn]f|n[gch]|[kp]s|l[kmbstph]",
        signs=r"[ptkcsh]0|vv|xx|qq|xi|[yw][vq]",
    ),
    # Without a tone, a doubled vowel is the empty initial of THCHS-30 and AISHELL.
    "pinyin": PhoneSet(
        "pinyin, whose finals count as vowels",
        rf"(?!([aeiouv])\1$)(?:[aeiouv]{{1,3}}(?:ng?)?r?|i[xyz]){_TONE}",
        rf"[bpmfdtnlgkhjqxrzcsyw]|[zcs]h|(?:m|ng?){_TONE}|([aeiouv])\1",
        signs=r"[aeiou]{1,3}ng\d?|[aeiouv]{1,3}n\d|ve?\d",
    ),
    "jyutping": PhoneSet(
        "Jyutping, whose finals count as vowels",
        rf"(?:aa|oe|eo|yu|[aeiou])(?:[iumptk]|ng?)?{_TONE}",
        rf"[bpfdtlgkhwzcsj]|[gk]w|(?:ng?|[mptk]){_TONE}",
        signs=r"(?:yu|oe|eo|aa).*|[aeiou][mptk]\d",
        least_signs=2,
    ),
    "disc": PhoneSet(
        "CELEX's DISC",
        r"[aeiouyAEIOUYVQ@{}&#$0-9cq~^|/()*<!WBXKLM]",
        r"[pbtdkgNmnlrfvTDszSZjxGhw+=J_CFHPR]",
        str,
        tells_case=True,
        signs=r"[$)|#1245W]",
        least_signs=3,
    ),
    "sampa": PhoneSet("SAMPA", _SAMPA_VOWELS, _SAMPA_OTHERS, _sampa_letters, tells_case=True),
    "german-sampa": PhoneSet(
        "German SAMPA, with Q as the glottal stop",
        f"(?!Q$){_SAMPA_VOWELS}",
        f"{_SAMPA_OTHERS}|Q",
        _sampa_letters,
        tells_case=True,
        signs="Q",
    ),
    "ipa": PhoneSet("IPA", _IPA_VOWELS, _IPA_OTHERS, _ipa_nucleus, signs=_NOT_PLAIN_ASCII),
    "americanist": PhoneSet(
        "IPA, but with y as a glide",
        _IPA_VOWELS,
        _IPA_OTHERS,
        lambda label: _ipa_nucleus(label.replace("y", "j")),
        signs=_NOT_PLAIN_ASCII,
    ),
    # As in Julius, the CSJ and Open JTalk, whose devoiced vowels are capitals.
    "romaji": PhoneSet(
        "romanised Japanese, with y as a glide",
        r"([aiueo])\1?[:H]?|[AIUEO]",
        r"[bcdfghjkmnprstvwyzFHNQq]|[bdfghkmnprtvzF]y|[kg]w|[sc]h|ts|[kgszcnh]j|N:|cl",
        str,
        tells_case=True,
    ),
    "roman": PhoneSet(
        "a romanisation, with a, e, i, o and u as its vowels",
        rf"[yw]?[aeiou@]{{1,3}}[ywhr]?:?{_TONE}",
        r"[b-df-hj-np-tv-xz]{1,3}[y']?:?|[y'?]",
    ),
    "keywords": PhoneSet(
        "keywords that each name a vowel",
        rf"w?h[aeiouy][aeiouywr']{{0,3}}e?d|b[aeiou][aeiouyr]?(?:gh)?te?|{_WELLS}",
        "",
    ),
    "none": PhoneSet("no known alphabet", "", ""),
}


def is_silence(label: str) -> bool:
    """Whether aligners and corpora commonly use this label for a pause."""
    return label.lower() in SILENCES


def is_speech(label: str) -> bool:
    label = _WORD_POSITION.sub("", label)
    return not is_silence(label) and not _NOISE.fullmatch(label)


@lru_cache(2**14)
def kind_of(label: str, alphabet: Alphabet) -> Kind | None:
    """``None`` if the alphabet has no such phone.

    Diphthongs are vowels; syllabic consonants and glides are not.
    """
    phones = PHONE_SETS[alphabet]
    letters = phones.letters(re.sub("^/(.+)/$", r"\1", _WORD_POSITION.sub("", label)))
    if not letters:
        return None
    if re.fullmatch(phones.vowel, letters):
        return "vowel"
    return "other" if re.fullmatch(phones.other, letters) else None


def without_stress(label: str, alphabet: Alphabet) -> str:
    if alphabet == "arpabet":
        return label.rstrip("012") if kind_of(label, alphabet) == "vowel" else label
    marks = r"""^["%']+""" if alphabet.endswith("sampa") else r"[ˈˌ]|\\'[12]|^'"
    return re.sub(marks, "", label) or label


def without_lookalikes(label: str) -> str:
    """An IPA label in the IPA's own letters."""
    letters = unicodedata.normalize("NFD", label).translate(_LOOKALIKES)
    return unicodedata.normalize("NFC", letters)
