"""From what a reader found to a corpus that every command can rely on."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from unicodedata import normalize

from ..base.errors import InputError
from ..host.records import Corpus, Table
from .checking import check_segments
from .utterances import with_utterances


def prepare_corpus(corpus: Corpus) -> Corpus:
    """With possible times, one name for each speaker, and segments within their utterances."""
    segmented = {segment.recording for segment in corpus.segments} if corpus.utterances else set()
    others = [u for u in corpus.utterances if u.recording not in segmented]
    more = [segment for u in others for segment in u.segments or [u.as_segment()]]
    corpus = check_segments(replace(corpus, segments=corpus.segments + more))
    named = [s.speaker for s in corpus.segments] + [u.speaker for u in corpus.utterances]
    if usual := _usual_spellings(named):
        corpus.notes = [*corpus.notes, _one_speaker(usual)]
        corpus.segments = [
            replace(s, speaker=usual[s.speaker]) if s.speaker in usual else s
            for s in corpus.segments
        ]
        corpus.utterances = [
            replace(u, speaker=usual[u.speaker]) if u.speaker in usual else u
            for u in corpus.utterances
        ]
    return with_utterances(corpus)


def prepare_table(table: Table) -> Table:
    """With one name for each speaker."""
    if table.speakers and (usual := _usual_spellings(table.speakers)):
        speakers = [usual.get(name, name) for name in table.speakers]
        return replace(table, speakers=speakers, notes=[*table.notes, _one_speaker(usual)])
    return table


def has_only_transcripts(corpus: Corpus) -> bool:
    labelled = any(segment.label for segment in corpus.segments)
    return not labelled and any(utterance.text for utterance in corpus.utterances)


def require_times(corpus: Corpus) -> None:
    if has_only_transcripts(corpus):
        raise InputError(
            "it has transcripts, but no labels with times. Align it first, or if each recording "
            "is one word, give a manifest with a 'label' column"
        )


def speaker_key(name: str) -> str:
    """What all spellings of one speaker's name have in common."""
    return " ".join(normalize("NFKC", name).casefold().split())


def _usual_spellings(names: Iterable[str | None]) -> dict[str, str]:
    """For each rarer spelling of a name, the commonest."""
    spellings = defaultdict(list)
    for name, _ in Counter(filter(None, names)).most_common():
        spellings[speaker_key(name)].append(name)
    return {other: usual for usual, *others in spellings.values() for other in others}


def _one_speaker(usual: dict[str, str]) -> str:
    pairs = ", ".join(f"'{other}' as '{name}'" for other, name in usual.items())
    return f"Names that differ only in case or spacing are one speaker: {pairs}."
