"""Speaker normalisation that allows for which classes the speaker happened to say.

Lobanov's z-scores take a run of front vowels for a short vocal tract. Here a speaker's mean and
spread are compared with what an average speaker would give for the same mix of classes. A new
speaker's classes are unknown, so they and the shift are estimated in turn (EM), under the model
``row = class mean + speaker's shift + noise`` with Gaussian shifts and noise.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

import speechecoc as se

from .discriminant import diagonalise, second_moment
from .scaling import SAMPLE_ROWS, Scaling, Standardize

SHRINKAGE = 0.1
LEAST_SHIFT_VARIANCE = 10.0
"""In noise variances. A new speaker may differ in ways that the training speakers did not."""
SPREAD_PRIOR_TOKENS = 1.0
"""The average speaker's spread counts as much as this many tokens."""
REPEAT_CORRELATION = 0.3
"""Tokens of one class share the speaker's way of saying it, so repeats add less evidence."""
MIX_TOLERANCE = 0.18
"""A mix within this total variation of the usual one is taken to be it; twice as far, not at all.

So small a difference is likelier a misjudged token or two, which would bias the shift.
"""


@dataclass
class SpeakerModel:
    """Statistics are each class's expected count, sum and sum of squares of standardised rows."""

    scaling: Scaling
    means: NDArray[Any]
    """``[classes, d]``."""
    noise_variances: NDArray[Any]
    whiten: NDArray[Any]
    """``[d, d]``, into a basis where noise is white and the shift's components are independent."""
    unwhiten: se.Floats
    shift_variances: NDArray[Any]
    """In that basis."""
    usual_mix: NDArray[Any]
    """``[1, classes]``."""
    needed: NDArray[Any]
    """Tokens, and effective classes."""
    output_scale: se.Floats
    size: int
    passes: int

    def terms(self, xp: se.Namespace, x: se.Array, speaker: se.Array) -> se.Array:
        rows = self.scaling.apply(xp, xp.astype(x, xp.float64))
        evidence, mix, mean, _ = self._summary(xp, speaker)
        shift, uncertainty = self._shift(xp, evidence, mix, mean)
        precision, means = 1.0 / (1.0 + uncertainty), (self.means @ self.whiten).T
        logits = xp.matmul((xp.matmul(rows, self.whiten) - shift) * precision, means)
        posteriors = xp.exp(xp.log_softmax(logits - 0.5 * xp.matmul(precision, means**2), axis=1))
        powers = xp.concat([xp.ones_like(rows[:, :1]), rows, rows * rows], axis=1)
        terms = xp.reshape(posteriors[:, :, None] * powers[:, None, :], (-1, self.size))
        return xp.astype(terms, x.dtype)

    def apply(self, xp: se.Namespace, x: se.Array, speaker: se.Array) -> se.Array:
        evidence, mix, mean, variance = self._summary(xp, speaker)
        distance = 0.5 * xp.sum(xp.abs(mix - self.usual_mix))
        mix = mix + xp.clip(2.0 - distance / MIX_TOLERANCE, 0.0, 1.0) * (self.usual_mix - mix)
        shift = xp.matmul(self._shift(xp, evidence, mix, mean)[0], self.unwhiten)
        centre = xp.matmul(mix, self.means)
        expected = xp.matmul(mix, self.means**2) - centre * centre + self.noise_variances
        spread = xp.sqrt(
            (evidence * variance / expected + SPREAD_PRIOR_TOKENS)
            / (evidence + SPREAD_PRIOR_TOKENS)
        )
        rows = self.scaling.apply(xp, xp.astype(x, xp.float64))
        normal = (rows - shift - centre) / spread + centre
        return xp.astype(normal * self.output_scale, x.dtype)

    def sufficiency(self, xp: se.Namespace, speaker: se.Array) -> se.Array:
        counts = self._by_class(xp, speaker)[:, 0]
        # Posteriors sum to a whole number of tokens only up to rounding.
        found = xp.stack([xp.round(xp.sum(counts)), _effective_classes(xp, counts)])
        return xp.astype(found / self.needed, speaker.dtype)

    def _by_class(self, xp: se.Namespace, speaker: se.Array) -> se.Array:
        classes = len(self.means)
        return xp.reshape(xp.astype(speaker, xp.float64), (classes, self.size // classes))

    def _summary(self, xp: se.Namespace, speaker: se.Array) -> tuple[se.Array, ...]:
        """The effective token count, mix ``[1, classes]``, mean and variance ``[1, d]``."""
        by_class, width = self._by_class(xp, speaker), len(self.whiten)
        weighted = by_class * _repeat_weights(xp, by_class[:, :1])
        evidence = xp.sum(weighted[:, 0]) + 1e-6
        moments = xp.sum(weighted, axis=0, keepdims=True) / evidence
        mean, square = moments[:, 1 : 1 + width], moments[:, 1 + width :]
        mix = xp.matrix_transpose(weighted[:, :1]) / evidence
        return evidence, mix, mean, xp.maximum(square - mean * mean, 0.0)

    def _shift(
        self, xp: se.Namespace, evidence: se.Array, mix: se.Array, mean: se.Array
    ) -> tuple[se.Array, se.Array]:
        """The posterior mean and variance of the shift in the white basis, each ``[1, d]``."""
        uncertainty = 1.0 / (evidence + 1 / self.shift_variances[None, :])
        residual = xp.matmul(mean - xp.matmul(mix, self.means), self.whiten)
        return residual * evidence * uncertainty, uncertainty


def _repeat_weights(xp: se.Namespace, counts: se.Array) -> se.Array:
    return 1.0 / (1.0 + REPEAT_CORRELATION * xp.maximum(counts - 1.0, 0.0))


def _effective_classes(xp: se.Namespace, counts: se.Array) -> se.Array:
    """The inverse Simpson index: how many equally common classes would be as varied."""
    total = xp.sum(counts)
    return total * total / (xp.sum(counts * counts) + 1e-9)


class SpeakerNormalize(se.SpeakerTransform):
    """Removes each speaker's shift and spread, found from their unlabelled tokens in any mix."""

    min_tokens: PositiveInt = 6
    """A speaker with fewer is refused."""
    min_breadth: Annotated[float, Field(gt=0, le=1)] = 0.3
    """So is one whose effective number of classes is below this share of the training data's."""
    passes: Annotated[int, Field(ge=1, le=20)] = 3
    """Rounds of estimating the tokens' classes and then the shift."""
    standardize: bool = True
    """False keeps the features' scales, as ``principal_components`` needs."""

    def fit(self, examples: se.Examples) -> SpeakerModel:
        sample = examples.sample(SAMPLE_ROWS)
        if sample.voices is None or len(np.unique(sample.voices)) < 2:
            raise se.InputError("speaker_normalize needs at least two known training speakers")
        voices, y = (np.unique(ids, return_inverse=True)[1] for ids in (sample.voices, sample.y))
        counts = np.zeros((voices.max() + 1, y.max() + 1))
        np.add.at(counts, (voices, y), 1)
        scaling = Standardize().fit(sample)
        x = scaling.apply(se.NUMPY, sample.x.astype(np.float64))

        # Training speakers have their own mixes too, so the two effects are fitted in turn.
        shifts = np.zeros((len(counts), x.shape[1]))
        for _ in range(5):
            means = se.group_means(x - shifts[voices], y, counts.shape[1])
            shifts = se.group_means(x - means[y], voices, len(counts))
        noise = second_moment(x - means[y] - shifts[voices])
        ratios, whiten = diagonalise(second_moment(shifts[voices]), noise, SHRINKAGE)
        mix = (counts * _repeat_weights(se.NUMPY, counts)).sum(axis=0, keepdims=True)
        breadth = _effective_classes(se.NUMPY, counts.sum(axis=0))
        return SpeakerModel(
            scaling=scaling,
            means=means,
            noise_variances=np.diag(noise) + 1e-6,
            whiten=whiten,
            unwhiten=np.linalg.inv(whiten),
            shift_variances=ratios + LEAST_SHIFT_VARIANCE,
            usual_mix=mix / mix.sum(),
            needed=np.array([self.min_tokens, self.min_breadth * breadth]),
            output_scale=np.ones(x.shape[1]) if self.standardize else 1 / scaling.factor,
            size=len(means) * (2 * x.shape[1] + 1),
            passes=self.passes,
        )
