"""The common work of readers whose label files lie beside, or parallel to, their audio."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Literal

from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..corpus.files_read import note_read
from ..host.protocols import Reader
from ..host.records import Corpus, Interval, Recording, Segment, Skipped, Tier, Utterance
from .context import flag_overlaps, in_context
from .coverage import unlabelled_end
from .folders import (
    AUDIO_SUFFIXES,
    audio_near,
    files_ending,
    first_files,
    pair_audio,
    root_of,
    shown,
    stem_key,
)
from .levels import folder_speakers
from .patterns import path_fields, split_named
from .text import peek
from .transcripts import transcript_beside, utterances_of_words
from .voices import Voice, is_role, strongest_channels


@dataclass
class Annotation:
    """The labels of one recording."""

    path: Path
    """The label file, or for a file of many recordings the name that each would have alone."""
    tiers: list[Tier]
    voices: list[Voice] | None = None
    """What to use, if that is not simply each tier."""
    audio: Path | None = None
    """The audio, if the file says where it is. Otherwise it is found by name."""
    points: list[Tier] = field(default_factory=list)
    """Tiers of instants, as intervals of no length. Only ``align`` keeps them."""
    fields: dict[str, str] = field(default_factory=dict)
    """Its ``speaker``, ``split`` or ``fold``, if those are known without its path."""


@dataclass
class _Pair:
    """A label file with its audio."""

    name: str
    recording: Recording
    voices: list[Voice]
    labels: Path
    fields: dict[str, str] = field(default_factory=dict)


class AlignedReader(Reader):
    """A format of label files. A subclass gives ``suffixes`` and ``parse``."""

    suffixes: ClassVar[tuple[str, ...]]
    many_recordings: ClassVar[bool] = False
    """Whether one file labels a whole corpus, whose audio may be anywhere below it."""
    keeps_unlabelled: ClassVar[bool] = False
    """Whether audio without a label file belongs to the corpus too."""

    audio: str | None = None
    """The folder of the audio, if it is not with the labels."""
    pattern: str | None = None
    """Where a file's path gives ``{speaker}``, ``{split}`` or ``{fold}``, as in "{speaker}_*"."""
    speakers: dict[str, str] | None = None
    """The person behind a tier or folder name, or behind one ``recording:name``."""
    channel: Literal["auto", "mix"] | int | dict[str, int] = "auto"
    """The channel, from 1, of all speakers or of each. "auto" finds where each is strongest."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return any(cls.fits(peek(file)) for file in first_files(path, cls.suffixes))

    @classmethod
    def fits(cls, start: str) -> bool:
        """Whether a file that starts like this is in the format."""
        return True

    @abstractmethod
    def parse(self, file: Path, corpus: Corpus) -> list[Annotation]:
        """The file's recordings. Whatever is left out or assumed is added to ``corpus``."""

    def voices(self, annotation: Annotation, audio: Path, corpus: Corpus) -> list[Voice]:
        """Each speaker's labels, once the audio is known."""
        return annotation.voices or [Voice(tier.intervals) for tier in annotation.tiers]

    def label_files(self, path: Path, corpus: Corpus) -> list[Path]:
        return files_ending(path, self.suffixes)

    def read(self, path: Path) -> Corpus:
        corpus = Corpus()
        annotations = list(self._annotations(path, corpus))
        pairs, unlabelled = self._pairs(path, annotations, corpus)
        if not path.is_dir():
            corpus.tiers = [tier for annotation in annotations for tier in annotation.tiers]
        for pair, fields in zip(pairs, self._fields(path, pairs, corpus.notes), strict=True):
            try:
                if fields is None:
                    raise InputError(f"the name does not match '{self.pattern}'")
                self._add(pair, fields | pair.fields, corpus)
            except InputError as error:
                corpus.skipped.append(Skipped(pair.name, str(error)))
        corpus.skipped += unlabelled
        corpus.notes = list(dict.fromkeys(corpus.notes))
        return corpus

    def _annotations(self, path: Path, corpus: Corpus) -> Iterator[Annotation]:
        files = self.label_files(path, corpus)
        if not (files or self.keeps_unlabelled):
            raise InputError(f"{path}: no {' or '.join(self.suffixes)} files to read")
        note_read(files)
        for file in files:
            try:
                yield from self.parse(file, corpus)
            except InputError as error:
                if file == path:
                    raise
                cause = str(error).removeprefix(str(file)).lstrip(":, ")
                corpus.skipped.append(Skipped(shown(file, path), cause))

    def _pairs(
        self, path: Path, annotations: list[Annotation], corpus: Corpus
    ) -> tuple[list[_Pair], list[Skipped]]:
        """The annotations that have audio, and the audio that is left out for having none."""
        root = root_of(path)
        folder = self._audio_folder(root)
        if self.many_recordings and folder is None and not path.is_dir():
            audio = first_files(root, AUDIO_SUFFIXES, None)
        else:
            audio = audio_near(path, folder)
        paired = pair_audio({each.path: None for each in annotations if not each.audio}, audio)
        pairs, used = [], []
        for annotation in annotations:
            name, file = shown(annotation.path, root), annotation.audio or paired[annotation.path]
            try:
                if isinstance(file, str):
                    raise InputError(f"{file}; the option 'audio' names a folder of audio")
                used.append(file)
                voices = _filled(self.voices(annotation, file, corpus))
            except InputError as error:
                corpus.skipped.append(Skipped(name, str(error)))
                continue
            recording = Recording(file, shown(file, folder or root))
            pairs.append(_Pair(name, recording, voices, annotation.path, annotation.fields))
        if not path.is_dir() or set(used).issuperset(audio):
            return pairs, []
        if not self.keeps_unlabelled:
            # Whatever kept a label file out has been said, and holds for its audio too.
            used += files_ending(path, self.suffixes)
        known = {(file.parent, stem_key(file)) for file in used}
        rest = [
            Recording(file, shown(file, folder or root))
            for file in audio
            if (file.parent, stem_key(file)) not in known
        ]
        if self.keeps_unlabelled:
            silent = [Voice([], utterances=[Interval(0.0, math.inf, "")])]
            return pairs + [_Pair(each.name, each, silent, each.path) for each in rest], []
        cause = f"no labels of the same name in a {' or '.join(self.suffixes)} file"
        return pairs, [Skipped(each.name, cause) for each in rest]

    def _audio_folder(self, root: Path) -> Path | None:
        if self.audio is None:
            return None
        return root / self.audio if (root / self.audio).is_dir() else Path(self.audio).expanduser()

    def _fields(
        self, path: Path, pairs: list[_Pair], notes: list[str]
    ) -> list[dict[str, str] | None]:
        """What the paths of each label file and its audio say; ``None`` if they do not match."""
        labels, audio = [pair.name for pair in pairs], [pair.recording.name for pair in pairs]
        found = [
            second if first is None else (second or {}) | first
            for first, second in zip(
                path_fields(labels, self.pattern), path_fields(audio, self.pattern), strict=True
            )
        ]
        if self.pattern is not None or not any(map(self._lacks_speaker, pairs)):
            return found
        try:
            speakers = folder_speakers(labels, notes, self.speakers or ())
            if not any(speakers):
                speakers = folder_speakers(audio, notes, self.speakers or ())
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        for fields, speaker in zip(found, speakers, strict=True):
            if fields is not None and speaker is not None:
                fields["speaker"] = speaker
        return found

    def _lacks_speaker(self, pair: _Pair) -> bool:
        names = [voice.speaker for voice in pair.voices]
        only_role = len(names) == 1 and is_role(names[0] or "")
        lacks = None in names or (only_role and names[0] not in (self.speakers or ()))
        return lacks and "speaker" not in pair.fields

    def _add(self, pair: _Pair, fields: dict[str, str], corpus: Corpus) -> None:
        recording, voices = pair.recording, pair.voices
        fold, split = fields.get("fold"), split_named(fields.get("split", ""), "its path")
        more = {key: fields[key] for key in fields if key not in ("speaker", "split", "fold")}
        channels = self._channels(voices, recording, corpus.notes)
        segments = []
        for voice, channel in zip(voices, channels, strict=True):
            source = replace(recording, channel=channel)
            speaker = self._speaker(voice, len(voices), recording, fields, corpus.notes)
            segments += [
                Segment(source, *interval, speaker, fold, split, more | extra)
                for interval, extra in in_context(voice.intervals, voice.words)
            ]
            for start, end, text in _said(voice, pair):
                stop = None if end == math.inf else end
                said = Utterance(source, start, stop, speaker, text or None)
                corpus.utterances.append(replace(said, fold=fold, split=split, extra=more or None))
        corpus.segments += flag_overlaps(segments) if len(voices) > 1 else segments
        labels = [interval for voice in voices for interval in voice.intervals]
        corpus.skipped += unlabelled_end(source if len(voices) == 1 else recording, labels)

    def _speaker(
        self,
        voice: Voice,
        voices: int,
        recording: Recording,
        fields: dict[str, str],
        notes: list[str],
    ) -> str | None:
        people, name = self.speakers or {}, voice.speaker
        local = f"{recording.name.rpartition('.')[0]}:{name}"
        if name is not None and (local in people or name in people or not is_role(name)):
            return people.get(local, people.get(name, name))
        if name is not None and (voices > 1 or "speaker" not in fields):
            notes.append(
                f"'{name}' is taken to be a different person in each recording; "
                "the option 'speakers' says who is who."
            )
            return local
        if "speaker" not in fields:
            return None
        return people.get(fields["speaker"], fields["speaker"])

    def _channels(
        self, voices: list[Voice], recording: Recording, notes: list[str]
    ) -> Sequence[int | None]:
        if isinstance(self.channel, int):
            return [self.channel - 1] * len(voices)
        if self.channel == "mix":
            return [None] * len(voices)
        given = self.channel if isinstance(self.channel, dict) else {}
        channels = [
            given[voice.speaker] - 1 if voice.speaker in given else voice.channel
            for voice in voices
        ]
        if len(voices) > 1 and None in channels and audio_info(recording.path).channels > 1:
            found = strongest_channels(voices, recording.path)
            channels = [f if c is None else c for c, f in zip(channels, found, strict=True)]
            if any(channel is not None for channel in found):
                notes.append("Speakers who are much stronger in one channel are read from it.")
        return channels


def _filled(voices: list[Voice]) -> list[Voice]:
    filled = [voice for voice in voices if voice.intervals or voice.utterances]
    if not filled:
        raise InputError("no labelled intervals")
    return filled


def _said(voice: Voice, pair: _Pair) -> list[Interval]:
    """The text: from the label file, else from a transcript beside it, else from its words."""
    if voice.utterances:
        return sorted(voice.utterances)
    if len(pair.voices) == 1 and (text := transcript_beside(pair.labels, pair.recording.path)):
        return [Interval(0.0, math.inf, text)]
    return utterances_of_words(voice.words)
