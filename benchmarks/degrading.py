"""Recording conditions for tests, which share no code and no sound with the augmenters."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import scipy.signal
import soundfile
from numpy.typing import NDArray

from .timing import data_folder

Audio = NDArray[np.float64]
Change = Callable[[Audio, int, np.random.Generator], Audio]

SNR_DB = 10
TALKERS = 6
T60_SECONDS = 0.5
ROOM_TONE_DB = 30
"""Below the recording."""


def tilt(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    return scipy.signal.lfilter([1, -0.9], 1, audio)


def telephone(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    line = scipy.signal.butter(4, [300, 3400], "bandpass", fs=8000, output="sos")
    heard = scipy.signal.sosfilt(line, scipy.signal.resample_poly(audio, 8000, rate))
    return scipy.signal.resample_poly(heard, rate, 8000)[: len(audio)]


def clipped(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    limit = np.abs(audio).max() / 4
    return np.clip(audio, -limit, limit)


def white(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    return _over(audio, rng.normal(size=len(audio)))


def babble(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    """LibriSpeech's readers."""
    readers = _readers()
    chosen = rng.choice(len(readers), TALKERS, replace=False)
    voices = [_read(readers[index], rate) for index in chosen]
    return _over(audio, np.sum([_piece(v, len(audio), rng) / v.std() for v in voices], axis=0))


def real_noise(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    """A clock, a dog, a fire, a helicopter or rain."""
    files = _files("noise")
    while True:  # Some clips are mostly digital silence.
        clip = _read(files[rng.integers(len(files))], rate)
        piece = _piece(clip, len(audio), rng)
        if piece.std() > 0.1 * clip.std():
            return _over(audio, piece)


def room(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    time = np.arange(round(T60_SECONDS * rate)) / rate
    echoes = rng.normal(size=len(time)) * 10 ** (-3 * time / T60_SECONDS)
    return _through(audio, np.append(1, echoes / np.linalg.norm(echoes)))


def real_room(audio: Audio, rate: int, rng: np.random.Generator) -> Audio:
    files = _files("rooms")
    response = _read(files[rng.integers(len(files))], rate)
    direct = np.argmax(np.abs(response) > np.abs(response).max() / 2)
    return _through(audio, response[max(direct - rate // 1000, 0) :])


CHANGES: dict[str, Change] = {
    "clean": lambda audio, rate, rng: audio,
    "tilt": tilt,
    "telephone": telephone,
    "clipped": clipped,
    "white noise": white,
    "babble": babble,
    "room": room,
    "real noises": real_noise,
    "real rooms": real_room,
}


def padded(audio: Audio, before: int, after: int, tone: bool, rng: np.random.Generator) -> Audio:
    """Between so many samples of zeros or of room tone, which is noise that falls with pitch."""
    result = np.zeros(before + len(audio) + after)
    if tone:
        result = scipy.signal.lfilter([1], [1, -0.9], rng.normal(size=len(result)))
        result *= _rms(audio) / _rms(result) * 10 ** (-ROOM_TONE_DB / 20)
    result[before : before + len(audio)] += audio
    return result


def _rms(audio: Audio) -> float:
    return float(np.sqrt(np.mean(audio**2)))


def _over(audio: Audio, noise: Audio) -> Audio:
    return audio + noise * _rms(audio) / _rms(noise) * 10 ** (-SNR_DB / 20)


def _through(audio: Audio, response: Audio) -> Audio:
    heard = scipy.signal.fftconvolve(audio, response[: len(audio)])[: len(audio)]
    return heard * _rms(audio) / _rms(heard)


def _piece(sound: Audio, samples: int, rng: np.random.Generator) -> Audio:
    return sound.take(rng.integers(len(sound)) + np.arange(samples), mode="wrap")


@cache
def _files(folder: str) -> list[Path]:
    found = (data_folder() / folder).rglob("*.*")
    return sorted(file for file in found if file.suffix in (".flac", ".ogg", ".opus", ".wav"))


@cache
def _readers() -> list[Path]:
    """A sentence by each."""
    return list({file.parts[-3]: file for file in _files("librispeech")}.values())


@cache
def _read(file: Path, rate: int) -> Audio:
    sound, own = soundfile.read(file, always_2d=True)
    return scipy.signal.resample_poly(sound[:, 0], rate, own)
