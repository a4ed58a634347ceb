"""Coarse articulatory features of phone labels, by way of their IPA symbols."""

import re
import unicodedata
from collections.abc import Sequence

import speechecoc as se

VOWELS = {
    "height": {"high": "iyɨʉɯuɪʏʊ", "mid": "eøɘɵɤoəɛœɜɞʌɔɚɝ", "low": "æɐaɶɑɒ"},
    "backness": {"front": "iyɪʏeøɛœæɶ", "central": "ɨʉɘɵəɜɞʌɐaɚɝ", "back": "ɯuʊɤoɔɑɒ"},
    "rounding": {"rounded": "yʉuʏʊøɵoœɞɔɶɒ", "spread": "iɨɯɪeɘɤəɛɜʌɚɝæɐaɑ"},
    "tension": {"lax": "ɪʏʊəɛœɜɞʌɔɚæɐ", "tense": "iyɨʉɯueøɘɵɤoɝaɶɑɒ"},
}
CONSONANTS = {
    "manner": {
        "stop": "pbtdʈɖcɟkgɡqɢʡʔɓɗᶑʄɠʛʘǀǃǁǂ",
        "nasal": "mɱnɳɲŋɴ",
        "fricative": "ɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕʜʢhɦɬɮɧ",
        "approximant": "ʋɹɻjɰwɥʍlɫɭʎʟrʀʙɾɽɺⱱ",
    },
    "place": {
        "labial": "pbmɱɸβfvʋwɥʍɓʘʙⱱ",
        "alveolar": "tdnθðszɬɮɹlɫrɾɗǀǃǁɺ",
        "palatal": "ʈɖcɟɳɲʃʒʂʐɕʑçʝɻjɭʎɽᶑʄǂɧ",
        "back": "kgɡqɢʡʔŋɴxɣχʁħʕʜʢhɦɰʀɠʛʟ",
    },
    "voicing": {
        "voiceless": "ptʈckqʡʔɸfθsʃʂɕçxχħʜhɬʍɧʘǀǃǁǂ",
        "voiced": "bdɖɟgɡɢmɱnɳɲŋɴβvðzʒʐʑʝɣʁʕʢɦɮʋɹɻjɰwɥlɫɭʎʟrʀʙɾɽɺⱱɓɗᶑʄɠʛ",
    },
}
GLIDES = "jwɥɰɹɻ"
# Ligatures, look-alikes, and the Sinologists' and other letters, as their nearest in the chart.
NEAREST = str.maketrans(
    dict(zip("ǝәεɩɷᵻᵿɿʅʮʯᴀᴇȵȶȡ:", "əəɛɪʊɨʉɨɨʉʉaeɲcɟː", strict=True))
    | {"ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ"}
)
VOWEL_SYMBOLS = "".join(VOWELS["height"].values())
CONSONANT_SYMBOLS = "".join(CONSONANTS["manner"].values())
# Beside the usual names of silence: closures, and aligners' noise and unknown words.
PAUSES = {"spn", "nsn", "epi", "cl", "vcl", *(f"{stop}cl" for stop in "bdgptk")}


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


