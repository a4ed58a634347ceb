"""The common work of readers whose label files lie beside, or parallel to, their audio."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import speechecoc as se

from .context import flag_overlaps, in_context
from .folders import audio_near, find_files, first_files, pair_audio, root_of, shown, stem_key
from .patterns import folder_fields, match_name, split_named
from .text import peek

# Names of a role or a slot, which different people fill in different recordings.
_ROLE = re.compile(
    r"((speaker|spkr?|talker|participant|subject|interviewe[re]|informant|respondent|caller|agent"
    r"|customer|client|child|mother|father|parent|adult|teacher|student|doctor|patient|host|guest"
    r"|experimenter|fieldworker|researcher|male|female|channel|left|right|unknown|default|other"
    r"|chi|mot|fat|inv|int|par)[\s_#-]*(\d{0,2}|[a-d])|(s|sp|p|ch)?[\s_-]*\d|[a-d])",
    re.IGNORECASE,
)
# A speaker has a channel if they are this much stronger there than in any other, relative to
# the other speakers; the comparison does not depend on the channels' gains.
OWN_CHANNEL_RATIO = 4.0
LEVEL_SPANS = 60


@dataclass
class Voice:
    """One speaker's labels in one recording."""

    intervals: list[se.Interval]
    words: list[se.Interval] = field(default_factory=list)
    speaker: str | None = None
    channel: int | None = None


@dataclass
class Annotation:
    """The labels of one recording."""

    path: Path
    """The label file, or for a file of many recordings the name that each would have alone."""
    tiers: list[se.Tier]
    skipped: list[se.Skipped] = field(default_factory=list)


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name))


class AlignedReader(se.Reader):
    suffixes: ClassVar[tuple[str, ...]]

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
    def parse(self, file: Path) -> list[Annotation]: ...

    def voices(self, annotation: Annotation) -> list[Voice]:
        return [Voice(tier.intervals) for tier in annotation.tiers]

    def label_files(self, path: Path) -> list[Path]:
        return find_files(path, self.suffixes)

    def fields(self, names: Sequence[str]) -> Sequence[dict[str, str] | None]:
        """What each label file's path says; ``None`` if it does not match the pattern."""
        if self.pattern is None:
            return folder_fields(names)
        return [match_name(self.pattern, name) for name in names]

    def read(self, path: Path) -> se.Corpus:
        root, corpus = root_of(path), se.Corpus([])
        annotations = list(self._annotations(path, corpus))
        if not path.is_dir():
            corpus.tiers = [tier for annotation in annotations for tier in annotation.tiers]
        folder = self._audio_folder(root)
        audio = audio_near(path, folder)
        paired = pair_audio([annotation.path for annotation in annotations], audio)
        names = [shown(annotation.path, root) for annotation in annotations]
        for annotation, name, fields in zip(annotations, names, self.fields(names), strict=True):
            corpus.skipped += annotation.skipped
            file = paired[annotation.path]
            try:
                if isinstance(file, str):
                    raise se.InputError(f"{file}; the option 'audio' names a folder of audio")
                if fields is None:
                    raise se.InputError(f"the name does not match '{self.pattern}'")
                recording = se.Recording(file, shown(file, folder or root))
                corpus.segments += self._segments(annotation, recording, fields, corpus.notes)
            except se.InputError as error:
                corpus.skipped.append(se.Skipped(name, str(error)))
        if path.is_dir():
            corpus.skipped += self._unlabelled(path, audio, paired, folder or root)
        corpus.notes = list(dict.fromkeys(corpus.notes))
        return corpus

    def _annotations(self, path: Path, corpus: se.Corpus) -> Iterator[Annotation]:
        files = self.label_files(path)
        if not files:
            raise se.InputError(f"{path}: no {' or '.join(self.suffixes)} files to read")
        for file in files:
            try:
                yield from self.parse(file)
            except se.InputError as error:
                if file == path:
                    raise
                cause = str(error).removeprefix(str(file)).lstrip(":, ")
                corpus.skipped.append(se.Skipped(shown(file, path), cause))

    def _audio_folder(self, root: Path) -> Path | None:
        if self.audio is None:
            return None
        return root / self.audio if (root / self.audio).is_dir() else Path(self.audio).expanduser()

    def _unlabelled(
        self, path: Path, audio: list[Path], paired: dict[Path, Path | str], root: Path
    ) -> list[se.Skipped]:
        used = [file for file in paired.values() if isinstance(file, Path)]
        known = {(file.parent, stem_key(file)) for file in used + find_files(path, self.suffixes)}
        return [
            se.Skipped(shown(file, root), "no labels of the same name")
            for file in audio
            if (file.parent, stem_key(file)) not in known
        ]

    def _segments(
        self,
        annotation: Annotation,
        recording: se.Recording,
        fields: dict[str, str],
        notes: list[str],
    ) -> list[se.Segment]:
        voices = [voice for voice in self.voices(annotation) if voice.intervals]
        if not voices:
            raise se.InputError("no labelled intervals")
        split = split_named(fields.get("split", ""), "its path")
        more = {key: fields[key] for key in fields if key not in ("speaker", "split", "fold")}
        segments = []
        for voice, channel in zip(voices, self._channels(voices, recording, notes), strict=True):
            source = se.Recording(recording.path, recording.name, channel)
            speaker = self._speaker(voice, len(voices), recording, fields, notes)
            segments += [
                se.Segment(source, *interval, speaker, fields.get("fold"), split, more | extra)
                for interval, extra in in_context(voice.intervals, voice.words)
            ]
        return flag_overlaps(segments) if len(voices) > 1 else segments

    def _speaker(
        self,
        voice: Voice,
        voices: int,
        recording: se.Recording,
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
        self, voices: list[Voice], recording: se.Recording, notes: list[str]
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
        if len(voices) > 1 and None in channels and se.audio_info(recording.path).channels > 1:
            found = _strongest_channels(voices, recording.path)
            channels = [f if c is None else c for c, f in zip(channels, found, strict=True)]
            if any(channel is not None for channel in found):
                notes.append("Speakers who are much stronger in one channel are read from it.")
        return channels


def _strongest_channels(voices: list[Voice], path: Path) -> list[int | None]:
    """Each speaker's own channel, judged where they speak alone. Tier order proves nothing."""
    import numpy as np

    recording = se.Recording(path, path.name)
    speech = flag_overlaps(
        [
            se.Segment(recording, *interval, speaker=str(index))
            for index, voice in enumerate(voices)
            for interval in voice.intervals
            if not se.is_silence(interval.label)
        ]
    )
    rows = []
    for index in range(len(voices)):
        own = [segment for segment in speech if segment.speaker == str(index)]
        alone = [segment for segment in own if not segment.extra] or own
        sample = alone[:: max(1, len(alone) // LEVEL_SPANS)]
        rows.append(se.channel_power(path, [(s.start, s.end or s.start) for s in sample]))
    power = np.array(rows) + 1e-12
    share = power / power.max(axis=0)
    ranked = np.sort(share, axis=1)
    clear = ranked[:, -1] > OWN_CHANNEL_RATIO * ranked[:, -2]
    if not clear.any() and len(voices) == power.shape[1] and _always_together(speech):
        return list(range(len(voices)))  # Levels cannot tell, so the aligners' convention does.
    return [int(row.argmax()) if own else None for row, own in zip(share, clear, strict=True)]


def _always_together(speech: list[se.Segment]) -> bool:
    return all(segment.extra for segment in speech)
