"""A corpus that needs no download: synthetic talkers."""

import csv
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

import speechecoc as se

from .source_filter import synthesise

RATE = 16_000
PAUSE_SECONDS = 0.05
REFERENCE_TRACT_CM = 17.5
VOWELS_HZ = {
    "i": (280, 2250, 2950, 3600),
    "e": (400, 2050, 2650, 3500),
    "ɛ": (560, 1800, 2550, 3500),
    "a": (760, 1300, 2500, 3500),
    "ɔ": (570, 900, 2500, 3400),
    "o": (420, 760, 2450, 3350),
    "u": (300, 700, 2300, 3300),
    "ø": (400, 1550, 2250, 3300),
}
"""Round figures for cardinal vowels in a tract of the reference length."""


class Synthetic(se.Reader):
    """Synthesises talkers of different sizes and pitches into a folder, and reads them."""

    generates: ClassVar[bool] = True

    talkers: Annotated[int, Field(ge=1, le=1000)] = 15
    repeats: Annotated[int, Field(ge=1, le=1000)] = 3
    """How often each talker says each vowel."""
    seed: Annotated[int, Field(ge=0)] = 0

    def read(self, path: Path) -> se.Corpus:
        random = np.random.default_rng(self.seed)
        segments: list[se.Segment] = []
        path.mkdir(parents=True, exist_ok=True)
        for number, tract_cm in enumerate(np.linspace(18.0, 13.0, self.talkers), start=1):
            segments += self._talker(path, f"talker{number:02}", tract_cm, random)
        with (path / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["audio", "start", "end", "label", "speaker"])
            writer.writerows(
                [s.recording.name, s.start, s.end, s.label, s.speaker] for s in segments
            )
        note = "The data is synthetic: vowels from a source-filter model, not recorded speech."
        return se.Corpus(segments, notes=[note])

    def _talker(
        self, folder: Path, name: str, tract_cm: float, random: np.random.Generator
    ) -> list[se.Segment]:
        import soundfile

        recording = se.Recording(folder / f"{name}.wav", f"{name}.wav")
        size = REFERENCE_TRACT_CM / tract_cm
        f0_hz = 110.0 * size**2.7 * random.lognormal(0, 0.1)
        pause = np.zeros(round(PAUSE_SECONDS * RATE), np.float32)
        parts, segments, start = [pause], [], len(pause)
        for label in random.permutation(list(VOWELS_HZ) * self.repeats).tolist():
            target = (
                size * np.array(VOWELS_HZ[label]) * random.lognormal(0, [0.05, 0.04, 0.02, 0.02])
            )
            vowel = synthesise(
                target * random.lognormal(0, 0.015, (2, 4)),
                f0_hz * random.lognormal(0, 0.05) * np.array([1.05, 0.95]),
                seconds=random.integers(12, 22) / 100,
                rate=RATE,
                tract_cm=tract_cm,
                snr_db=50.0,
                seed=int(random.integers(2**32)),
            )
            end = start + len(vowel)
            segments.append(se.Segment(recording, start / RATE, end / RATE, label, name))
            parts += [vowel, pause]
            start = end + len(pause)
        soundfile.write(recording.path, np.concatenate(parts), RATE, subtype="PCM_16")
        return segments