ARPABET = _table(
    "aa=ɑ ae=æ ah=ʌ ao=ɔ aw=aʊ ax=ə ax-h=ə axr=ɚ ay=aɪ eh=ɛ er=ɝ ey=eɪ ih=ɪ ix=ɨ iy=i ow=oʊ oy=ɔɪ "
    "uh=ʊ uw=u ux=ʉ b=b ch=tʃ d=d dh=ð dx=ɾ el=l em=m en=n eng=ŋ f=f g=g hh=h hv=ɦ jh=dʒ k=k l=l "
    "m=m n=n ng=ŋ nx=n p=p q=ʔ r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=z zh=ʒ"
)
HILLENBRAND = _table("ae=æ ah=ɑ aw=ɔ eh=ɛ ei=eɪ er=ɝ ih=ɪ iy=i oa=oʊ oo=ʊ uh=ʌ uw=u")
SAMPA = str.maketrans(
    "AEIOUVYQM{}@1236789&BCDFGHJKLNPRSTWXZ45?", "ɑɛɪɔʊʌʏɒɯæʉəɨøɜɐɤɵœɶβçðɱɣɥɲɬʎŋʋʁʃθʍχʒɾɫʔ"
)
X_SAMPA = _table(
    r"@\=ɘ 3\=ɞ I\=ɨ U\=ʉ B\=ʙ G\=ɢ H\=ʜ J\=ɟ K\=ɮ L\=ʟ M\=ɰ N\=ɴ R\=ʀ X\=ħ ?\=ʕ h\=ɦ j\=ʝ l\=ɺ "
    r"p\=ɸ r\=ɹ s\=ɕ v\=ʋ x\=ɧ z\=ʑ d`=ɖ l`=ɭ n`=ɳ r`=ɽ s`=ʂ t`=ʈ z`=ʐ @`=ɚ 3`=ɝ"
)


def _from_sampa(label: str) -> str:
    # An underscore ties the halves of an affricate, or starts a diacritic.
    plain = re.sub(r"""_(?![sSzZ])(\?\\|.)|[_"%~=]""", "", label)
    return re.sub(r".[\\`]", lambda found: X_SAMPA.get(found[0], found[0]), plain).translate(SAMPA)


# In the order in which they are tried: codes such as "iy" and "oa" would also pass as IPA.
ALPHABETS = {
    "arpabet": lambda label: ARPABET.get(label.lower().rstrip("012"), ""),
    "hillenbrand": lambda label: HILLENBRAND.get(label.lower(), ""),
    "ipa": lambda label: label,
    "sampa": _from_sampa,
}


def phone_features(labels: Sequence[str], alphabet: str | None) -> list[dict[str, str]]:
    """Each label's value of every feature that applies to it."""
    unknown: dict[str, list[str]] = {}
    for name in [alphabet] if alphabet else ALPHABETS:
        found = [
            {"kind": "pause"} if _is_pause(label) else _features(ALPHABETS[name](label))
            for label in labels
        ]
        unknown[name] = [label for label, known in zip(labels, found, strict=True) if not known]
        if not unknown[name]:
            return found
    nearest = min(unknown, key=lambda name: len(unknown[name]))
    raise se.InputError(
        f"the phonetic code does not know {', '.join(map(repr, unknown[nearest][:10]))} in the "
        f"alphabet '{nearest}'; give your own groups with the grouped code"
    )


def _is_pause(label: str) -> bool:
    return se.toolkit.is_silence(label) or label.lower() in PAUSES


def _features(ipa: str) -> dict[str, str]:
    """Empty if ``ipa`` is not one phone."""
    ipa = re.sub(r"(?<=\D)[1-5]+$|'", "", ipa.translate(NEAREST))  # Tones, and ejectives in ASCII.
    letters = unicodedata.normalize("NFD", ipa).replace("c\N{COMBINING CEDILLA}", "ç")
    marks = ("Mn", "Lm", "Sk", "No")
    symbols = [each for each in letters if unicodedata.category(each) not in marks]
    vowels = [each for each in symbols if each in VOWEL_SYMBOLS]
    if not 1 <= len(symbols) <= 3:
        return {}
    if vowels and all(each in VOWEL_SYMBOLS + GLIDES for each in symbols):
        table, symbol = VOWELS, vowels[0]
        length = "diphthong" if len(symbols) > 1 else "long" if "ː" in ipa else "short"
        colour = "rhotic" if set(ipa) & set("ɚɝ˞ɹɻ") else "plain"
        features = {"kind": "vowel", "length": length, "colour": colour}
    elif all(each in CONSONANT_SYMBOLS for each in symbols):
        # An affricate is heard by its release.
        table, symbol, features = CONSONANTS, symbols[-1], {"kind": "consonant"}
    else:
        return {}
    for feature, values in table.items():
        features[feature] = next(value for value, members in values.items() if symbol in members)
    return features
