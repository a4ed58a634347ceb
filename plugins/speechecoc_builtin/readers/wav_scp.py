"""The entries of Kaldi's wav.scp. Commands are understood or refused, and never run."""

import re
import shlex
from pathlib import Path, PurePosixPath

import speechecoc as se

_FILE = r"(?P<file>[^-\0][^\0]*)"
# Before the file, these only restate its header. A rate there would change the speed.
_SOX_INPUT = r"(?:\0(?:-t\0(?!raw)\w+|-e\0[\w-]+|-b\0?\d+|-c\0?1|-[GRDqs]|-V\d?))*"
_SOX_FORMAT = r"(?:\0(?:-[trbe]\0[\w-]+|-[rb]\d+k?|-c\0?1|-[GRDqLBs]|-V\d?))*"
# Over the arguments, each preceded by NUL. Only options that keep the sound and its timing match.
_DECODES = {
    "sph2pipe": rf"(?:\0(?:-f\0(?:wav|rif)|-p|-c\0(?P<channel>[12])))*\0{_FILE}",
    "flac": (
        rf"(?:\0(?:-[cdsf]+|--decode|--stdout|--silent|--totally-silent))+\0{_FILE}(?:\0-[cds]+)*"
    ),
    "sox": (
        rf"{_SOX_INPUT}\0{_FILE}{_SOX_FORMAT}\0-"
        r"(?:\0(?:remix\0(?P<channel>[1-9]\d?)|rate(?:\0-[a-z])?\0\d+k?|channels\0[1]))*"
    ),
}


def audio_entry(entry: str, folder: Path) -> se.Recording:
    """The file and channel that the text after a recording's id stands for."""
    written, channel = _decoded(entry[:-1]) if entry.endswith("|") else (entry, None)
    if not written:
        raise se.InputError("no audio is named")
    if re.search(r"\.ark:\d+$", written):
        raise se.InputError("audio inside a Kaldi archive is not read; write it out with wav-copy")
    written = written.replace("\\", "/")
    # Kaldi's paths start from the recipe's folder, which is usually two above data/train.
    places = [folder, *list(folder.absolute().parents)[:3], Path.cwd()]
    path = next(
        (place / written for place in places if _is_file(place / written)), folder / written
    )
    return se.Recording(path, written.removeprefix("./"), channel)


def _decoded(command: str) -> tuple[str, int | None]:
    try:
        program, *arguments = shlex.split(command.replace("\\", "/"))
    except ValueError:
        program, arguments = command.strip()[:40], []
    name = PurePosixPath(program).name
    plain = name in _DECODES and not re.search(r"[|;&<>`$]", command)
    found = plain and re.fullmatch(_DECODES[name], "".join(f"\0{word}" for word in arguments))
    if not found:
        raise se.InputError(
            f"the command '{name}' in wav.scp is not run, and is not a plain sph2pipe, flac or sox "
            "decode of one file; write its output to a file and name that"
        )
    channel = found.groupdict().get("channel")
    return found["file"], int(channel) - 1 if channel else None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
