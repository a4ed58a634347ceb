"""Other people talking."""

from pathlib import Path
from typing import Annotated

import numpy as np
import soxr
from pydantic import Field

import speechecoc as se

from .effect import Decibels, Effect, draw
from .folders import any_sound
from .signals import LEVEL_FRAME_SECONDS, PAUSE_DB, frame_powers, looped, mixed, with_rms
from .talkers import TALKERS, talker

Count = Annotated[int, Field(ge=1, le=50)]

LEAST_OWN_SECONDS = 1.0
"""Babble made of less speech than this, such as one word, would give that word away."""
OWN_SHARE = 0.5
OWN_SPEEDS = (0.75, 1.3)


class Babble(Effect):
    """Adds voices: synthetic ones, and the recording's own, backwards and at other speeds.

    No other recording of the corpus is heard, so a test speaker cannot get into training.
    """

    snr_db: Decibels | tuple[Decibels, Decibels] = (5.0, 25.0)
    """How far the speech, without its pauses, is above all the voices together."""
    talkers: Count | tuple[Count, Count] = (3, 8)
    folder: Path | None = None
    """Recorded speech to use instead, of people who are not in the corpus."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"babble, 10 dB": Babble(snr_db=10, talkers=6)}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        powers = frame_powers(audio, rate)
        sounding = np.count_nonzero(powers > powers.max() * 10 ** (-PAUSE_DB / 10))
        own_share = OWN_SHARE if sounding * LEVEL_FRAME_SECONDS >= LEAST_OWN_SECONDS else 0
        babble = np.zeros(len(audio), np.float32)
        for _ in range(round(draw(self.talkers, rng))):
            if self.folder is not None:
                voice = any_sound(Path(self.folder), rate, rng)
            elif rng.random() < own_share:
                voice = soxr.resample(audio[::-1], draw(OWN_SPEEDS, rng), 1, "QQ")
            else:
                voice = talker(int(rng.integers(TALKERS)), rate)
            babble += with_rms(looped(voice, len(audio), rng), 1)
        return se.Augmented(mixed(audio, babble, rate, draw(self.snr_db, rng)))
