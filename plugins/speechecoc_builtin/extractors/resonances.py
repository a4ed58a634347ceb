"""The tracker that ``measure`` uses: it tells the vocal tract's resonances from spare poles.

Linear prediction spends all its poles. Where the spectrum has too few peaks for them, a spare one
settles in a valley, and counting from below then calls it F2. So each ceiling's poles are read
twice, as they are and without the widest, and every reading gets a cost.
"""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from . import pitch
from .formant_candidates import FORMANTS, Poles, analyse
from .formants import FormantCandidates, Formants
from .tracks import after

Values = NDArray[np.float32]

SPARE_BANDWIDTH_HZ = 300.0
"""A pole that is narrower than this is never taken for a spare one."""
MISSING_BANDWIDTH_HZ = 600.0
MISSING_LEVEL = -5.0
TRACT_EXPONENT = 0.18
"""Short tracts tend to go with high voices, but loosely: an octave is worth 13%."""
USUAL_F0_HZ, USUAL_CEILING_HZ = 180.0, 5380.0
HIGH_F1_HZ, HIGH_F3_HZ, USUAL_F4_HZ = 850.0, 2800.0, 3900.0
"""For a voice of ``USUAL_F0_HZ``."""

WEIGHTS = {
    "wide F1": 11.0,
    "wide F2 or F3": 6.9,
    "width of F2 and F3": 2.0,
    "jumps of F1": 6.0,
    "jumps of F2 and F3": 14.7,
    "missing F1 to F3": 8.2,
    "missing F4": 4.8,
    "crowding": 27.2,
    "unusual ceiling": 50.0,
    "high F1": 21.3,
    "high F3": 13.0,
    "unusual F4": 70.0,
    "F2 weaker than F3": 2.4,
    "F2 on the second harmonic": 60.0,
    "dropping": 9.0,
    "dropping a narrow pole": 3.5,
    "dropping a low pole": 4.3,
}
"""From a conditional logit of which readings are right, then adjusted: see docs/measuring.md."""


class Reading(NamedTuple):
    """The first three are ``[FORMANTS, ceiling, segment, point]``, the others lack that axis."""

    hz: Values
    bandwidth: Values
    level: Values
    """The log of the model's power at the formant, less that at the strongest pole."""
    dropped_hz: Values
    """0 where no pole was dropped."""
    dropped_bandwidth: Values


class Resonances(FormantCandidates):
    """The formant tracker of ``measure``. In a recipe it gives what ``formants`` does."""

    is_default: ClassVar[bool] = True
    readings: ClassVar[int] = 2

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
        spectra = analyse(xp, audio, segments, rate, places, tuple(ceilings_hz))
        ceilings = np.array(ceilings_hz, np.float32)[:, None, None]
        poles = _in_order(spectra.poles(xp), ceilings)
        limits = self.pitch_floor_hz, self.pitch_ceiling_hz
        f0_hz, voicing = pitch.segment_f0(xp, audio, segments, rate, *limits)
        tracks, costs = [], []
        for spare_hz in (np.inf, SPARE_BANDWIDTH_HZ):
            reading = _read(*poles, spare_hz)
            on_grid = Reading(*(part[..., : len(pitch.GRID)] for part in reading))
            terms = _terms(on_grid, ceilings, f0_hz[:, None], voicing[:, None])
            costs.append(sum(WEIGHTS[name] * term.mean(axis=2) for name, term in terms.items()))
            tracks.append(np.concatenate([reading.hz, reading.bandwidth])[..., wanted])
        return np.concatenate(tracks, axis=1).transpose(2, 3, 1, 0), np.vstack(costs).T

    def segments(
        self, xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int
    ) -> se.Array:
        return Formants(percent=self.places).segments(xp, audio, segments, rate)


