"""How much of its rate's band a sound really fills.

Audio that has been through a lower rate shows it in one of two ways. A good resampler, a telephone
or a codec leaves a cliff with nothing above it. A poor resampler leaves a mirror image of the band
below.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..host.records import Recording
from .audio import audio_info, stream_audio

# Bins lie 25 Hz apart, so that each usual rate falls on one.
BIN_HZ = 25
HOP_SECONDS = 0.01
MAX_FRAMES = 400
MIN_FRAMES = 16
SAMPLE_SECONDS = 4
SAMPLE_PLACES = 4

LOWEST_CLIFF_HZ = 3000
CLIFF_WIDTH_HZ = 400
SMOOTHING_HZ = 300
# The four below lie between what wide-band corpora and their narrowed copies show.
CLIFF_DB = 22.0
SHEER_CLIFF_DB = 45.0
FOOT_DB = 18.0
EMPTY_RANGE_DB = 6.0

USUAL_RATES_HZ = (8_000, 11_025, 16_000, 22_050)
MIRROR_GAP_HZ = 75
MIRROR_WIDTH_HZ = 250
MIRROR_COHERENCE = 0.6
# A steady pitch up to this has harmonics that mirror each other about many frequencies.
HIGHEST_PITCH_HZ = 500


def band_hz(audio: NDArray[np.float32], rate: int) -> float:
    """The frequency up to which ``audio`` holds anything; ``rate / 2`` when in doubt."""
    size, hop = round(rate / BIN_HZ), round(rate * HOP_SECONDS)
    count = min((len(audio) - size) // hop + 1, MAX_FRAMES)
    if count < MIN_FRAMES:
        return rate / 2
    starts = np.linspace(0, len(audio) - size, count).astype(np.int64)
    frames = audio[starts[:, None] + np.arange(size)].astype(np.float64)
    power = frames.var(axis=1)
    loud = (power > 0) & (power >= np.median(power))
    if loud.sum() < MIN_FRAMES // 2:
        return rate / 2
    spectra = np.fft.rfft(frames[loud] * np.kaiser(size, 12))
    return min(rate / 2, _cliff_hz(spectra), _mirror_hz(spectra, starts[loud] / rate))


def recording_band_hz(recording: Recording) -> float:
    """``band_hz`` of some seconds of a recording, at the file's own rate."""
    info = audio_info(recording.path)
    wanted = SAMPLE_SECONDS * info.rate
    if not info.seekable or info.seconds < SAMPLE_PLACES * SAMPLE_SECONDS:
        pieces = [_first(stream_audio(recording, info.rate), SAMPLE_PLACES * wanted)]
    else:
        step = info.seconds / SAMPLE_PLACES
        pieces = [
            _first(stream_audio(recording, info.rate, int(place * step)), wanted)
            for place in range(SAMPLE_PLACES)
        ]
    # Whole seconds keep a mirror image in phase from one piece to the next.
    return band_hz(np.concatenate(pieces), info.rate)


def _first(blocks: Iterable[NDArray[np.float32]], count: int) -> NDArray[np.float32]:
    held = [np.empty(0, np.float32)]
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= count:
            break
    return np.concatenate(held)[:count]


def _cliff_hz(spectra: NDArray[np.complex128]) -> float:
    """Where the spectrum falls for good, faster than a vocal tract makes it fall."""
    levels = 20 * np.log10(np.abs(spectra) + np.finfo(np.float32).tiny).mean(axis=0)
    span, width = SMOOTHING_HZ // BIN_HZ, CLIFF_WIDTH_HZ // BIN_HZ
    # Entry i is the mean of the bins from i on.
    smooth = sliding_window_view(levels, span).mean(axis=1)
    highest = np.maximum.accumulate(smooth[::-1])[::-1]
    feet = np.arange(LOWEST_CLIFF_HZ // BIN_HZ, len(smooth))
    drops = smooth[feet - width - span] - highest[feet]
    for foot in feet[drops > CLIFF_DB]:
        floor, top = highest[foot], smooth[foot - width - span]
        # Above a vowel's last formant there is still some shape; above a filter, only even noise.
        even = floor - np.median(smooth[foot:]) < EMPTY_RANGE_DB
        edge = np.flatnonzero(levels[: foot + span] > floor + EMPTY_RANGE_DB)[-1]
        # A formant's skirt flattens as it falls, while a filter is steepest at its foot.
        abrupt = levels[edge - span : edge].mean() - floor > FOOT_DB
        if (even and abrupt) or top - floor > SHEER_CLIFF_DB:
            return float(edge * BIN_HZ)
    return math.inf


def _mirror_hz(spectra: NDArray[np.complex128], seconds: NDArray[np.float64]) -> float:
    """Half of an earlier rate, if the bins on its two sides keep in phase with each other."""
    phases = np.exp(1j * np.angle(spectra))

    def coherence(rate_bin: int) -> float:
        above = rate_bin // 2 + MIRROR_GAP_HZ // BIN_HZ + np.arange(MIRROR_WIDTH_HZ // BIN_HZ)
        pairs = (phases[:, above] * phases[:, rate_bin - above]).mean(axis=1)
        return float(abs(np.mean(pairs * np.exp(-2j * np.pi * rate_bin * BIN_HZ * seconds))))

    for rate in USUAL_RATES_HZ:
        if rate / 2 + MIRROR_GAP_HZ + MIRROR_WIDTH_HZ >= spectra.shape[1] * BIN_HZ:
            break
        own = coherence(rate // BIN_HZ)
        # Next to the true rate, the window's own width makes bins agree.
        others = range((rate - HIGHEST_PITCH_HZ) // BIN_HZ, rate // BIN_HZ - 1)
        if own > MIRROR_COHERENCE and own > 2 * max(map(coherence, others)):
            return rate / 2
    return math.inf
