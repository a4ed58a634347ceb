"""Coarse articulatory features of phone labels, by way of their IPA symbols."""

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
        "stop": "pbtdʈɖcɟkgɡqɢʔ",
        "nasal": "mɱnɳɲŋɴ",
        "fricative": "ɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕhɦɬɮ",
        "approximant": "ʋɹɻjɰwɥʍlɫɭʎrʀɾɽ",
    },
    "place": {
        "labial": "pbmɱɸβfvʋwɥʍ",
        "alveolar": "tdnθðszɬɮɹlɫrɾ",
        "palatal": "ʈɖcɟɳɲʃʒʂʐɕʑçʝɻjɭʎɽ",
        "back": "kgɡqɢʔŋɴxɣχʁħʕhɦɰʀ",
    },
    "voicing": {
        "voiceless": "ptʈckqʔɸfθsʃʂɕçxχħhɬʍ",
        "voiced": "bdɖɟgɡɢmɱnɳɲŋɴβvðzʒʐʑʝɣʁʕɦɮʋɹɻjɰwɥlɫɭʎrʀɾɽ",
    },
}
VOWEL_SYMBOLS = "".join(VOWELS["height"].values())
CONSONANT_SYMBOLS = "".join(CONSONANTS["manner"].values())
PAUSES = {"sil", "sp", "pau", "epi", "h#", "cl", "vcl", *(f"{stop}cl" for stop in "bdgptk")}


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


ARPABET = _table(
    "aa=ɑ ae=æ ah=ʌ ao=ɔ aw=aʊ ax=ə ax-h=ə axr=ɚ ay=aɪ eh=ɛ er=ɝ ey=eɪ ih=ɪ ix=ɨ iy=i ow=oʊ oy=ɔɪ "
    "uh=ʊ uw=u ux=ʉ b=b ch=tʃ d=d dh=ð dx=ɾ el=l em=m en=n eng=ŋ f=f g=g hh=h hv=ɦ jh=dʒ k=k l=l "
    "m=m n=n ng=ŋ nx=n p=p q=ʔ r=ɹ s=s sh=ʃ t=t th=θ v=v w=w y=j z=z zh=ʒ"
)
HILLENBRAND = _table("ae=æ ah=ɑ aw=ɔ eh=ɛ ei=eɪ er=ɝ ih=ɪ iy=i oa=oʊ oo=ʊ uh=ʌ uw=u")
SAMPA = str.maketrans("AEIOUVYQM{}@123689&BCDGHJLNRSTXZ4?:", "ɑɛɪɔʊʌʏɒɯæʉəɨøɜɐɵœɶβçðɣɥɲʎŋʁʃθχʒɾʔː")
# In the order in which they are tried: codes such as "iy" and "oa" would also pass as IPA.
ALPHABETS = {
    "arpabet": lambda label: ARPABET.get(label.lower().rstrip("012"), ""),
    "hillenbrand": lambda label: HILLENBRAND.get(label.lower(), ""),
    "ipa": lambda label: label,
    "sampa": lambda label: label.translate(SAMPA).strip('"%~='),
}


def phone_features(labels: Sequence[str], alphabet: str | None) -> list[dict[str, str]]:
    """Each label's value of every feature that applies to it."""
    unknown: dict[str, list[str]] = {}
    for name in [alphabet] if alphabet else ALPHABETS:
        found = [
            {"kind": "pause"} if label.lower() in PAUSES else _features(ALPHABETS[name](label))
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


def _features(ipa: str) -> dict[str, str]:
    """Empty if ``ipa`` is not one phone."""
    letters = unicodedata.normalize("NFD", ipa).replace("c\N{COMBINING CEDILLA}", "ç")
    symbols = [each for each in letters if unicodedata.category(each) not in ("Mn", "Lm", "Sk")]
    if not 1 <= len(symbols) <= 3:
        return {}
    if all(each in VOWEL_SYMBOLS for each in symbols):
        table, symbol = VOWELS, symbols[0]
        length = "diphthong" if len(symbols) > 1 else "long" if "ː" in ipa else "short"
        colour = "rhotic" if set(ipa) & set("ɚɝ˞") else "plain"
        features = {"kind": "vowel", "length": length, "colour": colour}
    elif len(symbols) <= 2 and all(each in CONSONANT_SYMBOLS for each in symbols):
        # An affricate is heard by its release.
        table, symbol, features = CONSONANTS, symbols[-1], {"kind": "consonant"}
    else:
        return {}
    for feature, values in table.items():
        features[feature] = next(value for value, members in values.items() if symbol in members)
    return features
