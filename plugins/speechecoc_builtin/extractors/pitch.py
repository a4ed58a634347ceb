"""F0 from the autocorrelation, corrected for the window's own (Boersma, 1993)."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import speechecoc as se

from .tracks import Scale, TrackExtractor, after, fill_gaps, rescale, windows_at

FLOOR_HZ = 65.0
CEILING_HZ = 600.0
PERIODS = 3
"""How many of the longest periods a window holds."""
CONTEXT_SECONDS = PERIODS / FLOOR_HZ / 2
BAND_HZ = 1500.0
STEPS_PER_OCTAVE = 48
COMPRESSION = 0.7
"""The exponent of the power spectrum. Below 1, one strong harmonic cannot pass for F0."""
VOICED = 0.45
GRID = (10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0)
"""The places, in percent, that vote for a segment's register."""

Limit = Annotated[float, Field(ge=30, le=1500)]


class Pitch(TrackExtractor):
    """Tracks of F0, which is 0 where unvoiced, and of voicing strength from 0 to 1."""

    floor_hz: Limit = FLOOR_HZ
    ceiling_hz: Limit = CEILING_HZ
    values: Annotated[tuple[Literal["F0", "voicing"], ...], Field(min_length=1)] = ("F0", "voicing")
    scale: Scale = "hz"
    fill: bool = False
    """Give unvoiced points the segment's likeliest F0 too, as a classifier needs."""

    def __post_init__(self) -> None:
        if self.floor_hz >= self.ceiling_hz:
            raise se.InputError(
                f"the pitch floor, {self.floor_hz:g} Hz, must lie below the pitch ceiling, "
                f"{self.ceiling_hz:g} Hz"
            )

    @property
    def context_seconds(self) -> float:
        return PERIODS / self.floor_hz / 2

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        hz, voicing = pitch_tracks(
            xp, audio, segments, rate, self.places, self.floor_hz, self.ceiling_hz
        )
        voiced = hz * xp.astype(voicing > VOICED, xp.float64)
        if self.fill:
            voiced = fill_gaps(xp, voiced)
            voiced = xp.where(voiced > 0.0, voiced, hz)
        tracks = {"F0": rescale(xp, voiced, self.scale), "voicing": voicing}
        return xp.astype(xp.stack([tracks[name] for name in self.values], axis=2), xp.float32)


def segment_f0(
    xp: se.Namespace,
    audio: se.Array,
    segments: se.Array,
    rate: int,
    floor_hz: float = FLOOR_HZ,
    ceiling_hz: float = CEILING_HZ,
) -> tuple[se.Array, se.Array]:
    """Each segment's F0 in Hz and its mean voicing strength, both float64 ``[n]``.

    The F0 is always within the range searched; it means little where the strength is low.
    Audio up to ``CONTEXT_SECONDS`` outside a segment is used.
    """
    hz, voicing = pitch_tracks(xp, audio, segments, rate, GRID, floor_hz, ceiling_hz)
    weight = (voicing * voicing) * (voicing * voicing) + 1e-9
    mean = xp.sum(weight * xp.log(hz), axis=1) / xp.sum(weight, axis=1)
    return xp.exp(mean), xp.mean(voicing, axis=1)


def pitch_tracks(
    xp: se.Namespace,
    audio: se.Array,
    segments: se.Array,
    rate: int,
    percent: Sequence[float],
    floor_hz: float = FLOOR_HZ,
    ceiling_hz: float = CEILING_HZ,
) -> tuple[se.Array, se.Array]:
    """The likeliest F0 at each point and its strength, both float64 ``[n, points]``."""
    tables = _tables(rate, floor_hz, ceiling_hz)
    bins, steps = tables.cosines.shape[0], len(tables.octaves)
    places, wanted = after(GRID, percent)
    windows = windows_at(xp, audio, segments, places, tables.taper)
    power = xp.power_spectrum(windows, tables.taper, tables.n_fft, bins)
    lags = xp.matmul(xp.exp(COMPRESSION * xp.log(power + 1e-30)), tables.cosines)
    strength = xp.reshape(lags[:, 1:] / (lags[:, :1] + 1e-9), (-1, len(places), steps + 2))

    lower, here, higher = strength[:, :, :-2], strength[:, :, 1:-1], strength[:, :, 2:]
    is_peak = xp.logical_and(here > lower, here >= higher)
    peaks = xp.clip(here, 0.0, 1.0) * xp.astype(is_peak, xp.float64)
    # Every multiple of the period is as good a period, so shorter ones get a start.
    score = peaks * tables.preference
    # The whole segment votes for a register, which keeps single points from jumping an octave.
    square = score[:, : len(GRID), :] * score[:, : len(GRID), :]
    votes = xp.matmul(xp.sum(square * square, axis=1), tables.spread)
    register = xp.gather(xp.asarray(tables.register), xp.argmax(votes, axis=1))
    best = xp.argmax(score * register[:, None, :], axis=2)[:, :, None]

    left, centre, right, voicing = (
        xp.take_along_axis(part, best, axis=2)[:, :, 0] for part in (lower, here, higher, peaks)
    )
    shift = xp.clip(0.5 * (right - left) / xp.maximum(2 * centre - left - right, 1e-9), -0.5, 0.5)
    octaves = (xp.astype(best[:, :, 0], xp.float64) + shift) / STEPS_PER_OCTAVE
    hz = floor_hz * xp.exp(float(np.log(2)) * octaves)
    return xp.gather(hz, wanted, axis=1), xp.gather(voicing, wanted, axis=1)


class _Tables(NamedTuple):
    taper: NDArray[np.float64]
    n_fft: int
    cosines: NDArray[np.float64]
    """``[bins, lags]``: lag zero, then the periods of ``octaves`` and one more at each end."""
    octaves: NDArray[np.float64]
    preference: NDArray[np.float64]
    spread: NDArray[np.float64]
    register: NDArray[np.float64]


@cache
def _tables(rate: int, floor_hz: float, ceiling_hz: float) -> _Tables:
    from scipy.fft import next_fast_len

    taper = np.hanning(round(PERIODS / floor_hz * rate))
    n_fft = next_fast_len(round((PERIODS + 1) / floor_hz * rate), real=True)
    hz = np.fft.rfftfreq(n_fft, 1 / rate)
    steps = np.arange(-1, np.log2(ceiling_hz / floor_hz) * STEPS_PER_OCTAVE + 2)
    periods = np.append(0.0, 1 / (floor_hz * 2 ** (steps / STEPS_PER_OCTAVE)))
    cosines = np.cos(2 * np.pi * np.outer(hz, periods))
    own = (
        np.abs(np.fft.rfft(taper, n_fft)) ** (2 * COMPRESSION) * np.where(hz > 0, 2, 1)
    ) @ cosines
    # The low harmonics decide: DC and rumble are cut, and a strong F1 is turned down.
    weight = np.clip(hz / floor_hz * 4 - 2.8, 0, 1) / (1 + (hz / 700.0) ** 2)
    cosines = (cosines * weight[:, None] * (own[0] / own))[hz < max(BAND_HZ, 2.5 * ceiling_hz)]
    octaves = steps[1:-1] / STEPS_PER_OCTAVE
    distance = np.abs(octaves[:, None] - octaves)
    return _Tables(
        taper=taper,
        n_fft=n_fft,
        cosines=cosines,
        octaves=octaves,
        preference=np.exp(0.11 * octaves),
        spread=np.exp(-0.5 * (distance / 0.1) ** 2),
        register=1 / (1 + 0.5 * distance**2),
    )
