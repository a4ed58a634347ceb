"""Linear prediction and its roots. Arrays are ``[coefficient, frame]``, so rows are contiguous."""

import numpy as np

import speechecoc as se

ROOT_STEPS = 14
START = (np.array([0.95, 0.95, 0.05, 0.95, 0.95]) * np.exp([0.3j, 1j, 1.6j, 2j, 2.7j]))[:, None]
"""The first guess at one root of each of the five factors."""


def levinson(xp: se.Namespace, lags: se.Array) -> tuple[se.Array, se.Array]:
    """Autocorrelations ``[order + 1, n]`` to ``a_1..a_order`` ``[order, n]`` and the residual."""
    a = -lags[1:2, :] / lags[:1, :]
    error = lags[:1, :] + a * lags[1:2, :]
    for order in range(1, lags.shape[0] - 1):
        earlier = xp.gather(lags, np.arange(order, 0, -1))
        excess = lags[order + 1 : order + 2, :] + xp.sum(a * earlier, axis=0, keepdims=True)
        reflection = -excess / error
        a = xp.concat([a + reflection * xp.gather(a, np.arange(order)[::-1].copy()), reflection])
        error = error + reflection * excess
    return a, error


def quadratic_factors(xp: se.Namespace, a: se.Array) -> tuple[se.Array, se.Array, se.Array]:
    """Split ``z**p + a_1 z**(p-1) + ...`` into factors ``z**2 - u z - v``, for ``p = 10``.

    This is the Durand-Kerner iteration on quadratic factors: it needs no complex numbers, and a
    factor may hold a resonance or two real roots. Returns ``u``, ``v`` and the squared size of
    the last step, each ``[p / 2, n]``.
    """
    count = a.shape[0] // 2
    rows = [a[index : index + 1, :] for index in range(2 * count)]
    others = [np.roll(np.arange(count), shift) for shift in range(1, count)]
    zeros = xp.zeros_like(a[:count, :])
    u, v = zeros + 2 * START.real, zeros - np.abs(START) ** 2
    # Two real roots in different factors never meet again, so only the innermost may have any.
    mirror = 2.0 * (np.abs(START) > 0.5)
    for _ in range(ROOT_STEPS):
        # The polynomial is p z + q, and the product of the other factors r z + s, modulo a factor.
        p, q = u + rows[0], v + rows[1]
        for row in rows[2:]:
            p, q = p * u + q, p * v + row
        r, s = u - xp.gather(u, others[0]), v - xp.gather(v, others[0])
        for other in others[1:]:
            du, dv = u - xp.gather(u, other), v - xp.gather(v, other)
            both = r * du
            r, s = both * u + r * dv + s * du, both * v + s * dv
        t, rv = r * u + s, r * v
        du, dv, norm = q * r - p * s, p * rv - q * t, s * t - r * rv
        # Dividing by the norm, with the step held below 0.5 so that no factor is thrown far away.
        scale = norm / (norm * norm + 1e-30)
        du, dv = du * scale, dv * scale
        step = du * du + dv * dv
        damping = xp.sqrt(1.0 + 6.0 * step)
        u, v = u + du / damping, v + dv / damping
        v = v - mirror * xp.maximum(0.25 * u * u + v, 0.0)
    return u, v, step


def resonances(xp: se.Namespace, a: se.Array) -> tuple[se.Array, se.Array, se.Array]:
    """Each factor's angle and bandwidth, as shares of the band, and whether it is a resonance."""
    u, v, step = quadratic_factors(xp, a)
    height = -4.0 * v - u * u
    found = xp.logical_and(height > 0.0, step < 1e-4)
    angle = _angle(xp, xp.sqrt(xp.maximum(height, 1e-12)), u)
    return angle / np.pi, xp.log(xp.maximum(-v, 1e-6)) / -np.pi, found


def _angle(xp: se.Namespace, y: se.Array, x: se.Array) -> se.Array:
    """``atan2`` for ``y > 0``, to 1e-6. A graph's own is float32, and choices hang on this one."""
    tangent = -x / (y + xp.sqrt(x * x + y * y))
    tangent = tangent / (1.0 + xp.sqrt(1.0 + tangent * tangent))
    square = tangent * tangent
    series = 0.99999761 + square * (-0.33314169 + square * (0.19580974 - square * 0.10779712))
    return np.pi / 2 + 4.0 * tangent * series
