"""Small, seeded data on which plugins are tried."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..host.examples import Examples

CLASSES = ("aa", "eh", "iy", "uw")
ROWS = 160
SPEAKERS = 5
VOWELS_HZ = ((120, 730, 1150, 2450), (190, 580, 1950, 2750), (140, 300, 2250, 3000))
"""F0 and three formants."""
VOWEL_SECONDS = 0.25


def noise(*shape: int) -> NDArray[Any]:
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def vowels(rate: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Audio of three vowels, and segments of them: at its start, inside, and 20 ms at its end."""
    size = round(VOWEL_SECONDS * rate)
    times, parts = np.arange(size) / rate, []
    for f0, *formants in VOWELS_HZ:
        hz = np.arange(f0, rate / 2, f0)[:, None]
        peaks = np.array([*formants, 3500, 4500])
        gains = np.prod(peaks**2 / (peaks**2 - hz**2 + 90j * hz), axis=1) / hz[:, 0]
        wave = (gains @ np.exp(2j * np.pi * hz * times)).real
        parts.append(0.3 * wave / np.abs(wave).max() * (1 + 0.3 * np.sin(9 * times)))
    audio = np.concatenate(parts).astype(np.float32) + 3e-4 * noise(3 * size)
    segments = np.array([[0, 0.8], [1.1, 1.9], [2.2, 2.6], [2.92, 3]]) * size
    return audio, segments.round().astype(np.int64)


def hard_audio(samples: int) -> dict[str, NDArray[Any]]:
    """Signals on which logarithms, ratios and linear prediction are apt to fail."""
    tone = np.sin(0.1 * np.arange(samples, dtype=np.float32))
    return {
        "digital silence": np.zeros_like(tone),
        "a constant offset": np.full_like(tone, 0.5),
        "a pure tone": 0.1 * tone,
        "clipped audio": np.clip(50 * tone, -1, 1),
    }


def examples(features: int, classes: int = len(CLASSES)) -> Examples:
    """Classes that a straight line or a single threshold tells apart, from several speakers."""
    y, speakers = np.arange(ROWS) % classes, np.arange(ROWS) * SPEAKERS // ROWS
    centres = np.where(np.arange(features) % classes == np.arange(classes)[:, None], 2.0, -1.0)
    x = centres[y] + 0.3 * noise(ROWS, features) + 0.1 * noise(SPEAKERS, features)[speakers]
    return Examples(x.astype(np.float32), y, groups=speakers, voices=speakers)


def codes() -> dict[str, NDArray[Any]]:
    one_hot = np.eye(len(CLASSES), dtype=np.int8)
    return {
        "the all_pairs code": np.stack([a - b for a, b in combinations(one_hot, 2)], axis=1),
        "the one_vs_all code": 2 * one_hot - 1,
        "two classes": np.array([[1], [-1]], np.int8),
    }


def scored(code: NDArray[Any]) -> Examples:
    """What good binary classifiers would answer, as ``x``: noise where a class is left out."""
    plain = examples(1, len(code))
    x = 1.5 * code[plain.y] + 0.25 * noise(ROWS, code.shape[1])
    return Examples(x.astype(np.float32), plain.y, groups=plain.groups, voices=plain.voices)
