"""Which tiers hold the phones, the words and the text, and whose they are."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import speechecoc as se

WORDS = "words?|ort(?:-mau)?|wrd"
# Where a file has several of these, the first is used.
LEVELS = ("phones?|mau|phn|phon|pho", "phonemes?|phonetic", "segments?|seg", "vowels?")
TEXTS = (
    "utterances?|utt|sentences?",
    "text|tx|transcripts?|transcription|orthography|orthographic|ortho|trn",
    "phrases?|ipus?|turns?",
)
# With the markers of Toolbox and FLEx for reference numbers, translations and glosses.
_REMARKS = re.compile(
    r"\b(notes?|comments?|remarks?|translation|gloss|ref|segnum|ft|nt|gls|ge|pos|ps|mb|morph)\b",
    re.IGNORECASE,
)
# Phones with spaces between them are not, and Thai, Japanese and Chinese have no spaces.
_SEVERAL_WORDS = re.compile(r"\S{3}\s+\S|\S\s+\S{3}|[\u0e00-\u0e7f]{12}|[\u3040-\u9fff]{5}")

Owned = list[tuple[str | None, se.Tier]]
"""Tiers, each with its speaker."""


class TieredReader(se.reading.AlignedReader):
    """Label files with named tiers, as Praat, ELAN and the aligners name them."""

    tier: str | list[str] | None = None
    """The tier to use, without any speaker's name; or a list of tiers, one to a speaker."""

    def voices(
        self, annotation: se.reading.Annotation, audio: Path, corpus: se.Corpus
    ) -> list[se.reading.Voice]:
        return voices_of(annotation.tiers, self.tier, {})


def voices_of(
    tiers: list[se.Tier], wanted: str | list[str] | None, owners: Mapping[str, str]
) -> list[se.reading.Voice]:
    """``owners`` gives the speaker of each tier for which the file states one."""
    filled = [tier for tier in tiers if tier.intervals]
    words = _named(tiers, WORDS, owners)
    texts = next((found for level in TEXTS if (found := _named(filled, level, owners))), [])
    chosen = _usual(tiers, texts, owners) if wanted is None else _asked_for(tiers, wanted, owners)
    if len(dict(chosen)) < len(chosen):
        chosen, words = _numbered(chosen, words)
    labels = se.Tier("", [interval for _, tier in chosen for interval in tier.intervals])
    is_text = chosen != words and _holds_sentences(labels)
    return [
        se.reading.Voice(
            tier.intervals,
            _own(words, who, len(chosen)),
            who,
            utterances=_own(texts, who, len(chosen)) or (tier.intervals if is_text else []),
        )
        for who, tier in chosen
    ]


def _asked_for(tiers: list[se.Tier], wanted: str | list[str], owners: Mapping[str, str]) -> Owned:
    if isinstance(wanted, str):
        found = _named(tiers, re.escape(wanted), owners)
    else:
        found = [(owners.get(t.name, t.name), t) for t in tiers if t.name in wanted]
    if not found:
        raise se.InputError(f"no interval tier {wanted!r}; its tiers are {_names(tiers)}")
    return found


def _usual(tiers: list[se.Tier], texts: Owned, owners: Mapping[str, str]) -> Owned:
    filled = [tier for tier in tiers if tier.intervals]
    for level in LEVELS:
        if found := _named(tiers, level, owners):
            # An empty tier is no rival to one with labels.
            return [(who, tier) for who, tier in found if tier.intervals] or found
    people: Owned = [(owners.get(tier.name, tier.name), tier) for tier in filled]
    if all(se.reading.is_role(tier.name) for tier in filled):
        return people
    words = _named(filled, WORDS, owners)
    named = {id(tier) for _, tier in words + texts}
    others = [tier for tier in filled if id(tier) not in named and not _is_remarks(tier)]
    # A tier of unknown name may hold the labels, unless it holds more sentences.
    if (words or texts) and all(map(_holds_sentences, others)):
        return words or texts
    if len(filled) == 1:
        return [(owners.get(filled[0].name), filled[0])]
    people = [(who, tier) for who, tier in people if not _is_remarks(tier)]
    each_has_one = all(tier.name in owners for _, tier in people) and len(dict(people)) == len(
        people
    )
    if people and not named and (each_has_one or _take_turns([tier for _, tier in people])):
        return people
    raise se.InputError(f"say with the option 'tier' which to use of the tiers {_names(tiers)}")


