"""Where an unknown encoder's frames lie, found by running it."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

Encode = Callable[[NDArray[np.float32]], NDArray[np.float32]]
"""``[samples]`` to ``[frames, features]``."""

NOISE_RMS = 0.05
CLICK = 0.05
CLICKS = 8
"""Spread over one hop, since a frame's answer depends on where in it a click falls."""
NOTICEABLE = 1e-3
"""A frame hears a click if it changes by this share of the largest change."""
CHECKED_HOPS = 50


def noise(samples: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).normal(0, NOISE_RMS, samples).astype(np.float32)


def measure_hop(encode: Encode, samples: int) -> int:
    """How many more samples give one more frame, at about this length of audio."""

    def frames(length: int) -> int:
        return len(encode(noise(length)))

    count = frames(samples)
    if frames(2 * samples) < count + 2:
        raise se.InputError(
            "its frames do not grow in number with the audio. Choose an output that has a row "
            "for each frame"
        )
    lengths = range(samples, 2 * samples)
    first, second = (lengths[0] + bisect_left(lengths, count + more, key=frames) for more in (1, 2))
    hop = second - first
    if frames(first + CHECKED_HOPS * hop) != count + 1 + CHECKED_HOPS or not hop:
        raise se.InputError("its frames are not evenly spaced, so give its hop_seconds")
    return hop


def check_hop(encode: Encode, samples: int, hop: int) -> None:
    """A wrong hop would put every later frame at the wrong time, with no other sign."""
    added = CHECKED_HOPS * hop
    frames = len(encode(noise(samples + added))) - len(encode(noise(samples)))
    if frames and abs(frames - CHECKED_HOPS) > 1:
        raise se.InputError(
            f"hop_seconds makes {hop} samples, but it gives a frame every {added / frames:.0f} "
            "samples. Correct hop_seconds or sample_rate, or leave hop_seconds out"
        )


def measure_reach(encode: Encode, hop: int, samples: int) -> tuple[float, int]:
    """The first frame's centre, and how far from its centre a frame notices a click."""
    background = noise(samples)
    unchanged = encode(background)
    starts = hop * np.arange(len(unchanged))
    distances, changes = [], []
    for place in samples // 2 + np.arange(CLICKS) * hop // CLICKS:
        clicked = background.copy()
        clicked[place] += CLICK
        # The sample with index ``place`` spans the time from ``place`` to ``place + 1``.
        distances.append(place + 0.5 - starts)
        change = np.linalg.norm(encode(clicked) - unchanged, axis=1).astype(np.float64)
        changes.append(change / (change.max() or 1))
    distance, change = np.concatenate(distances), np.concatenate(changes)
    if not change.max() > 0:
        raise se.InputError(
            "its output does not follow small changes of the audio. Choose another output, or "
            "give offset_seconds and context_seconds"
        )
    # Attention and normalisation change every frame a little. The square leaves those out.
    offset = float(np.average(distance, weights=np.maximum(change - np.median(change), 0) ** 2))
    noticed = distance[change > NOTICEABLE]
    return offset, int(np.abs(noticed - offset).max()) + hop // CLICKS + 1
