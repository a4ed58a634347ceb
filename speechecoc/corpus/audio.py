"""Audio files as float32 samples."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.limits import MAX_RECORDING_HOURS
from ..host.records import Recording
from .mixing import MAX_PEAK as MAX_PEAK
from .mixing import gain, polarities
from .mp3 import length_is_guessed

BLOCK_SAMPLES = 2**18
MIN_RATE_HZ = 1_000
# The sample from which a file's polarities and gain are judged.
SAMPLE_PLACES = 256
SAMPLE_FRAMES = 4096
LOSSY_SAMPLE_FRAMES = 2**22
# No recorder overshoots by this much, and sums of squares would overflow not far above it.
ABSURD_PEAK = 2.0**24


@dataclass(frozen=True)
class AudioInfo:
    rate: int
    channels: int
    seconds: float
    seekable: bool
    """Whether reading from the middle gives the same samples, as it does not in lossy formats."""


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after each read, which empties an MP3 decoder's bit reservoir.
        return False


def audio_info(path: Path) -> AudioInfo:
    """What the file's header says. Several steps ask, so it is kept until the file changes."""
    return _header(path, _version(path))


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # Opening it names the cause.
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(2**18)
def _header(path: Path, version: object) -> AudioInfo:
    with _open(path) as file:
        seekable = file.subtype.startswith(("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW"))
        return AudioInfo(file.samplerate, file.channels, file.frames / file.samplerate, seekable)


def read_audio(recording: Recording, rate: int) -> NDArray[np.float32]:
    """The whole recording at ``rate``, with full scale at 1."""
    return np.concatenate([np.empty(0, np.float32), *stream_audio(recording, rate)])


def stream_audio(
    recording: Recording, rate: int, first_second: int = 0
) -> Iterator[NDArray[np.float32]]:
    """The samples of ``read_audio``, in blocks of some seconds. No block is empty.

    Only a ``seekable`` file can be read from a later second.
    """
    with _open(recording.path) as file:
        check_channel(recording, file.channels)
        weights = _weights(recording, file)
        resampler, unwanted = None, 0
        if file.samplerate != rate:
            resampler = soxr.ResampleStream(file.samplerate, rate, 1, dtype="float32")
        if first_second:
            # Both rates have a sample on every whole second, and one lets the resampler settle.
            file.seek(min((first_second - 1) * file.samplerate, file.frames))
            unwanted = rate
        size = min(BLOCK_SAMPLES, file.frames + 1)
        last = False
        while not last:
            block = file.read(size, dtype="float32", always_2d=True)
            last = len(block) < size
            mono = _mono(block, weights, recording.path)
            if resampler is not None:
                mono = resampler.resample_chunk(mono, last)
            if len(mono) > unwanted:
                yield mono[unwanted:]
            unwanted = max(unwanted - len(mono), 0)


def channel_power(path: Path, spans: Sequence[tuple[float, float]]) -> NDArray[np.float64]:
    """Each channel's mean power over these starts and ends, in seconds."""
    with _open(path) as file:
        energy, samples = np.zeros(file.channels), 0
        for start, end in spans:
            first, size = round(start * file.samplerate), round((end - start) * file.samplerate)
            if 0 <= first < file.frames and size > 0:
                file.seek(first)
                block = file.read(min(size, BLOCK_SAMPLES), always_2d=True)
                if len(block):
                    energy += block.var(axis=0) * len(block)
                    samples += len(block)
        return energy / max(samples, 1)


def check_channel(recording: Recording, channels: int) -> None:
    if recording.channel is not None and not 0 <= recording.channel < channels:
        raise InputError(
            f"{recording.path}: there is no channel {recording.channel + 1}, counting from 1; "
            f"the file has {channels}"
        )


def _weights(recording: Recording, file: soundfile.SoundFile) -> dict[int, float]:
    """The factor of each channel that is used. They hold for the whole file, however it is read."""
    mixed = recording.channel is None and file.channels > 1
    if not mixed and file.subtype not in ("FLOAT", "DOUBLE"):
        return {recording.channel or 0: 1.0}
    signs, factor = _polarities_and_gain(recording.path, _version(recording.path))
    if not mixed:
        return {recording.channel or 0: factor}
    return {channel: sign * factor for channel, sign in enumerate(signs)}


@lru_cache(2**12)
def _polarities_and_gain(path: Path, version: object) -> tuple[tuple[int, ...], float]:
    with _open(path) as file:
        if not audio_info(path).seekable:
            starts, size = [0], LOSSY_SAMPLE_FRAMES
        elif file.frames <= SAMPLE_PLACES * SAMPLE_FRAMES:
            starts, size = [0], file.frames
        else:
            starts = [place * file.frames // SAMPLE_PLACES for place in range(SAMPLE_PLACES)]
            size = SAMPLE_FRAMES
        blocks = []
        for start in starts:
            if start:
                file.seek(start)
            blocks.append(file.read(min(size, file.frames), dtype="float32", always_2d=True))
    # Damaged samples are refused when they are read, and only in a channel that is used.
    sample = np.nan_to_num(np.concatenate(blocks), copy=False, posinf=0, neginf=0)
    return polarities(sample), gain(sample)


def _mono(block: NDArray[np.float32], weights: dict[int, float], path: Path) -> NDArray[np.float32]:
    first, *others = (block[:, channel] * weight for channel, weight in weights.items())
    mono = sum(others, first) / np.float32(len(weights))
    if not np.abs(mono).max(initial=0) < ABSURD_PEAK:
        raise InputError(f"{path}: some samples are NaN, infinite or absurdly large")
    return mono


@contextmanager
def _open(path: Path) -> Iterator[soundfile.SoundFile]:
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'a folder' if path.is_dir() else 'no such file'}")
        if path.suffix.lower() == ".raw":
            raise InputError(f"{path}: headerless audio does not give its rate; convert it to WAV")
        # soundfile cannot encode a name that is not valid in the locale, as in some archives.
        with _Sequential(path if os.name == "nt" else os.fsencode(path)) as file:
            _check_header(path, file)
            yield file
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: unreadable audio: {_cause(path, error)}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _check_header(path: Path, file: soundfile.SoundFile) -> None:
    if file.samplerate < MIN_RATE_HZ:
        raise InputError(f"{path}: a rate of {file.samplerate} Hz is too low for speech")
    if file.frames == np.iinfo(np.int64).max:
        raise InputError(f"{path}: the file does not give its length; it is cut off, or was piped")
    if file.format == "MP3" and length_is_guessed(path, file.samplerate):
        raise InputError(
            f"{path}: a variable-bit-rate MP3 without a length tag would be read only in part; "
            "convert it with 'ffmpeg -i IN OUT.flac'"
        )
    hours = file.frames / file.samplerate / 3600
    if hours > MAX_RECORDING_HOURS:
        raise InputError(
            f"{path}: {hours:,.1f} hours long; the limit is {MAX_RECORDING_HOURS}. Split it"
        )


def _cause(path: Path, error: soundfile.LibsndfileError) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(1024)
    except OSError as denied:
        return str(denied.strerror)
    if not start:
        return "the file is empty"
    if start.startswith(b"NIST_1A") and b"shorten" in start:
        return "SPHERE compressed with shorten; convert it with 'sph2pipe -f wav IN OUT.wav'"
    if start[4:8] == b"ftyp" or start.startswith(b"\x1aE\xdf\xa3"):
        return "an MP4, M4A or WebM file; convert it with 'ffmpeg -i IN OUT.wav'"
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer; fetch the audio with 'git lfs pull'"
    return str(error.error_string).rstrip(".") or "the data is damaged"
