"""F0 within each speaker's own range, and none in silence."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.groups import members, numbered
from ..features.of_segments import extract_segments
from ..features.pooled import Pooled, SegmentFeatures
from ..host.records import Segment
from .tracker_rows import PROSODY_VALUES, ProsodyRows
from .tracks import CORE, F0, INTENSITY, VOICING, Plan, Tracks

Limits = tuple[float, float]

USUAL_LIMITS_HZ = (65.0, 600.0)
WIDEST_LIMITS_HZ = (30.0, 1500.0)
FEWEST_TOKENS = 5
BELOW_QUARTILE, ABOVE_QUARTILE = 0.7, 2.2
"""A speaker's limits, as multiples of the lower and the upper quartile of their F0."""
STEPS_PER_OCTAVE = 4
"""Limits are rounded outwards to these, so that like speakers are measured again together."""
NEARLY_AS_VOICED = 0.85
CLEARLY_VOICED = 0.6
BELOW_RECORDING_DB, BELOW_SPEAKER_DB = 35.0, 45.0
LOUD_PERCENTILE = 90


def given_limits(floor_hz: float | None, ceiling_hz: float | None) -> Limits | None:
    """A user's limits, completed from the usual ones."""
    if floor_hz is None and ceiling_hz is None:
        return None
    floor_hz = USUAL_LIMITS_HZ[0] if floor_hz is None else floor_hz
    ceiling_hz = USUAL_LIMITS_HZ[1] if ceiling_hz is None else ceiling_hz
    if not WIDEST_LIMITS_HZ[0] <= floor_hz < ceiling_hz <= WIDEST_LIMITS_HZ[1]:
        raise InputError(
            f"the pitch floor must lie below the pitch ceiling, and both from "
            f"{WIDEST_LIMITS_HZ[0]:g} to {WIDEST_LIMITS_HZ[1]:g} Hz; "
            f"they are {floor_hz:g} and {ceiling_hz:g}"
        )
    return float(floor_hz), float(ceiling_hz)


def follow_speakers(
    tracks: Tracks,
    plan: Plan,
    segments: Sequence[Segment],
    voices: NDArray[np.int64],
    jobs: int | None,
) -> None:
    """Measure again, within the speaker's limits, the points that the usual ones may have spoilt.

    The first value stays if it is much the more periodic, as in a stretch of creak.
    """
    again: dict[Limits, list[int]] = defaultdict(list)
    for own in members(voices):
        f0 = tracks.values[own, :, F0]
        if limits := _limits(f0[:, : len(CORE)]):
            again[limits] += own[_suspect(f0, limits).any(axis=1)].tolist()
    for limits, tokens in again.items():
        if not tokens:
            continue
        extractor = ProsodyRows(
            tracker=plan.rows.tracker.with_pitch_limits(*limits),
            fallback=plan.rows.fallback.with_pitch_limits(*limits),
            percent=plan.rows.percent,
        )
        features = SegmentFeatures((Pooled(extractor=extractor),), plan.rate)
        rows, kept, _ = extract_segments(features, [segments[i] for i in tokens], jobs=jobs)
        own = np.array(tokens)[kept]
        new = rows.reshape(len(own), len(tracks.percent), len(PROSODY_VALUES))[..., :2]
        old = tracks.values[own, :, F0:INTENSITY]
        needed = np.where(np.isnan(old[..., 0]), CLEARLY_VOICED, NEARLY_AS_VOICED * old[..., 1])
        better = _suspect(old[..., 0], limits) & (new[..., 0] > 0) & (new[..., 1] >= needed)
        better &= old[..., 1] > 0  # Silence stays unvoiced.
        tracks.values[own, :, F0:INTENSITY] = np.where(better[..., None], new, old)


def _limits(f0_hz: NDArray[np.float32]) -> Limits | None:
    """From one speaker's ``[token, point]``."""
    if np.isfinite(f0_hz).any(axis=1).sum() < FEWEST_TOKENS:
        return None
    quartiles = np.nanpercentile(f0_hz, [25, 75]) * [BELOW_QUARTILE, ABOVE_QUARTILE]
    low, high = STEPS_PER_OCTAVE * np.log2(quartiles)
    rounded = 2 ** (np.array([np.floor(low), np.ceil(high)]) / STEPS_PER_OCTAVE)
    floor_hz, ceiling_hz = np.clip(rounded, *WIDEST_LIMITS_HZ).round().tolist()
    return floor_hz, ceiling_hz


def _suspect(f0_hz: NDArray[np.float32], limits: Limits) -> NDArray[np.bool_]:
    outside = (f0_hz < limits[0]) | (f0_hz > limits[1])
    if limits[0] < USUAL_LIMITS_HZ[0]:  # A deep voice seems unvoiced below the usual floor.
        return outside | np.isnan(f0_hz)
    return outside


def unvoice_silence(tracks: Tracks, segments: Sequence[Segment], voices: NDArray[np.int64]) -> None:
    """Hum and distant voices are periodic too, but far weaker than the speaker."""
    intensity = tracks.values[:, :, INTENSITY]
    peaks, threshold = intensity[:, : len(CORE)].max(axis=1), np.zeros(len(intensity))
    takes = numbered(zip(voices.tolist(), (s.recording for s in segments), strict=True))
    for groups, below_db in (takes, BELOW_RECORDING_DB), (voices, BELOW_SPEAKER_DB):
        for own in members(groups):
            loud = np.sort(peaks[own])[len(own) * LOUD_PERCENTILE // 100]
            threshold[own] = np.maximum(threshold[own], loud - below_db)
    silent = intensity < threshold[:, None]
    tracks.values[silent, F0] = np.nan
    tracks.values[silent, VOICING] = 0
