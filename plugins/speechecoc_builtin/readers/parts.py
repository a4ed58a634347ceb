"""What layouts of several manifests share."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import speechecoc as se


def joined(path: Path, parts: Mapping[str, se.Corpus]) -> se.Corpus:
    """The parts as one corpus. Names such as ``train`` and ``test`` give its split."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    whole = se.Corpus(notes=[f"Read {', '.join(parts)}."])
    fields = se.reading.path_fields([f"{name}/" for name in parts])
    for (name, part), said in zip(parts.items(), fields, strict=True):
        ids = {utterance.id for utterance in whole.utterances if utterance.id}
        if twice := [utterance.id for utterance in part.utterances if utterance.id in ids]:
            raise se.InputError(
                f"{path}: the utterance {twice[0]} of {name} is in another part too"
            )
        recordings = [s.recording for s in part.segments] + [u.recording for u in part.utterances]
        set_splits(part, dict.fromkeys(recordings, (said or {}).get("split")))
        whole.segments += part.segments
        whole.utterances += part.utterances
        whole.skipped += part.skipped
        whole.notes += [note for note in part.notes if note not in whole.notes]
    return whole


def set_splits(corpus: se.Corpus, splits: Mapping[se.Recording, str | None]) -> None:
    """Give each recording's split to what has none of its own."""
    if any(splits.values()):
        corpus.segments = [
            replace(s, split=s.split or splits[s.recording]) for s in corpus.segments
        ]
        corpus.utterances = [
            replace(u, split=u.split or splits[u.recording]) for u in corpus.utterances
        ]


def label_single_words(corpus: se.Corpus) -> se.Corpus:
    """Without other labels, single words that are said again and again are the labels."""
    texts = [utterance.text for utterance in corpus.utterances if utterance.text]
    are_words = not any(" " in text for text in texts) and 2 <= len(set(texts)) <= len(texts) / 2
    if are_words and not any(segment.label for segment in corpus.segments):
        corpus.segments = [each.as_segment(each.text) for each in corpus.utterances]
        corpus.notes.append("Each text is one word, which is also its label.")
    return corpus
