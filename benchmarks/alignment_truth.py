"""Corpora without their times, and how far an aligner's phone onsets lie from those times."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import soundfile

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.corpus.preparing import prepare_corpus

RATE = 16_000
TEST_SPEAKERS = ("dr2-faem0", "dr4-maeb0", "dr6-fapb0", "dr8-mbcg0")
TIMIT_FOLDS = {
    "ax": "ah",
    "ix": "ih",
    "axr": "er",
    "ux": "uw",
    "hv": "hh",
    "el": "l",
    "em": "m",
    "en": "n",
    "nx": "n",
    "eng": "ng",
    "ax-h": "ah",
}
RELEASES = {"tcl": ("t", "ch"), "dcl": ("d", "jh")}

Onsets = list[tuple[float, str]]


@dataclass
class Truth:
    """By the name of each recording, without its suffix."""

    folder: Path
    """Has only audio and transcripts."""
    lexicon: Path
    onsets: dict[str, Onsets]
    texts: dict[str, str]
    spelling: Callable[[str], str]
    """From the lexicon's phones to those of ``onsets``."""

    def errors_ms(self, found: dict[str, Onsets], names: Iterable[str]) -> se.Floats:
        """Of the onsets in the matching runs of the two phone strings."""
        errors = []
        for name in names:
            true, own = self.onsets[name], found.get(name, [])
            phones = [phone for _, phone in true], [self.spelling(phone) for _, phone in own]
            for a, b, size in SequenceMatcher(None, *phones, autojunk=False).get_matching_blocks():
                errors += [abs(true[a + i][0] - own[b + i][0]) for i in range(size)]
        return 1000 * np.array(errors).round(6)


def timit(data: Path, folder: Path) -> Truth:
    """From its words and CMUdict."""
    utterances = _utterances(data / "timit-sample", {"name": "timit", "sa_sentences": True})
    texts = {name: utterance.text or "" for name, utterance in utterances.items()}
    onsets = {name: _timit_onsets(utterance) for name, utterance in utterances.items()}
    _write(folder, utterances, texts)
    lexicon = shutil.copy(data / "lexicons" / "cmudict.dict", folder.with_suffix(".dict"))
    return Truth(folder, Path(lexicon), onsets, texts, lambda phone: phone.rstrip("012").lower())


def from_phones(corpus: Path, folder: Path) -> Truth:
    """Each phone is a word with a name that every aligner leaves alone."""
    utterances = _utterances(corpus)
    onsets = {
        name: [
            (s.start, s.label) for s in u.segments if s.label and not se.toolkit.is_silence(s.label)
        ]
        for name, u in utterances.items()
    }
    phones = sorted({phone for own in onsets.values() for _, phone in own})
    words = {p: "w" + "".join(chr(97 + int(d)) for d in str(n)) for n, p in enumerate(phones)}
    texts = {name: " ".join(words[phone] for _, phone in own) for name, own in onsets.items()}
    _write(folder, utterances, texts)
    lexicon = folder.with_suffix(".dict")
    lexicon.write_text("".join(f"{w}\t{p}\n" for p, w in words.items()), encoding="utf-8")
    return Truth(folder, lexicon, onsets, texts, str)


def onsets_in(textgrids: Path, audio: Path) -> dict[str, Onsets]:
    corpus = open_corpus(textgrids, {"name": "textgrid", "audio": str(audio), "tier": "phones"})
    found: dict[str, Onsets] = {}
    for s in corpus.segments:
        if s.label and s.label != "spn" and not se.toolkit.is_silence(s.label):
            found.setdefault(s.recording.name.rpartition(".")[0], []).append((s.start, s.label))
    return found


def _utterances(path: Path, reader: dict[str, object] | None = None) -> dict[str, se.Utterance]:
    corpus = prepare_corpus(open_corpus(path, reader))
    return {u.recording.name.rpartition(".")[0]: u for u in corpus.utterances}


def _write(folder: Path, utterances: dict[str, se.Utterance], texts: dict[str, str]) -> None:
    for name, utterance in utterances.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{name}.wav", se.read_audio(utterance.recording, RATE), RATE)
        (folder / f"{name}.lab").write_text(texts[name], encoding="utf-8")


def _timit_onsets(utterance: se.Utterance) -> Onsets:
    """A closure is the start of its stop. Pauses and glottal stops are dropped."""
    onsets: Onsets = []
    before = ""
    for segment in utterance.segments:
        label = segment.label or ""
        if label.endswith("cl"):
            onsets.append((segment.start, label[0]))
        elif before.endswith("cl") and label in RELEASES.get(before, before[:1]):
            onsets[-1] = (onsets[-1][0], label)
        elif label not in ("h#", "pau", "epi", "q"):
            onsets.append((segment.start, TIMIT_FOLDS.get(label, label)))
        before = label
    return onsets
