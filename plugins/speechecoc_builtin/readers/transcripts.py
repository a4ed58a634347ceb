"""Audio with transcripts that have no times."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .companions import FORMATS, LABEL_SUFFIXES, unread_format
from .lines import numbered_lines
from .parts import label_single_words

LIBRISPEECH_LIST = ".trans.txt"
LJ_SPEECH_LIST = "metadata.csv"


class Transcripts(se.reading.AlignedReader):
    """A .lab or .txt of plain words for each recording; or LibriSpeech's or LJ Speech's lists."""

    suffixes: ClassVar[tuple[str, ...]] = (".lab", ".txt")
    last_resort: ClassVar[bool] = True
    keeps_unlabelled: ClassVar[bool] = True

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Also where the files are in a format that is not read, so that ``read`` can name it."""
        if not path.is_dir():
            is_unread = path.suffix.lower() in FORMATS and bool(se.reading.peek(path))
            return _is_list(path) or is_unread or (_words(path) and _has_audio(path))
        if _is_list(path / LJ_SPEECH_LIST) or se.reading.first_files(path, (LIBRISPEECH_LIST,), 1):
            return True
        companions = _companions(se.reading.first_files(path, ("",), None))
        return any(_words(file) or unread_format(file) for file in companions)

    def read(self, path: Path) -> se.Corpus:
        corpus = super().read(path)
        if not corpus.utterances and not corpus.skipped:
            raise se.InputError(f"{path}: no audio files")
        corpus.tiers = None
        if wordless := sum(utterance.text is None for utterance in corpus.utterances):
            corpus.notes.append(f"{wordless:,} recordings have no transcript.")
        return label_single_words(corpus)

    def label_files(self, path: Path, corpus: se.Corpus) -> list[Path]:
        if not path.is_dir():
            _stop_at_unread([path], set())
            return [path]
        files = super().label_files(path, corpus)
        lists = [file for file in [*files, path / LJ_SPEECH_LIST] if _is_list(file)]
        if self.audio is None:
            # The survey of other files ends in a huge corpus, where transcripts and audio go on.
            others = se.reading.first_files(path, ("",), None)
            audio = se.reading.find_files(path, se.reading.AUDIO_SUFFIXES)
            companions = _companions(sorted({*files, *audio, *others}))
        else:
            companions = [file for file in files if file.stem.lower() != "readme"]
        own = [file for file in companions if file.suffix.lower() in self.suffixes and _words(file)]
        blank = sorted(filter(_is_blank, set(companions).difference(own)))
        corpus.skipped += [
            se.Skipped(se.reading.shown(f, path), "the file is empty") for f in blank
        ]
        rest = sorted(set(companions).difference(own, blank))
        _stop_at_unread(rest, set(map(se.reading.stem_key, own)))
        # MFA's corpora often have both, with the .lab made from the .txt.
        labs = {file.with_suffix("") for file in own if file.suffix.lower() == ".lab"}
        return lists or [
            file
            for file in own
            if file.suffix.lower() == ".lab" or file.with_suffix("") not in labs
        ]

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        text = se.reading.read_text(file)
        if _is_list(file) and text.strip():
            return [_annotation(file.parent / f"{name}.txt", said) for name, said in _listed(text)]
        words = se.reading.plain_words(text)
        if not words:
            raise se.InputError(f"{file}: empty, or not a transcript of plain words")
        return [_annotation(file, words)]


def _annotation(path: Path, text: str) -> se.reading.Annotation:
    voice = se.reading.Voice([], utterances=[se.Interval(0.0, math.inf, text)])
    return se.reading.Annotation(path, [], [voice])


def _words(file: Path) -> bool:
    is_named = file.suffix.lower() in Transcripts.suffixes
    return is_named and bool(se.reading.plain_words(se.reading.peek(file)))


def _is_blank(file: Path) -> bool:
    try:
        return file.suffix.lower() in LABEL_SUFFIXES and not se.reading.read_text(file).strip()
    except se.InputError:
        return False


def _is_list(file: Path) -> bool:
    if file.name.lower() == LJ_SPEECH_LIST:
        return bool(re.match(r"[\w-]*\d[\w-]*\|", se.reading.peek(file)))
    return file.name.lower().endswith(LIBRISPEECH_LIST)


def _listed(text: str) -> Iterator[tuple[str, str]]:
    """Each recording's name and words. LJ Speech's last field has numbers spelled out."""
    for _, line in numbered_lines(text):
        fields = line.split("|") if "|" in line.split()[0] else [*line.split(None, 1), ""][:2]
        yield fields[0], " ".join((fields[-1] or fields[1]).split())


def _has_audio(file: Path) -> bool:
    return file in _companions(list(file.parent.iterdir()))


def _companions(files: list[Path]) -> list[Path]:
    """The files with a recording's name: beside it or, if their ending says enough, anywhere."""
    audio = [file for file in files if file.suffix.lower() in se.reading.AUDIO_SUFFIXES]
    if len(audio) == len(files):
        return []
    places = {(file.parent, se.reading.stem_key(file)) for file in audio}
    stems = {stem for _, stem in places}
    found = []
    for file in files:
        suffix = file.suffix.lower()
        if suffix and suffix not in se.reading.AUDIO_SUFFIXES:
            stem = re.sub(r"(\.normalized|_annot)$", "", se.reading.stem_key(file))
            is_known = suffix in FORMATS or suffix in Transcripts.suffixes
            if (file.parent, stem) in places or (is_known and stem in stems):
                found.append(file)
    return found


def _stop_at_unread(files: list[Path], transcribed: set[str]) -> None:
    """Reading on would treat labelled recordings as if they had no labels."""
    for file in files:
        has_words = se.reading.stem_key(file) in transcribed or _words(file) or _is_list(file)
        may_matter = file.suffix.lower() in FORMATS or not has_words
        if may_matter and (found := unread_format(file)):
            raise se.InputError(
                f"{file} is {found[0]}, which is not read: {found[1]}. To use the audio "
                "without labels, choose the reader 'audio'"
            )
