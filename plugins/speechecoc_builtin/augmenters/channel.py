"""What microphones, lines and recorders do to a sound."""

from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

from .effect import Effect, draw
from .signals import active_rms, coloured, filtered

Slope = Annotated[float, Field(ge=-24, le=24)]
Low = Annotated[float, Field(ge=0, le=1000)]
High = Annotated[float, Field(gt=1000)]
Share = Annotated[float, Field(gt=0, le=1)]

LOW_ORDERS = (2.0, 8.0)
HIGH_ORDERS = (8.0, 40.0)
STOP = 1.18
"""Nothing passes above this many times the upper limit: 4 kHz on a telephone line."""


class Microphone(Effect):
    """Colours the sound with a slope and some smooth bumps, at the same level."""

    slope_db: Slope | tuple[Slope, Slope] = (-4.0, 6.0)
    """For each octave. A positive slope is brighter."""
    ripple_db: Annotated[float, Field(ge=0, le=20)] = 3.0
    """The standard deviation of the bumps."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"bright microphone": Microphone(slope_db=5, ripple_db=0)}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        heard = coloured(audio, rate, draw(self.slope_db, rng), self.ripple_db, rng)
        return se.Augmented(heard * (active_rms(audio, rate) / (active_rms(heard, rate) or 1)))


class Band(Effect):
    """Removes the low and the high frequencies, as a telephone line does."""

    low_hz: Low | tuple[Low, Low] = (50.0, 400.0)
    high_hz: High | tuple[High, High] = (3200.0, 4200.0)
    """Both limits are where half of the power is lost."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"telephone": Band(low_hz=300, high_hz=3400)}

    @property
    def lowest_band_hz(self) -> float | None:
        return float(np.min(self.high_hz)) if self.probability and self.copies else None

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        low_hz, high_hz = draw(self.low_hz, rng), draw(self.high_hz, rng)
        low_order, high_order = draw(LOW_ORDERS, rng), draw(HIGH_ORDERS, rng)

        def gain(hz: se.Floats) -> se.Floats:
            """Butterworth's magnitudes."""
            above = np.clip(hz, 1, STOP * high_hz).astype(np.float64)
            loss = np.hypot(1, (low_hz / above) ** low_order)
            loss *= np.hypot(1, (above / high_hz) ** high_order)
            return np.where(hz < STOP * high_hz, 1 / loss, 0)

        return se.Augmented(filtered(audio, rate, gain))


class Clipping(Effect):
    """Cuts off the peaks, as too much gain does."""

    level: Share | tuple[Share, Share] = (0.1, 0.7)
    """Where, as a share of the highest peak."""

    def conditions(self) -> dict[str, se.Augmenter]:
        return {"clipped": Clipping(level=0.25)}

    def change(
        self, audio: se.Floats, rate: int, copy: int, rng: np.random.Generator
    ) -> se.Augmented:
        limit = draw(self.level, rng) * float(np.abs(audio).max())
        return se.Augmented(np.clip(audio, -limit, limit))
