"""Time-marked conversation files, as NIST defines them and Kaldi writes them."""

import re
from collections import defaultdict
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .lines import is_time, malformed, numbered_lines, to_time

# Kaldi marks a phone's place in its word: beginning, inside, end or single.
_POSITION = re.compile(r"(?<=.)_[BIES]$")

Tracks = dict[tuple[str, str], list[se.Interval]]
"""By recording or utterance, and channel."""


class Ctm(se.reading.AlignedReader):
    """A CTM file (recording, channel, start, duration, label) and the audio that it names."""

    suffixes: ClassVar[tuple[str, ...]] = (".ctm",)
    many_recordings: ClassVar[bool] = True

    @classmethod
    def recognises(cls, path: Path) -> bool:
        in_kaldi = (
            se.reading.first_files(path, ("wav.scp",), 1) or (path.parent / "wav.scp").is_file()
        )
        return bool(se.reading.first_files(path, cls.suffixes, 1)) and not in_kaldi

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        tracks, alternatives = read_ctm(file, corpus)
        first = 0 if any(channel == "0" for _, channel in tracks) else 1
        by_recording: dict[str, dict[str, list[se.Interval]]] = defaultdict(dict)
        for (name, channel), intervals in tracks.items():
            by_recording[name][channel] = intervals
        annotations = []
        for name, channels in by_recording.items():
            # Kaldi writes 1 for any audio, so a channel says who speaks only if there are several.
            several = len(channels) > 1
            voices = [
                se.reading.Voice(
                    intervals, [], channel if several else None, channel_index(channel, first)
                )
                for channel, intervals in channels.items()
            ]
            tiers = [se.Tier(f"{name} {key}", intervals) for key, intervals in channels.items()]
            stem = (
                Path(name).with_suffix("")
                if name.lower().endswith(se.reading.AUDIO_SUFFIXES)
                else name
            )
            annotations.append(se.reading.Annotation(file.parent / f"{stem}.ctm", tiers, voices))
        if alternatives and annotations:
            annotations[-1].tiers.append(se.Tier("alternatives", alternatives))
        return annotations


def channel_index(name: str, first: int = 1) -> int | None:
    """From 0, given ``A``, ``B`` or a number."""
    if name.isdecimal() and len(name) < 3:
        return int(name) - first
    return {"a": 0, "b": 1}.get(name.lower())


def read_ctm(file: Path, corpus: se.Corpus) -> tuple[Tracks, list[se.Interval]]:
    """The tracks, and the later alternatives in ``<ALT>`` blocks, which are listed as skipped."""
    tracks: Tracks = defaultdict(list)
    alternatives, problems, in_alternative = [], [], False
    for number, line in numbered_lines(se.reading.read_text(file), (";;",)):
        name, channel, start, duration, label = [*line.split(), "", "", "", ""][:5]
        if label.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            in_alternative = label.upper() == "<ALT>"
        elif not (label and is_time(start) and is_time(duration)):
            problems.append(malformed(file, number, line, "recording channel start duration label"))
        else:
            end = round(to_time(start) + to_time(duration), 9)
            interval = se.Interval(to_time(start), end, label)
            if in_alternative:
                alternatives.append(interval)
                cause = f"line {number}: only the first alternative is used"
                corpus.skipped.append(se.Skipped(file.name, cause, interval.start, end))
            else:
                tracks[name, channel].append(interval)
    if not tracks:
        raise problems[0] if problems else se.InputError(f"{file}: the file has no labels")
    corpus.skipped += [se.Skipped(file.name, str(p).removeprefix(f"{file}, ")) for p in problems]
    return _as_phones(tracks, file, corpus.notes), alternatives


def _as_phones(tracks: Tracks, file: Path, notes: list[str]) -> Tracks:
    """With names for Kaldi's phone numbers, and without its marks of word position."""
    labels = {interval.label for intervals in tracks.values() for interval in intervals}
    names = {label: label for label in labels}
    table = file.with_name("phones.txt")
    if table.is_file() and all(label.isdecimal() for label in labels):
        rows = (line.split() for _, line in numbered_lines(se.reading.read_text(table)))
        names |= {row[1]: row[0] for row in rows if len(row) == 2 and row[1] in labels}
        notes.append("Phone numbers are looked up in phones.txt.")
    if 2 * sum(bool(_POSITION.search(name)) for name in names.values()) >= len(names):
        names = {label: _POSITION.sub("", name) for label, name in names.items()}
        notes.append("The word-position marks _B, _I, _E and _S are removed from phones.")
    return {
        key: [se.Interval(start, end, names[label]) for start, end, label in intervals]
        for key, intervals in tracks.items()
    }
