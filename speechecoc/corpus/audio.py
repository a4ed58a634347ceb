"""Audio files as float32 samples."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from ..errors import InputError
from .records import Recording


@dataclass(frozen=True)
class AudioInfo:
    rate: int
    channels: int
    seconds: float


def audio_info(path: Path) -> AudioInfo:
    """What the file's header says."""
    with _open(path) as file:
        return AudioInfo(file.samplerate, file.channels, file.frames / file.samplerate)


def read_audio(recording: Recording, rate: int) -> NDArray[Any]:
    """The whole recording at ``rate``, in [-1, 1]."""
    with _open(recording.path) as file:
        samples = file.read(dtype="float32", always_2d=True)
        mono = samples.mean(axis=1) if recording.channel is None else samples[:, recording.channel]
        if not np.isfinite(mono).all():
            raise InputError(f"{recording.path}: some samples are NaN or infinite")
        return mono if file.samplerate == rate else soxr.resample(mono, file.samplerate, rate)


def _open(path: Path) -> soundfile.SoundFile:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        return soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: unreadable audio: {error.error_string}") from None
