"""Predictions as Praat TextGrids, in the long text form."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

import speechecoc as se

from .textgrid_copy import with_tiers


class TextGrid(se.Writer):
    """A TextGrid for each recording. Several fill a folder that is named after the output.

    A recording that came with a TextGrid gets a copy of that, with a new tier for each speaker.
    """

    tier: str | None = None
    """The new tier's name. By default ``predicted`` in a copy, and otherwise ``phones``."""

    def paths(self, out: Path, predictions: se.Predictions) -> list[Path]:
        return [*dict.fromkeys(_targets(out, predictions, _sources(predictions)).values())]

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        sources = _sources(predictions)
        targets = _targets(out, predictions, sources)
        heard: dict[Path, list[se.Segment]] = defaultdict(list)
        for utterance in predictions.utterances():
            heard[targets[utterance.recording]] += utterance.segments
        for target, segments in heard.items():
            if not segments:
                continue
            recording = segments[0].recording
            seconds = se.audio_info(recording.path).seconds
            if source := sources.get(recording):
                text = with_tiers(source, _tiers(segments, self.tier or "predicted"), seconds)
            else:
                text = se.toolkit.textgrid_text(_tiers(segments, self.tier or "phones"), seconds)
            files[target].write_text(text, encoding="utf-8", newline="\n")


def _tiers(segments: list[se.Segment], name: str) -> list[se.Tier]:
    """Several speakers' tiers are named as the aligners name them: ``anna - NAME``."""
    spoken: dict[str | None, list[se.Interval]] = defaultdict(list)
    for s in segments:
        spoken[s.speaker].append(se.Interval(s.start, s.start + s.seconds, s.label or ""))
    return [
        se.Tier(f"{speaker} - {name}" if speaker and len(spoken) > 1 else name, intervals)
        for speaker, intervals in spoken.items()
    ]


def _sources(predictions: se.Predictions) -> dict[se.Recording, Path]:
    """The TextGrid that each recording came with: that of its name, in the most like folder."""
    grids: dict[str, list[Path]] = defaultdict(list)
    for file in dict.fromkeys(predictions.files):
        if file.suffix.lower() == ".textgrid":
            grids[file.stem.casefold()].append(file)
    sources = {}
    for recording in predictions.recordings:
        if named := grids.get(recording.path.stem.casefold()):
            likeness = [_likeness(recording.path, grid) for grid in named]
            sources[recording] = named[likeness.index(max(likeness))]
    return sources


def _likeness(audio: Path, grid: Path) -> tuple[bool, int, int]:
    """The same folder counts most, then the same last folders, then the same first ones."""
    own, other = audio.absolute().parent.parts, grid.absolute().parent.parts
    return own == other, _shared(own[::-1], other[::-1]), _shared(own, other)


def _shared(a: tuple[str, ...], b: tuple[str, ...]) -> int:
    return sum(takewhile(bool, map(str.__eq__, a, b)))


def _targets(
    out: Path, predictions: se.Predictions, sources: Mapping[se.Recording, Path]
) -> dict[se.Recording, Path]:
    """The channels of one file share its TextGrid, which takes the first one's name."""
    first: dict[se.Recording | Path, str] = {}
    names = {
        recording: first.setdefault(recording.path if recording in sources else recording, name)
        for recording, name in predictions.recordings.items()
    }
    if len(first) == 1:
        return dict.fromkeys(names, out)
    return {each: out.with_suffix("") / f"{name}.TextGrid" for each, name in names.items()}
