"""Auditory scales of frequency."""

from ..xp import Array, Namespace


def bark(xp: Namespace, hz: Array) -> Array:
    """Traunmüller's formula, without its corrections at the ends of the scale."""
    return 26.81 * hz / (1960.0 + hz) - 0.53


def mel(xp: Namespace, hz: Array) -> Array:
    return 1127.0 * xp.log(1.0 + hz / 700.0)
