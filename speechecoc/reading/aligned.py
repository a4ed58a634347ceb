"""The common work of readers whose label files lie beside, or parallel to, their audio."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from ..base.errors import InputError
from ..corpus.audio import audio_info
from ..host.protocols import Reader
from ..host.records import Corpus, Recording, Segment, Skipped, Tier
from .context import flag_overlaps, in_context
from .folders import (
    AUDIO_SUFFIXES,
    SURVEYED_FILES,
    audio_near,
    find_files,
    first_files,
    pair_audio,
    root_of,
    shown,
    stem_key,
)
from .patterns import folder_fields, match_name, split_named
from .text import peek
from .voices import Voice, is_role, strongest_channels


@dataclass
class Annotation:
    """The labels of one recording."""

    path: Path
    """The label file, or for a file of many recordings the name that each would have alone."""
    tiers: list[Tier]
    voices: list[Voice] | None = None
    """What to use, if that is not simply each tier."""


class AlignedReader(Reader):
    suffixes: ClassVar[tuple[str, ...]]
    many_recordings: ClassVar[bool] = False
    """Whether one file labels a whole corpus, whose audio may be anywhere below it."""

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

    def voices(self, annotation: Annotation) -> list[Voice]:
        return annotation.voices or [Voice(tier.intervals) for tier in annotation.tiers]

    def label_files(self, path: Path, corpus: Corpus) -> list[Path]:
        return find_files(path, self.suffixes)

    def fields(self, labels: list[str], audio: list[str]) -> Sequence[dict[str, str] | None]:
        """What the paths of each label file and its audio say; ``None`` if they do not match."""
        if self.pattern is None:
            return [a | b for a, b in zip(folder_fields(audio), folder_fields(labels), strict=True)]
        found = [
            [match_name(self.pattern, name) for name in pair]
            for pair in zip(labels, audio, strict=True)
        ]
        return [second if first is None else first for first, second in found]

    def read(self, path: Path) -> Corpus:
        root, corpus = root_of(path), Corpus([])
        annotations = list(self._annotations(path, corpus))
        if not path.is_dir():
            corpus.tiers = [tier for annotation in annotations for tier in annotation.tiers]
        folder = self._audio_folder(root)
        if self.many_recordings and folder is None:
            audio = first_files(root, AUDIO_SUFFIXES, SURVEYED_FILES)
        else:
            audio = audio_near(path, folder)
        paired = pair_audio(dict.fromkeys(annotation.path for annotation in annotations), audio)
        found = []
        for annotation in annotations:
            name, file = shown(annotation.path, root), paired[annotation.path]
            if isinstance(file, str):
                cause = f"{file}; the option 'audio' names a folder of audio"
                corpus.skipped.append(Skipped(name, cause))
            else:
                found.append((annotation, name, Recording(file, shown(file, folder or root))))
        said = self.fields([item[1] for item in found], [item[2].name for item in found])
        for (annotation, name, recording), fields in zip(found, said, strict=True):
            try:
                if fields is None:
                    raise InputError(f"the name does not match '{self.pattern}'")
                corpus.segments += self._segments(annotation, recording, fields, corpus.notes)
            except InputError as error:
                corpus.skipped.append(Skipped(name, str(error)))
        if path.is_dir():
            corpus.skipped += self._unlabelled(path, audio, paired, folder or root)
        corpus.notes = list(dict.fromkeys(corpus.notes))
        return corpus

    def _annotations(self, path: Path, corpus: Corpus) -> Iterator[Annotation]:
        files = self.label_files(path, corpus)
        if not files:
            raise InputError(f"{path}: no {' or '.join(self.suffixes)} files to read")
        for file in files:
            try:
                yield from self.parse(file, corpus)
            except InputError as error:
                if file == path:
                    raise
                cause = str(error).removeprefix(str(file)).lstrip(":, ")
                corpus.skipped.append(Skipped(shown(file, path), cause))

    def _audio_folder(self, root: Path) -> Path | None:
        if self.audio is None:
            return None
        return root / self.audio if (root / self.audio).is_dir() else Path(self.audio).expanduser()

    def _unlabelled(
        self, path: Path, audio: list[Path], paired: dict[Path, Path | str], root: Path
    ) -> list[Skipped]:
        used = [file for file in paired.values() if isinstance(file, Path)]
        known = {(file.parent, stem_key(file)) for file in used + find_files(path, self.suffixes)}
        return [
            Skipped(shown(file, root), "no labels of the same name")
            for file in audio
            if (file.parent, stem_key(file)) not in known
        ]

    def _segments(
        self,
        annotation: Annotation,
        recording: Recording,
        fields: dict[str, str],
        notes: list[str],
    ) -> list[Segment]:
        voices = [voice for voice in self.voices(annotation) if voice.intervals]
        if not voices:
            raise InputError("no labelled intervals")
        split = split_named(fields.get("split", ""), "its path")
        more = {key: fields[key] for key in fields if key not in ("speaker", "split", "fold")}
        segments = []
        for voice, channel in zip(voices, self._channels(voices, recording, notes), strict=True):
            source = Recording(recording.path, recording.name, channel)
            speaker = self._speaker(voice, len(voices), recording, fields, notes)
            segments += [
                Segment(source, *interval, speaker, fields.get("fold"), split, more | extra)
                for interval, extra in in_context(voice.intervals, voice.words)
            ]
        return flag_overlaps(segments) if len(voices) > 1 else segments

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
        if self.pattern is None:
            notes.append("Speakers are taken from folder names; the option 'pattern' changes that.")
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
