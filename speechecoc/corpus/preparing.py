"""From what a reader found to a corpus that every command can rely on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from ..base.errors import InputError
from ..host.protocols import Reader
from ..host.records import Corpus, Table
from . import opening
from .checking import check_segments
from .utterances import with_utterances


def open_corpus(
    path: Path | str, reader: Reader | str | Mapping[str, object] | None = None
) -> Corpus | Table:
    """The corpus or table at ``path``, checked against its audio, as the commands see it.

    ``reader`` is a name, a table of options, or a ``Reader``. Without it, or without ``name``
    among the options, the layout is recognised.
    """
    found = opening.open_corpus(path, reader)
    return prepare_table(found) if isinstance(found, Table) else prepare_corpus(found)


def prepare_corpus(corpus: Corpus) -> Corpus:
    """With possible times, one name for each speaker, and segments within their utterances."""
    segmented = {segment.recording for segment in corpus.segments} if corpus.utterances else set()
    others = [u for u in corpus.utterances if u.recording not in segmented]
    more = [segment for u in others for segment in u.segments or [u.as_segment()]]
    corpus = check_segments(replace(corpus, segments=corpus.segments + more))
    return with_utterances(with_one_spelling(corpus))


def with_one_spelling(corpus: Corpus) -> Corpus:
    """Of each speaker's name."""
    named = [s.speaker for s in corpus.segments] + [u.speaker for u in corpus.utterances]
    if not (usual := _usual_spellings(named)):
        return corpus
    return replace(
        corpus,
        notes=[*corpus.notes, _one_speaker(usual)],
        segments=[
            replace(s, speaker=usual.get(s.speaker or "", s.speaker)) for s in corpus.segments
        ],
        utterances=[
            replace(u, speaker=usual.get(u.speaker or "", u.speaker)) for u in corpus.utterances
        ],
    )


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
            "it has transcripts, but no labels with times. Make them with 'speechecoc align', "
            "or if each recording is one word, give a manifest with a 'label' column"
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