def _numbered(chosen: Owned, words: Owned) -> tuple[Owned, Owned]:
    """FAVE's and MFA's plain "phone", "word", "phone", "word": a pair to each speaker."""
    first: dict[str | None, str] = {}
    for who, tier in chosen:
        if first.setdefault(who, tier.name) != tier.name:
            raise se.InputError(
                f"say with the option 'tier' whether to use '{first[who]}' or '{tier.name}'"
            )
    if len(words) != len(chosen) or any(first):
        raise se.InputError(f"several tiers are named '{chosen[0][1].name}'; rename them")
    return (
        [(f"Speaker {n}", tier) for n, (_, tier) in enumerate(chosen, 1)],
        [(f"Speaker {n}", tier) for n, (_, tier) in enumerate(words, 1)],
    )


def _own(tiers: Owned, who: str | None, speakers: int) -> list[se.Interval]:
    """The speaker's tier among these. A lone speaker and a lone tier need not both be named."""
    for owner, tier in tiers:
        if owner == who or (speakers == len(tiers) == 1 and None in (owner, who)):
            return tier.intervals
    return []


def _named(tiers: list[se.Tier], level: str, owners: Mapping[str, str]) -> Owned:
    """Tiers such as ``phones``, ``anna - phones``, ``anna_phones`` or ELAN's ``phones@anna``."""
    plain = [tier for tier in tiers if re.fullmatch(level, tier.name, re.IGNORECASE)]
    # Beside a plain tier, "auto_phones" or "ORT-MAU" is another layer and not another person.
    joint = r"\s+-\s+" if plain else r"\s*[-_:/ ]\s*"
    form = re.compile(rf"(.+?){joint}(?:{level})|(?:{level})(?:@|\s+-\s+)(.+)", re.IGNORECASE)
    found: Owned = [(owners.get(tier.name), tier) for tier in plain]
    for tier in tiers:
        parts = form.fullmatch(tier.name)
        if parts and tier.name.upper() not in ("ORT-MAU", "KAN-MAU", "KAS-MAU"):
            found.append((owners.get(tier.name, parts[1] or parts[2]), tier))
    # Where the file says whose a tier is, any name with the word in it will do.
    within = re.compile(rf"(?<![^\W_])(?:{level})(?![^\W\d_])", re.IGNORECASE)
    served = dict(found)
    others = [t for t in tiers if t.name in owners and owners[t.name] not in served]
    return found + [
        (owners[tier.name], tier)
        for tier in others
        if within.search(tier.name) and not _is_remarks(tier)
    ]


def _holds_sentences(tier: se.Tier) -> bool:
    """Whether a good part of the labels are several words."""
    counts = Counter(label for _, _, label in tier.intervals)
    several = sum(count for label, count in counts.items() if _SEVERAL_WORDS.search(label))
    return 3 * several > len(tier.intervals)


def _is_remarks(tier: se.Tier) -> bool:
    return bool(_REMARKS.search(tier.name.replace("_", " ")))


def _take_turns(tiers: list[se.Tier]) -> bool:
    """Whether these are speakers' sentences, and not layers that describe the same stretches."""
    intervals = sorted(interval for tier in tiers for interval in tier.intervals)
    shared = sum(after.start < (start + end) / 2 for (start, end, _), after in pairwise(intervals))
    are_sentences = len(tiers) > 1 and _holds_sentences(se.Tier("", intervals))
    return are_sentences and 4 * shared < len(intervals)


def _names(tiers: list[se.Tier]) -> str:
    return ", ".join(f"'{tier.name}'" for tier in tiers) or "none"
