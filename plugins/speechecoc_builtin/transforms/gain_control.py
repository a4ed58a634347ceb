"""Bands in decibels, relative to the speech around them."""

from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

from .cmvn import Average, Normalisation

LOG_PER_DB = float(np.log(10) / 10)
EXPONENT = 0.3
"""Powers are averaged as loudnesses, by Stevens's law, so pauses and empty bands count little."""
MOST_BOOST_DB = 25.0
"""A band further than this below the level is empty, not merely weak."""
ROUNDING_DB = 0.5


class GainControl(Normalisation):
    """Removes the level and some of the colour from bands in dB, and floors them below it."""

    colour: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of the mean spectrum to subtract. It is part microphone, but part words."""
    range_db: Annotated[float, Field(ge=5, le=120)] = 40.0
    """Bands are floored this far below the level, so that all faint backgrounds look alike."""
    silence_db: Annotated[float, Field(ge=-300, le=100)] = -100.0
    """The extractor's ``floor_db``. A frame with no band above it is left out of the means."""

    def normalised(
        self, xp: se.Namespace, own: se.Array, span: se.Array, average: Average
    ) -> se.Array:
        def sounds(frames: se.Array) -> se.Array:
            loudest_db = xp.max(frames, axis=1, keepdims=True)
            return xp.astype(loudest_db > self.silence_db + ROUNDING_DB, xp.float64)

        per_db, weight = EXPONENT * LOG_PER_DB, sounds(span)
        bands = average(weight * xp.exp(per_db * span)) / xp.maximum(average(weight), 1e-9)
        level = xp.maximum(xp.mean(bands, axis=1, keepdims=True), np.exp(per_db * self.silence_db))
        colour = xp.log(bands / level + np.exp(-per_db * MOST_BOOST_DB))
        relative_db = own - (xp.log(level) + self.colour * colour) / per_db
        above_floor_db = xp.softplus(LOG_PER_DB * (relative_db + self.range_db)) / LOG_PER_DB
        return sounds(own) * above_floor_db - self.range_db
