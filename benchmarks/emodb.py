"""EmoDB frames as a script on librosa would make them, so that every peer gets the same rows.

A frame is 13 MFCC with deltas and second deltas, 25 ms long and 10 ms apart, normalised in mean
and variance over its utterance. Its label is the phone at its centre.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .timing import data_folder

RATE = 16_000
HOP = 160
OFFSETS = (-6, -3, 0, 3, 6)
TEST_SPEAKERS = ("12", "14")


@dataclass(frozen=True)
class Frames:
    """Every labelled frame."""

    spliced: NDArray[Any]
    """float32 ``[n, 195]``: the frames at ``OFFSETS``, side by side."""
    labels: NDArray[Any]
    speakers: NDArray[Any]

    @property
    def plain(self) -> NDArray[Any]:
        """float32 ``[n, 39]``."""
        return np.split(self.spliced, len(OFFSETS), axis=1)[OFFSETS.index(0)].copy()

    @property
    def test(self) -> NDArray[Any]:
        """Which rows belong to the test speakers."""
        return np.isin(self.speakers, TEST_SPEAKERS)


def folder() -> Path:
    return data_folder() / "emodb"


def load_frames(speeds: Sequence[float] = (1.0,)) -> Frames:
    """The corpus, once for each speed at which it is played."""
    import soundfile
    import soxr

    rows, labels, speakers = [], [], []
    for path in sorted(folder().glob("*/*.flac")):
        audio = soundfile.read(path, dtype="float32")[0]
        ends, phones = phones_of(path.with_suffix(".TextGrid"))
        for speed in speeds:
            frames = _features(audio if speed == 1 else soxr.resample(audio, RATE * speed, RATE))
            index = np.arange(len(frames))
            label = np.append(phones, "")[
                np.searchsorted(ends, index * HOP * speed / RATE, "right")
            ]
            kept = index[label != ""]
            around = np.clip(kept[:, None] + OFFSETS, 0, len(frames) - 1)
            rows.append(frames[around].reshape(len(kept), -1))
            labels.append(label[kept])
            speakers.append(np.full(len(kept), path.parent.name))
    return Frames(np.concatenate(rows), np.concatenate(labels), np.concatenate(speakers))


def _features(audio: NDArray[Any]) -> NDArray[Any]:
    import librosa

    mfcc = librosa.feature.mfcc(
        y=audio, sr=RATE, n_mfcc=13, n_fft=512, win_length=400, hop_length=HOP, n_mels=40
    )
    frames = np.vstack([mfcc, *(librosa.feature.delta(mfcc, width=5, order=k) for k in (1, 2))]).T
    return ((frames - frames.mean(axis=0)) / frames.std(axis=0)).astype(np.float32)


def phones_of(path: Path) -> tuple[list[float], list[str]]:
    """The end time and the label of each interval."""
    import parselmouth
    from parselmouth.praat import call

    grid = parselmouth.read(str(path))
    intervals = range(1, call(grid, "Get number of intervals", 1) + 1)
    return (
        [call(grid, "Get end time of interval", 1, i) for i in intervals],
        [call(grid, "Get label of interval", 1, i) for i in intervals],
    )
