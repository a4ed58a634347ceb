"""The files of an alignment."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np

from ..base.columns import Block, write_csv
from ..base.errors import InputError
from ..base.outputs import write_text
from ..corpus.audio import audio_info
from ..corpus.textgrids import textgrid_text
from ..host.protocols import Reader
from ..host.records import Corpus, Interval, Recording, Tier
from ..reading.aligned import AlignedReader, Annotation
from ..reading.folders import pair_audio
from .aligned import Aligned
from .words import Word

TABLE, WORDS, GUESSES = "alignment.csv", "words.csv", "guessed.dict"
REPORT, MODEL = "report.html", "model.onnx"
SHOWN_LETTERS = 1000
"""Of a transcript. That of an hour would not fit in a spreadsheet's cell."""
_OUTWARD = re.compile(r"\.\.|/+|\w:")
"""Parts of a path that would lead out of the output folder."""


def textgrid_names(recordings: Sequence[Recording]) -> dict[Path, str]:
    """For each audio file, a distinct path within the output folder."""
    paths = {}
    for recording in recordings:
        parts = PurePosixPath(recording.name).parts
        paths[recording.path] = PurePosixPath(*(p for p in parts if not _OUTWARD.fullmatch(p)))
    stems = Counter(str(path.with_suffix("")).casefold() for path in paths.values())
    names, taken = {}, Counter[str]()
    for file, path in paths.items():
        name = str(path.with_suffix(""))
        if stems[name.casefold()] > 1:
            name = str(path)
        taken[name.casefold()] += 1
        number = taken[name.casefold()]
        names[file] = f"{name}.TextGrid" if number == 1 else f"{name}-{number}.TextGrid"
    return names


def own_tiers(reader: Reader, corpus: Corpus, audio: Sequence[Path]) -> dict[Path, list[Tier]]:
    """All that the corpus's label files hold for each audio file."""
    if not isinstance(reader, AlignedReader):
        return {}
    annotations: list[Annotation] = []
    for file in corpus.files:
        if file.suffix.lower() in reader.suffixes:
            with suppress(InputError):  # The reader has listed it among the skipped.
                annotations += reader.parse(file, Corpus())
    paired = pair_audio({each.path: None for each in annotations if not each.audio}, audio)
    found = ((each.audio or paired[each.path], each.tiers + each.points) for each in annotations)
    return {file: tiers for file, tiers in found if isinstance(file, Path)}


def write_textgrids(
    results: Sequence[Aligned], files: Mapping[Path, Path], kept: Mapping[Path, list[Tier]]
) -> None:
    by_file: dict[Path, list[Aligned]] = defaultdict(list)
    for result in results:
        by_file[result.utterance.recording.path].append(result)
    for audio, own in by_file.items():
        tiers = _tiers(own)
        names = {tier.name.casefold() for tier in tiers}
        for tier in kept.get(audio, ()):
            # Readers, ours among them, would take "phone" for a rival of "phones".
            clashes = {tier.name.casefold(), f"{tier.name.casefold()}s"} & names
            tiers.append(Tier(f"{tier.name} (original)", tier.intervals) if clashes else tier)
        write_text(files[audio], textgrid_text(tiers, audio_info(audio).seconds))


def _tiers(results: Sequence[Aligned]) -> list[Tier]:
    """With several speakers, a pair for each, named as MFA names them."""
    speakers = list(dict.fromkeys(result.utterance.speaker for result in results))
    tiers = []
    for speaker in speakers:
        words = [
            w for result in results if result.utterance.speaker == speaker for w in result.words
        ]
        # A role, such as "A", is known to the corpus as "recording:A".
        stem = results[0].utterance.recording.name.rpartition(".")[0]
        owner = f"{speaker.removeprefix(f'{stem}:')} - " if speaker and len(speakers) > 1 else ""
        tiers.append(Tier(f"{owner}words", [Interval(w.start, w.end, w.label) for w in words]))
        tiers.append(Tier(f"{owner}phones", [phone for word in words for phone in word.phones]))
    return tiers


def write_utterances(path: Path, results: Sequence[Aligned], names: Mapping[Path, str]) -> None:
    spans = [result.utterance for result in results]
    columns: dict[str, Sequence[str | None] | np.typing.NDArray[np.number]] = {
        "audio": [span.recording.name for span in spans],
        "start": np.round([span.start for span in spans], 4),
        "end": np.round([span.start + span.seconds for span in spans], 4),
        "confidence": np.round([result.confidence for result in results], 3),
        "flag": np.array([bool(result.problems) for result in results], np.int64),
        "problem": ["; ".join(result.problems) for result in results],
        "speaker": [span.speaker for span in spans],
        "split": [span.split for span in spans],
        "fold": [span.fold for span in spans],
        "text": [(span.text or "")[:SHOWN_LETTERS] for span in spans],
        "textgrid": [names[span.recording.path] for span in spans],
        "source": [str(span.recording.path.absolute()) for span in spans],
    }
    write_csv(path, list(columns), [list(columns.values())])


def write_words(path: Path, results: Sequence[Aligned]) -> None:
    def block(result: Aligned) -> Block:
        span, words = result.utterance, result.words
        return [
            [span.recording.name] * len(words),
            np.array([(word.start, word.end) for word in words]),
            [span.speaker] * len(words),
            [word.label for word in words],
            [" ".join(phone.label for phone in word.phones) for word in words],
            np.round([word.confidence for word in words], 3),
            np.array([word.guessed for word in words], np.int64),
        ]

    header = ["audio", "start", "end", "speaker", "word", "phones", "confidence", "guessed"]
    write_csv(path, header, (block(result) for result in results if result.words))


def write_guesses(path: Path, guessed: Counter[Word]) -> None:
    """As lines for a dictionary, the commonest word first."""
    lines = [
        f"{word.label}\t{' '.join(phones)}\n"
        for word, _ in guessed.most_common()
        for phones in word.variants or [("spn",)]
    ]
    write_text(path, "".join(lines))
