"""Formants relative to their speaker."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members

FEWEST_LABELS = 3
"""With fewer different vowels, a speaker's statistics describe the vowels and not the speaker."""


def by_speaker(
    hz: NDArray[Any], voices: NDArray[Any], labels: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], list[int]]:
    """Lobanov's and Nearey's values of ``[token, point, formant]``.

    They are NaN for speakers with too few labels; one token of each of those is listed third.
    """
    lobanov, nearey = np.full_like(hz, np.nan), np.full_like(hz, np.nan)
    refused = []
    for own in members(voices):
        heard = own[np.isfinite(hz[own]).any(axis=(1, 2))]
        if len(np.unique(labels[heard])) < FEWEST_LABELS:
            refused.append(int(own[0]))
            continue
        values = np.ma.masked_invalid(hz[own].reshape(-1, hz.shape[2]).astype(float))
        shape = (len(own), *hz.shape[1:])
        scores = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
        logs = np.ma.log(values)
        lobanov[own] = scores.filled(np.nan).reshape(shape)
        nearey[own] = (logs - logs.mean(axis=0).mean()).filled(np.nan).reshape(shape)
    return lobanov, nearey, refused
