"""Formant tracks under each of several ceilings, from one spectrum per frame.

Selective linear prediction (Makhoul, 1975) takes the autocorrelation from the part of the power
spectrum below a ceiling. That is one matrix product, so nothing is resampled.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .lpc import ORDER, RESONANCES, levinson, resonances
from .tracks import windows_at

WINDOW_SECONDS = 0.032
FORMANTS = 4
LOWEST_HZ = 90.0
EMPHASIS_HZ = 250.0
"""The voice source is flat up to its first harmonics; emphasis from lower down pushes F1 up."""
RUMBLE_HZ = 200.0
"""Below this, hum and a breathy voice's first harmonic would draw F1's pole to themselves."""
EDGES_HZ = np.arange(3000.0, 7001.0, 100.0)
CLIFF = 500.0
"""The fall in power that marks the end of a recording's band."""
FILLING = 0.2
"""The level of what stands in above the band, as a share of the level just inside it."""
TONE_HZ = 35.0
SILENCE = 1e-12


class Poles(NamedTuple):
    """The first three are ``[RESONANCES, ceiling, segment, point]``, in no order."""

    hz: se.Array
    bandwidth: se.Array
    found: se.Array
    """1 for a resonance within the band, else 0."""
    coefficients: se.Array
    """``[ORDER, ceiling * segment * point]``."""


class Spectra(NamedTuple):
    """What linear prediction needs, for each ceiling, segment and point."""

    lags: se.Array
    """``[lag, ceiling, segment, point]``."""
    ceiling_hz: se.Array
    """``[ceiling, 1 or segment, 1]``."""
    edge_hz: se.Array
    """``[1, segment, 1]``: where the recording's band ends."""
    broad: se.Array
    """``[segment, point]``: 1 where the sound is more than a pure tone, else 0."""

    def at(self, xp: se.Namespace, points: NDArray[np.intp]) -> "Spectra":
        lags, broad = xp.gather(self.lags, points, axis=3), xp.gather(self.broad, points, axis=1)
        return self._replace(lags=lags, broad=broad)

    def under(self, xp: se.Namespace, chosen: se.Array) -> "Spectra":
        """With only one ceiling for each segment, given by its index."""
        marks = chosen[None, :] == np.arange(self.lags.shape[1])[:, None]
        weights = xp.astype(marks, xp.float64)[:, :, None]
        return self._replace(
            lags=xp.sum(self.lags * weights, axis=1, keepdims=True),
            ceiling_hz=xp.sum(self.ceiling_hz * weights, axis=0, keepdims=True),
        )

    def formants(self, xp: se.Namespace) -> se.Array:
        """F1-F4 and then B1-B4 as ``[8, ceiling, segment, point]``; 0 for no such formant."""
        hz, bandwidth, found, _ = self.poles(xp)
        return _lowest(xp, hz, bandwidth, found)

    def poles(self, xp: se.Namespace) -> Poles:
        shape = (RESONANCES, self.lags.shape[1], -1, self.lags.shape[3])
        lags = xp.reshape(self.lags, (ORDER + 1, -1))
        # A trace of white noise keeps the recursion stable on silence and on pure tones.
        noise = lags[:1, :] * 1e-8 + SILENCE
        a, residual = levinson(xp, lags + np.eye(ORDER + 1, 1) * noise)
        angle, width, found = resonances(xp, a)
        hz, bandwidth = (xp.reshape(share, shape) * self.ceiling_hz for share in (angle, width))
        top = xp.minimum(self.edge_hz, self.ceiling_hz - 50.0)
        # Where that noise is all that is left to predict, the poles describe no vocal tract.
        found = xp.reshape(xp.logical_and(found, residual > 10.0 * noise), shape)
        found = xp.logical_and(found, xp.logical_and(hz > LOWEST_HZ, hz < top))
        return Poles(hz, bandwidth, xp.astype(found, xp.float64) * self.broad, a)


def analyse(
    xp: se.Namespace,
    audio: se.Array,
    segments: se.Array,
    rate: int,
    percent: Sequence[float],
    ceilings_hz: tuple[float, ...],
) -> Spectra:
    size, points = round(WINDOW_SECONDS * rate), len(percent)
    tables = _tables(rate, size, ceilings_hz)
    bins = len(tables.emphasis)
    windows = windows_at(xp, audio, segments, percent, tables.taper)
    power = xp.power_spectrum(windows, tables.taper, size, bins)
    power = xp.reshape(power * tables.emphasis, (-1, points, bins))

    edge = _band_edge(xp, xp.sum(power, axis=1), tables)
    passed = power * xp.gather(xp.asarray(tables.passband), edge)[:, None, :]
    level = xp.matmul(power, xp.gather(xp.asarray(tables.shoulder), edge)[:, :, None])
    filling = level * xp.gather(xp.asarray(tables.filling), edge)[:, None, :]
    lags = xp.matmul(xp.reshape(passed, (-1, bins)), tables.cosines)
    lags = lags + xp.reshape(filling, (-1, tables.cosines.shape[1]))
    return Spectra(
        xp.reshape(xp.matrix_transpose(lags), (ORDER + 1, len(ceilings_hz), -1, points)),
        xp.asarray(np.array(ceilings_hz)[:, None, None]),
        xp.gather(xp.asarray(tables.edges_hz), edge)[None, :, None],
        xp.astype(_wider_than_a_tone(xp, power, rate / size), xp.float64),
    )


