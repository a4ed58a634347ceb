"""Formants relative to their speaker, whichever vowels that speaker happened to say."""

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members

FEWEST_LABELS = 3
"""With fewer different vowels, a speaker's statistics describe the vowels and not the speaker."""
ROUNDS = 100
"""Twenty suffice where speakers share most vowels. Groups that share one need more."""


def by_speaker(
    hz: NDArray[np.float32], voices: NDArray[np.int64], labels: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.float32], list[int]]:
    """Lobanov's and Nearey's values of ``[token, point, formant]``.

    They are NaN for speakers with too few labels; one token of each of those is listed third.
    """
    usable = np.isfinite(hz)
    refused = []
    for own in members(voices):
        heard = own[usable[own].any(axis=(1, 2))]
        if len(np.unique(labels[heard])) < FEWEST_LABELS:
            refused.append(int(own[0]))
            usable[own] = False
    lobanov = np.full_like(hz, np.nan)
    log_means = np.ma.masked_all((voices.max() + 1, hz.shape[2]))
    for formant in range(hz.shape[2]):
        tokens, points = np.nonzero(usable[:, :, formant])
        values = hz[tokens, points, formant].astype(np.float64)
        mix = _Mix(voices[tokens], labels[tokens])
        centre, spread = mix.speaker_statistics(values, scaled=True)
        lobanov[tokens, points, formant] = (values - centre[mix.speaker]) / spread[mix.speaker]
        log_means[mix.voices, formant] = mix.speaker_statistics(np.log(values), scaled=False)[0]
    nearey = np.log(hz) - log_means.mean(axis=1).filled(np.nan)[voices, None, None]
    return lobanov, nearey.astype(np.float32), refused


class _Mix:
    """Who said which vowel, for some values. A cell holds one speaker's values of one vowel."""

    def __init__(self, voices: NDArray[np.int64], labels: NDArray[np.int64]) -> None:
        self.voices, self.speaker = np.unique(voices, return_inverse=True)
        vowels, vowel = np.unique(labels, return_inverse=True)
        cells, self._cell, self._counts = np.unique(
            self.speaker * len(vowels) + vowel, return_inverse=True, return_counts=True
        )
        self._speakers, self._vowels = np.divmod(cells, max(len(vowels), 1))

    def speaker_statistics(
        self, values: NDArray[np.float64], scaled: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each speaker's mean and standard deviation, had they said the corpus's mix of vowels.

        Normalised, a speaker's values should have the mean and variance that everybody's have for
        the same vowels. So speakers and vowels are estimated in turn. Unless ``scaled``, that is
        the regression of Barreda and Nearey (2018). With one mix for all, nothing moves.
        """
        mean = np.bincount(self._cell, values) / self._counts
        variance = np.bincount(self._cell, (values - mean[self._cell]) ** 2) / self._counts
        own_mean, own_variance = self._pooled(self._speakers, mean, variance)
        varies = own_variance > 0
        spread = np.sqrt(own_variance, out=np.ones_like(own_mean), where=varies & scaled)
        centre = own_mean
        for _ in range(ROUNDS):
            scale = spread[self._speakers]
            scores = (mean - centre[self._speakers]) / scale
            vowel_mean, vowel_variance = self._pooled(self._vowels, scores, variance / scale**2)
            due_mean, due_variance = self._pooled(
                self._speakers, vowel_mean[self._vowels], vowel_variance[self._vowels]
            )
            if scaled:
                spread[varies] = np.sqrt(own_variance[varies] / due_variance[varies])
            centre = own_mean - spread * due_mean
        counts = np.bincount(self.speaker)
        sample_spread = spread * np.sqrt(counts / np.maximum(counts - 1, 1))
        return centre, np.where(varies, sample_spread, np.nan)

    def _pooled(
        self, groups: NDArray[np.int64], mean: NDArray[np.float64], variance: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The mean and variance in each group of cells, from the cells' own."""
        shares = self._counts / np.bincount(groups, self._counts)[groups]
        whole = np.bincount(groups, shares * mean).astype(np.float64)
        spread = np.bincount(groups, shares * (variance + (mean - whole[groups]) ** 2))
        return whole, spread.astype(np.float64)
