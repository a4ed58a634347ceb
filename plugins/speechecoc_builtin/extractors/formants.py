"""Formants, with the ceiling chosen for each segment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self, get_args

import numpy as np
from pydantic import Field

import speechecoc as se

from . import pitch
from .formant_candidates import WINDOW_SECONDS, analyse
from .prosody import Intensity
from .tracks import Scale, TrackExtractor, after, fill_gaps, rescale

CEILINGS_HZ = tuple(np.geomspace(4000.0, 7500.0, 12).round().tolist())
Ceiling = Annotated[float, Field(ge=2500, le=10000)]
Value = Literal["F1", "F2", "F3", "F4", "B1", "B2", "B3", "B4"]

JUMP_WEIGHT = 1.4
CROWDING_WEIGHT = 3.5
PRIOR_WEIGHT = 14.0
MISSING_WEIGHT = 0.8


class Formants(TrackExtractor):
    """Tracks of F1-F4 and their bandwidths; 0 where there is no such formant."""

    ceiling_hz: Literal["auto"] | Ceiling = "auto"
    """The frequency below which five formants lie. It may lie above the recording's band."""
    values: Annotated[tuple[Value, ...], Field(min_length=1)] = get_args(Value)
    """Which frequencies and bandwidths to give, in order."""
    scale: Scale = "hz"
    fill: bool = False
    """Bridge gaps from the segment's other points, as a classifier needs."""

    @property
    def context_seconds(self) -> float:
        return max(WINDOW_SECONDS / 2, pitch.CONTEXT_SECONDS)

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        if self.ceiling_hz == "auto":
            places, wanted = after(pitch.GRID, self.places)
            spectra = analyse(xp, audio, segments, rate, places, CEILINGS_HZ)
            # Finding roots takes the longest, so the other ceilings get them on the grid alone.
            tried = spectra.at(xp, np.arange(len(pitch.GRID))).formants(xp)
            cost = _costs(xp, tried, CEILINGS_HZ, *pitch.segment_f0(xp, audio, segments, rate))
            spectra = spectra.at(xp, wanted).under(xp, xp.argmin(cost, axis=0))
        else:
            spectra = analyse(xp, audio, segments, rate, self.places, (float(self.ceiling_hz),))
        rows = np.array([get_args(Value).index(name) for name in self.values])
        tracks = xp.gather(spectra.formants(xp)[:, 0, :, :], rows)
        tracks = rescale(xp, fill_gaps(xp, tracks) if self.fill else tracks, self.scale)
        return xp.astype(xp.permute_dims(tracks, (1, 2, 0)), xp.float32)


class FormantCandidates(TrackExtractor, se.FormantTracker):
    """For each of several ceilings, tracks of F1-F4, B1-B4 and the cost of that ceiling."""

    ceilings_hz: Annotated[tuple[Ceiling, ...], Field(min_length=1, max_length=50)] = CEILINGS_HZ
    pitch_floor_hz: pitch.Limit = pitch.FLOOR_HZ
    pitch_ceiling_hz: pitch.Limit = pitch.CEILING_HZ

    @property
    def context_seconds(self) -> float:
        return max(part.context_seconds for part in (Formants(), self._pitch(), Intensity()))

    def with_pitch_limits(self, floor_hz: float, ceiling_hz: float) -> Self:
        return replace(self, pitch_floor_hz=floor_hz, pitch_ceiling_hz=ceiling_hz)

    def _pitch(self, percent: Sequence[float] = ()) -> pitch.Pitch:
        return pitch.Pitch(
            percent=tuple(percent), floor_hz=self.pitch_floor_hz, ceiling_hz=self.pitch_ceiling_hz
        )

    def formants(
        self,
        xp: se.Namespace,
        audio: se.Array,
        segments: se.Array,
        rate: int,
        percent: Sequence[float],
        ceiling_hz: float,
    ) -> se.Array:
        fixed = Formants(percent=tuple(percent), ceiling_hz=ceiling_hz)
        return fixed.segments(xp, audio, segments, rate)

    def candidates(
        self,
        xp: se.Namespace,
        audio: se.Array,
        segments: se.Array,
        rate: int,
        percent: Sequence[float],
        ceilings_hz: Sequence[float],
    ) -> tuple[se.Array, se.Array]:
        places, wanted = after(pitch.GRID, percent)
        tried = analyse(xp, audio, segments, rate, places, tuple(ceilings_hz)).formants(xp)
        cost = _costs(xp, tried, ceilings_hz, *pitch.segment_f0(xp, audio, segments, rate))
        found = xp.gather(tried, wanted, axis=3)
        return xp.permute_dims(found, (2, 3, 1, 0)), xp.matrix_transpose(cost)

    def prosody(
        self,
        xp: se.Namespace,
        audio: se.Array,
        segments: se.Array,
        rate: int,
        percent: Sequence[float],
    ) -> se.Array:
        parts = self._pitch(percent), Intensity(percent=tuple(percent))
        return xp.concat([part.segments(xp, audio, segments, rate) for part in parts], axis=2)

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        found, cost = self.candidates(xp, audio, segments, rate, self.places, self.ceilings_hz)
        costs = xp.zeros_like(found[:, :, :, :1]) + cost[:, None, :, None]
        shape = (-1, len(self.places), (len(get_args(Value)) + 1) * len(self.ceilings_hz))
        return xp.astype(xp.reshape(xp.concat([found, costs], axis=3), shape), xp.float32)


def _costs(
    xp: se.Namespace,
    found: se.Array,
    ceilings_hz: Sequence[float],
    f0_hz: se.Array,
    voicing: se.Array,
) -> se.Array:
    """``[ceiling, segment]``, from the first points, which are the grid. No term knows a vowel."""
    hz, bandwidth = found[:4, :, :, : len(pitch.GRID)], found[4:7, :, :, : len(pitch.GRID)]
    ceiling = np.array(ceilings_hz)[:, None]
    missing = xp.astype(hz == 0.0, xp.float64)
    hz = hz + missing * (0.85 * ceiling[:, :, None])

    # A pole that stands for two formants, or for none, is wide and does not keep its place.
    padded = bandwidth + 50.0 + missing[:3, ...] * (650.0 * np.exp(MISSING_WEIGHT) - 50.0)
    width = xp.log(xp.maximum(padded, 1.0))  # A pure tone's pole may lie just outside the circle.
    height = xp.log(hz[:3, ...] + 200.0)
    jumps = xp.minimum(xp.abs(height[..., 1:] - height[..., :-1]), 0.15)
    cost = xp.sum(xp.mean(width, axis=3) + JUMP_WEIGHT * xp.sum(jumps, axis=3), axis=0)
    # A spare pole among the formants pushes the count down: "F4" then lies far below the ceiling.
    cost = cost - CROWDING_WEIGHT * (xp.mean(xp.log(hz[3, ...]), axis=2) - np.log(ceiling))
    # Short tracts tend to go with high voices, but loosely: an octave is worth 13%.
    expected = 0.18 * xp.log(f0_hz / 180.0) * xp.clip(2.0 * voicing - 0.5, 0.0, 1.0)
    surprise = expected[None, :] - np.log(ceiling / 5600.0)
    return cost + PRIOR_WEIGHT * surprise * surprise
