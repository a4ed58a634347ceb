"""Formants relative to their speaker, whichever vowels that speaker happened to say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members

FEWEST_LABELS = 3
"""With fewer different vowels, a speaker's statistics describe the vowels and not the speaker."""
ROUNDS = 100
"""Twenty suffice where speakers share most vowels. Groups that share one need more."""


class Scales(NamedTuple):
    """Each speaker's statistics, ``[speaker, formant]``; NaN where there are none."""

    centre_hz: NDArray[np.float64]
    spread_hz: NDArray[np.float64]
    log_mean: NDArray[np.float64]
    """``[speaker]``: over all the formants."""
    refused: list[int]
    """One token of each speaker who has too few labels."""

    def lobanov(self, hz: NDArray[np.floating], voices: NDArray[np.int64]) -> NDArray[np.float64]:
        """Of ``[token, point, formant]``, as is ``nearey``."""
        return (hz - self.centre_hz[voices, None]) / self.spread_hz[voices, None]

    def nearey(self, hz: NDArray[np.floating], voices: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.asarray(np.log(hz) - self.log_mean[voices, None, None], np.float64)


def by_speaker(
    hz: NDArray[np.float32], voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> Scales:
    """From ``[token, point, formant]``. Each of a speaker's vowels counts once, by its mean."""
    usable = np.isfinite(hz)
    refused = []
    for own in members(voices):
        heard = own[usable[own].any(axis=(1, 2))]
        if len(np.unique(labels[heard])) < FEWEST_LABELS:
            refused.append(int(own[0]))
            usable[own] = False
    centre, spread, log_means = np.full((3, voices.max() + 1, hz.shape[2]), np.nan)
    for formant in range(hz.shape[2]):
        tokens, points = np.nonzero(usable[:, :, formant])
        if not len(tokens):
            continue
        values = hz[tokens, points, formant].astype(np.float64)
        mix = _Mix(voices[tokens], labels[tokens])
        own_rows = mix.voices, formant
        centre[own_rows], spread[own_rows] = mix.speaker_statistics(values, scaled=True)
        log_means[own_rows] = mix.speaker_statistics(np.log(values), scaled=False)[0]
    log_mean = np.ma.masked_invalid(log_means).mean(axis=1).filled(np.nan)
    return Scales(centre, spread, log_mean, refused)


class _Mix:
    """Who said which vowel, for some values. A cell holds one speaker's values of one vowel."""

    def __init__(self, voices: NDArray[np.int64], labels: NDArray[np.int64]) -> None:
        self.voices, speaker = np.unique(voices, return_inverse=True)
        vowels, vowel = np.unique(labels, return_inverse=True)
        cells, self._cell = np.unique(speaker * len(vowels) + vowel, return_inverse=True)
        self._speakers, self._vowels = np.divmod(cells, len(vowels))

    def speaker_statistics(
        self, values: NDArray[np.float64], scaled: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The mean and standard deviation of each speaker's vowel means, had they said all vowels.

        Normalised, a speaker's vowels should have the mean and variance that everybody's have for
        the same vowels. So speakers and vowels are estimated in turn. Unless ``scaled``, that is
        the regression of Barreda and Nearey (2018). If all said the same vowels, nothing moves.
        """
        mean = _moments(self._cell, values)[0]
        own_mean, own_variance = _moments(self._speakers, mean)
        varies = own_variance > 0
        spread = np.sqrt(own_variance, out=np.ones_like(own_mean), where=varies & scaled)
        centre = own_mean
        for _ in range(ROUNDS):
            scores = (mean - centre[self._speakers]) / spread[self._speakers]
            vowel_mean, vowel_variance = _moments(self._vowels, scores)
            due_mean, due_variance = _moments(self._speakers, vowel_mean[self._vowels])
            due_variance += _moments(self._speakers, vowel_variance[self._vowels])[0]
            if scaled:
                spread[varies] = np.sqrt(own_variance[varies] / due_variance[varies])
            centre = own_mean - spread * due_mean
        most = np.bincount(self._speakers).max()
        return centre, np.where(varies, spread * np.sqrt(most / max(most - 1, 1)), np.nan)


def _moments(
    groups: NDArray[np.int64], values: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and variance in each group."""
    counts = np.bincount(groups)
    mean = np.bincount(groups, values) / counts
    return mean, np.bincount(groups, (values - mean[groups]) ** 2) / counts
