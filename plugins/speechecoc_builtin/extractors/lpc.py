"""Linear prediction and its roots. Arrays are ``[coefficient, frame]``, so rows are contiguous."""

from functools import partial

import numpy as np

import speechecoc as se

RESONANCES = 5
ORDER = 2 * RESONANCES
ROUGH_STEPS = 12
FINE_STEPS = 2
START = (np.array([0.95, 0.95, 0.05, 0.95, 0.95]) * np.exp([0.3j, 1j, 1.6j, 2j, 2.7j]))[:, None]
"""The first guess at one root of each factor."""
OTHERS = [np.roll(np.arange(RESONANCES), shift) for shift in range(1, RESONANCES)]


def levinson(xp: se.Namespace, lags: se.Array) -> tuple[se.Array, se.Array]:
    """Autocorrelations ``[ORDER + 1, n]`` to coefficients ``[ORDER, n]`` and residual power."""
    a = -lags[1:2, :] / lags[:1, :]
    error = lags[:1, :] + a * lags[1:2, :]
    for order in range(1, ORDER):
        backwards = np.arange(order, 0, -1)
        predicted = xp.sum(a * xp.gather(lags, backwards), axis=0, keepdims=True)
        excess = lags[order + 1 : order + 2, :] + predicted
        reflection = -excess / error
        a = xp.concat([a + reflection * xp.gather(a, backwards - 1), reflection])
        error = error + reflection * excess
    return a, error


def resonances(xp: se.Namespace, a: se.Array) -> tuple[se.Array, se.Array, se.Array]:
    """The frequency and bandwidth of each pair of roots, as shares of the band, in no order.

    The third ``[RESONANCES, n]`` array says which pairs are resonances, and not real roots.
    """
    u, v, step = _quadratic_factors(xp, a)
    height = -4.0 * v - u * u
    found = xp.logical_and(height > 0.0, step < 1e-4)
    angle = _angle(xp, xp.sqrt(xp.maximum(height, 1e-12)), u)
    return angle / np.pi, xp.log(xp.maximum(-v, 1e-6)) / -np.pi, found


def _quadratic_factors(xp: se.Namespace, a: se.Array) -> tuple[se.Array, ...]:
    """Split ``z**10 + a_1 z**9 + ...`` into factors ``z**2 - u z - v``.

    This is the Durand-Kerner iteration on quadratic factors, which needs no complex numbers.
    Returns ``u``, ``v`` and the squared size of the last step.
    """
    zeros = xp.reshape(0.0 * a[:RESONANCES, :], (RESONANCES, -1))
    state = (zeros + 2 * START.real, zeros - np.abs(START) ** 2, zeros)
    # Float32 is twice as fast, and the last steps make up the digits.
    for dtype, steps in (xp.float32, ROUGH_STEPS), (xp.float64, FINE_STEPS):
        rows = [xp.astype(a[index : index + 1, :], dtype) for index in range(ORDER)]
        start = tuple(xp.astype(part, dtype) for part in state)
        state = xp.repeat(partial(_improve, xp, rows), start, steps)
    return state


def _improve(
    xp: se.Namespace, rows: list[se.Array], u: se.Array, v: se.Array, _: se.Array
) -> tuple[se.Array, ...]:
    # Modulo a factor, the polynomial is p z + q and the product of the other factors r z + s.
    p, q = u + rows[0], v + rows[1]
    for row in rows[2:]:
        p, q = p * u + q, p * v + row
    r, s = u - xp.gather(u, OTHERS[0]), v - xp.gather(v, OTHERS[0])
    for other in OTHERS[1:]:
        du, dv = u - xp.gather(u, other), v - xp.gather(v, other)
        both = r * du
        r, s = both * u + r * dv + s * du, both * v + s * dv
    t, rv = r * u + s, r * v
    du, dv, norm = q * r - p * s, p * rv - q * t, s * t - r * rv
    # The step is (du, dv) / norm, held below 0.4 so that no factor is thrown far away.
    size = du * du + dv * dv
    scale = xp.sign(norm) / xp.sqrt(norm * norm + 6.0 * size + 1e-30)
    u, v = u + du * scale, v + dv * scale
    # Two real roots in different factors never meet again, so only the innermost may have any.
    mirror = xp.constant(2.0 * (np.abs(START) > 0.5), like=u)
    return u, v - mirror * xp.maximum(0.25 * u * u + v, 0.0), size * scale * scale


def _angle(xp: se.Namespace, y: se.Array, x: se.Array) -> se.Array:
    """``atan2`` for ``y > 0``, to 1e-6. A graph's own is float32, and choices hang on this one."""
    tangent = -x / (y + xp.sqrt(x * x + y * y))
    tangent = tangent / (1.0 + xp.sqrt(1.0 + tangent * tangent))
    square = tangent * tangent
    series = 0.99999761 + square * (-0.33314169 + square * (0.19580974 - square * 0.10779712))
    return np.pi / 2 + 4.0 * tangent * series
