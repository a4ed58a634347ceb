"""Finds the files of a corpus, and the audio that belongs to each label file."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ..base.errors import InputError
from ..base.staging import CONTENTS
from ..corpus.files_read import note_read

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".aiff", ".aif", ".aifc", ".w64", ".rf64", ".caf", ".au", ".snd"),
    *(".nist", ".wave", ".wv1", ".wv2", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".webm"),
)
"""In order of preference. The content decides the format; the last two get a clear refusal."""

SURVEYED_FILES = 50_000
# Folders named for what they hold, not for who speaks.
_CONTAINER = re.compile(
    r"(wave?|flac|mp3|sph|audio|sound|recording|clip|data|corpus|speech|text_?grid|grid|tg|lab"
    r"|label|annotation|align(ed|ment)?|output|input|phn|mono|full|txt|text|transcript(ion)?"
    r"|eaf|elan|csv|json)s?([_-]?(\d+k?|files))?",
    re.IGNORECASE,
)
# What people add to a recording's name to name its labels.
_ADDITION = re.compile(
    r"[_. -](phones?|labels?|align(ed|ment)?|corrected|checked|maus|mfa|fave|normalized)$"
)


def walk(path: Path) -> Iterator[str]:
    """The visible files under a folder, in a fixed order; or the file itself."""
    if not path.is_dir():
        yield str(path)
        return
    seen = set()
    for folder, inner, names in os.walk(path, followlinks=True):
        # A report's sounds are no part of the corpus that its folder happens to lie in.
        is_result = CONTENTS in names and folder != os.fspath(path)
        if (real := os.path.realpath(folder)) in seen or is_result:
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__MACOSX")))
        yield from (f"{folder}{os.sep}{name}" for name in sorted(names) if name[0] != ".")


def find_files(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these lower-case endings, in either letter case. They count as read."""
    found = files_ending(path, suffixes)
    note_read(file for file in found if file.suffix.lower() not in AUDIO_SUFFIXES)
    return found


def files_ending(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    return [Path(name) for name in walk(path) if name.lower().endswith(suffixes)]


def first_files(path: Path, suffixes: tuple[str, ...], count: int | None = 5) -> list[Path]:
    """A few such files, found quickly even in a huge folder. ``None`` is all that are surveyed."""
    names = (name for name in islice(walk(path), SURVEYED_FILES) if name.lower().endswith(suffixes))
    return [Path(name) for name in islice(names, count)]


def root_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def shown(path: Path, root: Path) -> str:
    """The path as outputs show it."""
    return os.path.relpath(path, root).replace(os.sep, "/")


def is_container(folder: str) -> bool:
    return folder == ".." or bool(_CONTAINER.fullmatch(folder))


def stem_key(path: Path) -> str:
    """What ``SA1.PHN``, ``sa1.wav`` and ``SA1.WAV.wav`` have in common."""
    stem = unicodedata.normalize("NFC", path.stem).lower()
    return stem.rpartition(".")[0] if stem.endswith(AUDIO_SUFFIXES) else stem


def audio_near(path: Path, folder: Path | None) -> list[Path]:
    """The audio that a folder's or a single file's labels may refer to."""
    if folder is not None or path.is_dir():
        return find_files(folder or path, AUDIO_SUFFIXES)
    # One label file: beside it, or in a folder such as wav/ beside it or beside its own lab/.
    places = [path.parent]
    if is_container(path.absolute().parent.name):
        places.append(Path(os.path.normpath(path.parent / "..")))
    found = [file for file in path.parent.iterdir() if file.suffix.lower() in AUDIO_SUFFIXES]
    for place in places:
        for inner in sorted(place.iterdir()):
            if is_container(inner.name) and inner.is_dir() and inner != path.parent:
                found += find_files(inner, AUDIO_SUFFIXES)
    return found


def pair_audio(labels: Collection[Path], audio: Iterable[Path]) -> dict[Path, Path | str]:
    """For each label file, the audio of the same name, or the reason why there is none.

    Audio beside the file comes first, then that whose path shares the most folder names.
    """
    beside: dict[tuple[Path, str], Path] = {}
    for file in sorted(audio, key=lambda file: AUDIO_SUFFIXES.index(file.suffix.lower())):
        beside.setdefault((file.parent, stem_key(file)), file)
    by_stem: dict[str, list[tuple[Path, set[str]]]] = defaultdict(list)
    for (_, stem), file in beside.items():
        by_stem[stem].append((file, _folder_names(file)))
    with_audio = {folder for folder, _ in beside}
    paired: dict[Path, Path | str] = {}
    claims: dict[Path, list[tuple[int, Path]]] = defaultdict(list)
    for label in labels:
        exact = stem_key(label) in by_stem
        stem = stem_key(label) if exact else _ADDITION.sub("", stem_key(label))
        paired[label] = beside.get((label.parent, stem), "no audio of the same name")
        if isinstance(paired[label], Path):
            claims[beside[label.parent, stem]].append((len(label.parts) + exact, label))
            continue
        rivals, own = by_stem.get(stem, []), _folder_names(label)
        if label.parent in with_audio:
            # Its neighbours have their audio here, so a namesake elsewhere is someone else's.
            rivals = [rival for rival in rivals if label.parent in rival[0].parents]
        shared = [len(own & names) for _, names in rivals]
        most = max(shared, default=0)
        best = [file for (file, _), count in zip(rivals, shared, strict=True) if count == most]
        if len(best) > 1:
            paired[label] = f"its audio could be {best[0]} or {best[1]}"
        elif best:
            paired[label] = best[0]
            claims[best[0]].append((most, label))
    for file, claimants in claims.items():
        claimants.sort(key=lambda claim: -claim[0])
        tied = len(claimants) > 1 and claimants[0][0] == claimants[1][0]
        for _, label in claimants[0 if tied else 1 :]:
            other = next(rival for _, rival in claimants if rival != label)
            paired[label] = f"{file.name} could as well belong to {other}"
    return paired


def _folder_names(file: Path) -> set[str]:
    return {part.lower() for part in file.parts[:-1]}
