"""Vowels whose formants are known, and Praat's answer for them."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
from numpy.typing import NDArray

import speechecoc as se
from speechecoc.measurement.result import Measurements
from speechecoc_builtin.readers.source_filter import synthesise

from .timing import data_folder

PERCENT = (20, 30, 40, 50, 60, 70, 80)
TUNING_FOLDS = (0, 1, 2)
"""Hillenbrand's talkers on whom settings were chosen."""


@dataclass
class Tokens:
    table: pd.DataFrame
    """A manifest, with the true ``F0`` and the ``ceiling`` that Praat's manual advises."""
    audio: list[NDArray[Any]]
    rate: int
    formants_hz: NDArray[Any]
    """``[token, percent, F1-F3]``; NaN where there is no truth."""

    def times(self, index: int) -> NDArray[Any]:
        start, end = self.table.start[index], self.table.end[index]
        return start + (end - start) * np.array(PERCENT) / 100

    def in_noise(self, snr_db: float, seed: int) -> "Tokens":
        """With white noise that much weaker than each recording."""
        random, gain = np.random.default_rng(seed), 10 ** (-snr_db / 20)
        noisy = [x + gain * x.std() * random.standard_normal(len(x)) for x in self.audio]
        return replace(self, audio=noisy)

    def measured(self, **options: Any) -> Measurements:
        with tempfile.TemporaryDirectory() as name:
            files = [f"{number}.wav" for number in range(len(self.audio))]
            for file, samples in zip(files, self.audio, strict=True):
                soundfile.write(Path(name, file), samples, self.rate, subtype="FLOAT")
            manifest = Path(name, "manifest.csv")
            self.table.assign(audio=files).to_csv(manifest, index=False)
            return se.measure(manifest, at=PERCENT, **{"select": "all", "jobs": 1} | options)

    def joined(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """All the audio end to end, and each token's samples in it."""
        offsets = np.cumsum([0, *map(len, self.audio[:-1])])[:, None]
        bounds = np.round(self.table[["start", "end"]].to_numpy() * self.rate).astype(np.int64)
        return np.concatenate(self.audio), bounds + offsets


def hillenbrand_folder() -> Path:
    return data_folder() / "hillenbrand"


def hillenbrand() -> Tokens:
    folder = hillenbrand_folder()
    table = pd.read_csv(folder / "segments.csv")
    lines = (folder / "vowdata.dat").read_text(encoding="utf-8").splitlines()
    f0 = {cells[0]: cells[2] for cells in map(str.split, lines) if len(cells) == 16}
    table["F0"] = [float(f0[Path(name).stem]) for name in table.audio]
    table["ceiling"] = table.group.map({"m": 5000, "w": 5500, "b": 6500, "g": 6500})
    published = pd.read_csv(folder / "formants.csv").set_index(["audio", "percent"])
    published = published.reindex(pd.MultiIndex.from_product([table.audio, PERCENT]))
    truth = published[["F1", "F2", "F3"]].to_numpy(float).reshape(len(table), -1, 3)
    audio = [soundfile.read(folder / name, dtype="float32")[0] for name in table.audio]
    return Tokens(table, audio, 16_000, truth)


def synthetic(rate: int, snr_db: float, seed: int, talkers: int = 20, vowels: int = 12) -> Tokens:
    """Moving vowels drawn evenly from the whole F1-F2 triangle, in tracts of 12.5 to 18.5 cm."""
    random = np.random.default_rng(seed)
    rows, audio, truth = [], [], []
    for talker, tract_cm in enumerate(np.linspace(18.5, 12.5, talkers)):
        size = 17.5 / tract_cm
        register_hz = 110 * size**2 * random.lognormal(0.05, 0.25)
        for vowel in range(vowels):
            ends = size * _vowel(random) * random.lognormal(0, [0.05, 0.04, 0.015, 0.01], (2, 4))
            f0_hz, seconds = register_hz * random.lognormal(0, 0.08), random.integers(8, 26) / 100
            samples = synthesise(
                ends,
                f0_hz * np.array([1.05, 0.95]),
                seconds=seconds,
                rate=rate,
                tract_cm=tract_cm,
                snr_db=snr_db,
                seed=int(random.integers(2**32)),
            )
            audio.append(np.pad(samples, rate // 20))
            truth.append(ends[0, :3] + np.outer(PERCENT, ends[1, :3] - ends[0, :3]) / 100)
            name = f"{talker}_{vowel}.wav"
            rows.append((name, 0.05, 0.05 + seconds, "V", f"s{talker}", f0_hz, 5000 * size))
    columns = ["audio", "start", "end", "label", "speaker", "F0", "ceiling"]
    return Tokens(pd.DataFrame(rows, columns=columns), audio, rate, np.array(truth))


def _vowel(random: np.random.Generator) -> NDArray[Any]:
    while True:
        f1, f2, f3 = random.uniform([260, 600, 1900], [850, 2350, 3100])
        if f1 + 280 < f2 < 2680 - 1.3 * f1 and f3 > f2 + 300:
            return np.array([f1, f2, f3, max(f3 + 450, random.uniform(3200, 3800))])


def praat_formants(tokens: Tokens, told: bool) -> NDArray[Any]:
    """Burg's method at 5500 Hz, or at the talker's ceiling; fewer poles where the band is less."""
    import parselmouth

    found = []
    for index, samples in enumerate(tokens.audio):
        ceiling = float(tokens.table.ceiling[index]) if told else 5500.0
        top = min(ceiling, tokens.rate / 2)
        track = parselmouth.Sound(samples.astype(float), tokens.rate).to_formant_burg(
            time_step=0.01,
            maximum_formant=top,
            max_number_of_formants=round(10 * top / ceiling) / 2,
        )
        found.append(
            [[track.get_value_at_time(k, t) for k in (1, 2, 3)] for t in tokens.times(index)]
        )
    return np.array(found)


def praat_f0(tokens: Tokens) -> NDArray[Any]:
    """``[token, percent]``, from Praat's autocorrelation method at its defaults."""
    import parselmouth

    found = []
    for index, samples in enumerate(tokens.audio):
        track = parselmouth.Sound(samples.astype(float), tokens.rate).to_pitch()
        found.append([track.get_value_at_time(time) for time in tokens.times(index)])
    return np.array(found)


def is_off(found: NDArray[Any], truth: NDArray[Any]) -> NDArray[Any]:
    """Where there is a truth, and the value is missing or over 20% from it."""
    return np.isfinite(truth) & ~(np.abs(found - truth) <= 0.2 * truth)


def errors(found: NDArray[Any], truth: NDArray[Any]) -> tuple[str, str]:
    """The mean error of each formant in Hz, and the share of values that are off."""
    means = np.nanmean(np.abs(found - truth), axis=(0, 1))
    share = is_off(found, truth).sum() / np.isfinite(truth).sum()
    return " / ".join(f"{mean:.1f}" for mean in means), f"{share:.2%}"