def _wider_than_a_tone(xp: se.Namespace, power: se.Array, step_hz: float) -> se.Array:
    """Whether each spectrum's standard deviation exceeds what the window gives one sinusoid."""
    hz = step_hz * np.arange(power.shape[2])
    moments = xp.matmul(power, hz[:, None] ** np.arange(3))
    total, first, second = (moments[:, :, order] for order in range(3))
    return second * total - first * first > TONE_HZ**2 * total * total


def _lowest(xp: se.Namespace, hz: se.Array, bandwidth: se.Array, found: se.Array) -> se.Array:
    """The resonances that were found, in rising order. Counting is faster than sorting five."""
    key = hz + (1.0 - found) * 1e6
    rank = xp.sum(xp.astype(key[:, None, ...] < key[None, :, ...], xp.float64), axis=0)
    wanted = np.arange(float(FORMANTS)).reshape(-1, 1, 1, 1, 1)
    place = xp.astype(rank[None, ...] == wanted, xp.float64)
    return xp.concat([xp.sum(place * (values * found), axis=1) for values in (hz, bandwidth)])


class _Tables(NamedTuple):
    taper: NDArray[np.float64]
    emphasis: NDArray[np.float64]
    """``[bins]``: +6 dB an octave above ``EMPHASIS_HZ``."""
    cosines: NDArray[np.float64]
    """``[bins, lags * ceilings]``."""
    edges_hz: NDArray[np.float64]
    """Where a recording's band may end. The last is where the spectrum does."""
    passband: NDArray[np.float64]
    """``[edges, bins]``, as are the next two."""
    shoulder: NDArray[np.float64]
    stopband: NDArray[np.float64]
    filling: NDArray[np.float64]
    """``[edges, lags * ceilings]``: the autocorrelation of what stands in above the edge."""


@cache
def _tables(rate: int, size: int, ceilings_hz: tuple[float, ...]) -> _Tables:
    step = rate / size
    grid = np.arange(0.0, max(*ceilings_hz, EDGES_HZ[-1]) + step, step)
    hz = grid[: size // 2 + 1]
    ceiling = np.array(ceilings_hz)
    share = grid[:, None] / ceiling
    inside = np.clip((ceiling - grid[:, None]) / step + 0.5, 0, 1) * (grid[:, None] > 0)
    orders = np.arange(ORDER + 1)[:, None]
    cosines = np.cos(np.pi * share[:, None, :] * orders) * inside[:, None, :]

    # Anti-aliasing filters begin to cut a little below the Nyquist frequency.
    end = min(grid[-1], 0.475 * rate)
    edges = np.append(EDGES_HZ[end - 500 > EDGES_HZ], end)[:, None]
    shoulder = (hz > edges - 1000) & (hz <= edges)
    stopband = hz > edges + 200
    # Above the edge a uniform tube stands in, so that the poles which belong there stay there.
    tube = 1 / (np.cos(RESONANCES * np.pi * share) ** 2 + 0.1)
    filling = np.einsum("eb,bc,blc->elc", grid > edges, FILLING * tube / tube.mean(axis=0), cosines)
    return _Tables(
        taper=np.blackman(size),
        emphasis=(hz**2 + EMPHASIS_HZ**2) / 1000.0**2 * hz**4 / (hz**4 + RUMBLE_HZ**4),
        cosines=cosines[: len(hz)].reshape(len(hz), -1),
        edges_hz=edges[:, 0],
        passband=(hz <= edges).astype(float),
        shoulder=shoulder / shoulder.sum(axis=1, keepdims=True),
        stopband=stopband / np.maximum(stopband.sum(axis=1, keepdims=True), 1),
        filling=filling.reshape(len(edges), -1),
    )


def _band_edge(xp: se.Namespace, power: se.Array, tables: _Tables) -> se.Array:
    """For each segment's spectrum, the first edge above which it falls off a cliff."""
    count = len(tables.edges_hz)
    drop = xp.matmul(power, tables.shoulder.T - CLIFF * tables.stopband.T)
    earliness = np.arange(count, 0.0, -1)
    return xp.argmax(xp.astype(drop > 0.0, xp.float64) * earliness + 0.5 * (earliness == 1), axis=1)
