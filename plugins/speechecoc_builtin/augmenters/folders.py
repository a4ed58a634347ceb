"""A user's folder of noises, voices or impulse responses."""

from functools import lru_cache
from pathlib import Path

import numpy as np

import speechecoc as se

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".sph")
MOST_SECONDS = 60
"""Of each file, so that a long one costs no more than a short one."""


def any_sound(folder: Path, rate: int, rng: np.random.Generator) -> se.Floats:
    """The first channel of one of the audio files in the folder or below it. Read-only."""
    if not folder.is_dir():
        raise se.InputError(f"{folder}: no such folder of sounds to augment with")
    files = _audio_files(folder.absolute(), folder.stat().st_mtime_ns)
    if not files:
        raise se.InputError(f"{folder}: no audio to augment with; add {', '.join(SUFFIXES)} files")
    file = files[rng.integers(len(files))]
    return _start_of(file, rate, file.stat().st_mtime_ns)


@lru_cache(8)
def _audio_files(folder: Path, version: int) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES and not file.name.startswith(".") and file.is_file()
    )


@lru_cache(64)
def _start_of(file: Path, rate: int, version: int) -> se.Floats:
    sound = np.empty(0, np.float32)
    for block in se.toolkit.stream_audio(se.Recording(file, file.name, channel=0), rate):
        sound = np.concatenate([sound, block])
        if len(sound) >= MOST_SECONDS * rate:
            break
    if not sound.any():
        raise se.InputError(f"{file}: it holds no sound to augment with; remove it")
    sound.flags.writeable = False
    return sound
