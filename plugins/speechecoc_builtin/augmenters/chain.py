"""Several augmenters in one copy, since it is copies that cost time in training."""

import numpy as np

import speechecoc as se

from .babble import Babble
from .channel import Band, Clipping, Microphone
from .effect import Effect
from .noise import Noise
from .room import Room


class Chain(Effect):
    """Applies augmenters one after another, each with its own probability."""

    steps: tuple[se.Augmenter, ...] = (
        Room(probability=0.3),
        Babble(probability=0.25),
        Noise(probability=0.4),
        Microphone(probability=0.4),
        Band(probability=0.25),
        Clipping(probability=0.2),
    )
    """A step that has several copies, such as ``speed``, gives them to the chain's in turn."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {name: each for step in self.steps for name, each in step.conditions().items()}

    @property
    def lowest_band_hz(self) -> float | None:
        if not (self.probability and self.copies):
            return None
        return min((hz for step in self.steps if (hz := step.lowest_band_hz)), default=None)

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        speed, delay = 1.0, 0.0
        for step in self.steps:
            if count := step.count():
                changed = step.augment(audio, rate, copy % count, rng)
                audio = np.asarray(changed.audio, np.float32)
                speed, delay = speed * changed.speed, delay / changed.speed + changed.delay
        return se.Augmented(audio, speed, delay)
