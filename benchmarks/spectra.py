"""MFCC and log-mel against librosa with equal settings, on one thread."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import speechecoc as se

from . import emodb
from .timing import best_of, print_table

RATE, SIZE, HOP, N_FFT, BANDS = 16_000, 400, 160, 512, 40
SECONDS = 300


def ours(name: str, audio: NDArray[Any]) -> NDArray[Any]:
    xp, extractor = se.NUMPY, se.make("extractor", name, bands=BANDS)

    def block(starts: NDArray[Any]) -> NDArray[Any]:
        return extractor.frames(xp, xp.frame(audio, starts[0], len(starts), SIZE, HOP), RATE)

    # librosa centres the window in the transform's length.
    return xp.map_blocks(block, np.arange(0, len(audio) - N_FFT + 1, HOP) + (N_FFT - SIZE) // 2)


def theirs(name: str, audio: NDArray[Any]) -> NDArray[Any]:
    import librosa

    power = librosa.feature.melspectrogram(
        y=audio, sr=RATE, n_fft=N_FFT, win_length=SIZE, hop_length=HOP, n_mels=BANDS, center=False
    )
    decibels = librosa.power_to_db(power, top_db=None)
    return (librosa.feature.mfcc(S=decibels, n_mfcc=13) if name == "mfcc" else decibels).T


def main() -> None:
    import soundfile

    files = sorted(emodb.folder().glob("*/*.flac"))[:200]
    utterances = [soundfile.read(path, dtype="float32")[0] for path in files]
    whole = np.concatenate(utterances)[: SECONDS * RATE]
    cases = {f"{SECONDS} s in one array": [whole], f"{len(utterances)} sentences": utterances}

    def row(name: str, case: str) -> list[object]:
        (our_seconds, a), (their_seconds, b) = (
            best_of(partial(_each, tool, name, cases[case]), repeats=10) for tool in (ours, theirs)
        )
        difference = max(float(np.abs(x - y).max()) for x, y in zip(a, b, strict=True))
        return [name, case, our_seconds, their_seconds, their_seconds / our_seconds, difference]

    theirs("mfcc", utterances[0])  # Its first call imports and compiles.
    with threadpool_limits(1):
        print_table(
            ["features", "audio", "speechecoc, s", "librosa, s", "speed-up", "largest difference"],
            (row(name, case) for name in ("mfcc", "log_mel") for case in cases),
        )


def _each(tool: Any, name: str, arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
    return [tool(name, audio) for audio in arrays]