def _in_order(poles: Poles, ceilings_hz: Values) -> tuple[Values, Values, Values]:
    """Frequency, bandwidth and level of the poles from the lowest up. Missing ones are 0, last."""
    found = poles.found > 0
    angle = (np.pi * poles.hz / ceilings_hz).astype(np.float32).reshape(len(found), -1)
    z = np.cos(angle) - 1j * np.sin(angle)
    inverse = np.zeros_like(z)
    for row in poles.coefficients[::-1].astype(np.float32):
        inverse = (inverse + row) * z
    level = -2 * np.log(np.abs(inverse + 1) + 1e-12).reshape(found.shape)
    level -= level.max(axis=0, where=found, initial=-100)
    order = np.argsort(np.where(found, poles.hz, np.inf), axis=0)
    hz, bandwidth, level = (
        np.take_along_axis((part * found).astype(np.float32), order, axis=0)
        for part in (poles.hz, poles.bandwidth, level)
    )
    return hz, bandwidth, level


def _read(hz: Values, bandwidth: Values, level: Values, spare_hz: float) -> Reading:
    """The lowest poles, without the widest of the first three if it is wider than ``spare_hz``."""
    widest = bandwidth[:3].argmax(axis=0)[None]
    width = bandwidth[:3].max(axis=0)
    drops = width > spare_hz
    shifted = drops & (np.arange(FORMANTS).reshape(-1, 1, 1, 1) >= widest)
    kept = [np.where(shifted, part[1:], part[:-1]) for part in (hz, bandwidth, level)]
    place = np.take_along_axis(hz, widest, axis=0)[0]
    return Reading(kept[0], kept[1], kept[2], place * drops, width * drops)


def _terms(
    reading: Reading, ceiling_hz: Values, f0_hz: se.Array, voicing: se.Array
) -> dict[str, se.Array]:
    """The signs of a wrong reading, ``[ceiling, segment, point]``. None knows a vowel."""
    missing = reading.hz == 0
    f1, f2, f3, f4 = hz = np.where(missing, 0.85 * ceiling_hz, reading.hz)
    width = np.log(np.where(missing, MISSING_BANDWIDTH_HZ, reading.bandwidth)[:3] + 50)
    level = np.where(missing, MISSING_LEVEL, reading.level)
    voiced = np.clip(2 * voicing - 0.5, 0, 1)
    size = ((f0_hz / USUAL_F0_HZ) ** (TRACT_EXPONENT * voiced)).astype(np.float32)
    jumps = np.minimum(np.abs(np.diff(np.log(hz[:3] + 200))), 0.15)
    drops = reading.dropped_hz > 0
    return {
        # A pole that stands for two formants, or for none, is wide and does not keep its place.
        "wide F1": width[0],
        "wide F2 or F3": np.maximum(width[1:] - np.log(SPARE_BANDWIDTH_HZ), 0).sum(axis=0),
        "width of F2 and F3": width[1:].sum(axis=0),
        "jumps of F1": jumps[0].sum(axis=2, keepdims=True),
        "jumps of F2 and F3": jumps[1:].sum(axis=(0, 3))[..., None],
        "missing F1 to F3": missing[:3].sum(axis=0),
        "missing F4": missing[3],
        # A spare pole pushes the count down and a merger pushes it up, which shows most in F4.
        "crowding": np.log(ceiling_hz / f4),
        "unusual ceiling": np.log(ceiling_hz / (USUAL_CEILING_HZ * size)) ** 2,
        "high F1": np.maximum(np.log(f1 / (HIGH_F1_HZ * size)), 0),
        "high F3": np.maximum(np.log(f3 / (HIGH_F3_HZ * size)), 0) ** 2,
        "unusual F4": np.log(f4 / (USUAL_F4_HZ * size)) ** 2 * ~missing[3],
        "F2 weaker than F3": np.maximum(level[2] - level[1], 0),
        # In a high voice, each of the two harmonics under a low F1 can draw a pole of its own.
        "F2 on the second harmonic": voiced * _ramp(f2 / f0_hz, 2.7, 2.3) * _ramp(f2, 800, 700),
        "dropping": drops,
        "dropping a narrow pole": drops
        * np.log((MISSING_BANDWIDTH_HZ + 50) / (reading.dropped_bandwidth + 50)),
        # That may be the weak F2 of a back vowel.
        "dropping a low pole": drops * _ramp(reading.dropped_hz, 1300, 900),
    }


def _ramp(values: se.Array, zero: float, one: float) -> se.Array:
    return np.clip((values - zero) / (one - zero), 0, 1)
