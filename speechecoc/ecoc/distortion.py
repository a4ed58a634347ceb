"""Nearest-codeword decoders (Klautau, Jevtic and Orlitsky, section 2), as bases for plugins."""

from abc import abstractmethod

import numpy as np

from ..base.arrays import CodeMatrix, Floats, Ints
from ..host.protocols import Decoder
from ..xp import NUMPY, Array, Namespace
from .matrix import row_pairs


class DistortionDecoder(Decoder):
    """Chooses the codeword with the least distortion, so that the error bounds can apply."""

    @abstractmethod
    def distortions(self, xp: Namespace, scores: Array, code: CodeMatrix) -> Array:
        """``[n, columns]`` to ``[n, classes]``."""

    def least_distortions(self, code: CodeMatrix) -> tuple[float, float] | None:
        """``d1`` and ``d2`` of Theorem 1, or lower bounds on them; ``None`` if there are none.

        They are the least that the smallest and the second smallest distortion can be, over all
        score vectors.
        """
        return None

    def decode(self, xp: Namespace, scores: Array, code: CodeMatrix) -> Array:
        return -self.distortions(xp, scores, code)


class MarginDecoder(DistortionDecoder):
    """Sums a loss of each column's margin, the score times the code's entry. Define ``loss``."""

    @abstractmethod
    def loss(self, xp: Namespace, margins: Array) -> Array:
        """``L(z)`` of each element."""

    def loss_at_zeros(self) -> float:
        """What a class pays for a column that leaves it out."""
        return float(self.loss(NUMPY, np.zeros((1, 1)))[0, 0])

    def side_losses(self, xp: Namespace, scores: Array) -> tuple[Array, Array]:
        """What the classes on the +1 and on the -1 side of each column pay."""
        return self.loss(xp, scores), self.loss(xp, -scores)

    def distortions(self, xp: Namespace, scores: Array, code: CodeMatrix) -> Array:
        return self._total(xp, scores, code, self.loss_at_zeros() * (code == 0).sum(axis=1))

    def decode(self, xp: Namespace, scores: Array, code: CodeMatrix) -> Array:
        # What every class pays alike is left out: in float32 it would swallow small differences.
        idle = self.loss_at_zeros() * (code == 0).sum(axis=1)
        return self.decode_weighted(xp, scores, code, idle - idle.min())

    def decode_weighted(
        self, xp: Namespace, scores: Array, weights: Floats | CodeMatrix, extra: Floats | Ints
    ) -> Array:
        """Class scores that fall as ``extra`` ``[classes]`` plus the weighted losses rise.

        ``weights`` ``[classes, columns]`` carry the signs of the code.
        """
        return -self._total(xp, scores, weights, extra)

    def least_risk(self, shares: Floats) -> Floats:
        """``min_z share * L(z) + (1 - share) * L(-z)`` for each share; at 0.5 it is ``L*``.

        The search is exact for a convex loss. A loss with narrow dips must override it, since an
        overestimate makes the bounds false.
        """
        sizes = np.concatenate([np.geomspace(1e-6, 1e6, 481), np.geomspace(1e7, 1e300, 50)])
        margins = np.tile(np.concatenate([-sizes[::-1], [0], sizes]), (len(shares), 1))
        share, rows = shares[:, None], np.arange(len(shares))
        least = np.full(len(shares), np.inf)
        for _ in range(14):
            with np.errstate(all="ignore"):
                positive, negative = self.side_losses(NUMPY, margins)
                risks = np.where(share > 0, share * positive, 0)
                risks += np.where(share < 1, (1 - share) * negative, 0)
            best = np.nanargmin(risks, axis=1)
            least = np.minimum(least, risks[rows, best])
            low, high = (np.clip(best + step, 0, margins.shape[1] - 1) for step in (-1, 1))
            margins = np.linspace(margins[rows, low], margins[rows, high], 33, axis=1)
        return least

    def least_distortions(self, code: CodeMatrix) -> tuple[float, float] | None:
        shares = np.linspace(0, 1, 129)
        risks, idle = self.least_risk(shares), self.loss_at_zeros()
        floor = risks[-1]
        if floor < 0:
            return None
        used = np.count_nonzero(code, axis=1)
        d1 = np.min(used * floor + (code.shape[1] - used) * idle)
        # The larger of two distortions is at least any mixture of them, and a mixture is minimised
        # column by column. For a convex loss the best mixture attains the minimax.
        opposed, *counts = row_pairs(code)
        first, second = ((n - opposed) * floor + (code.shape[1] - n) * idle for n in counts)
        larger = np.zeros(len(opposed))
        for share, risk in zip(shares, risks, strict=True):
            larger = np.maximum(larger, opposed * risk + share * first + (1 - share) * second)
        return float(d1), float(larger.min())

    def _total(
        self, xp: Namespace, scores: Array, weights: Floats | CodeMatrix, extra: Floats | Ints
    ) -> Array:
        positive, negative = self.side_losses(xp, scores)
        total = xp.matmul(positive, np.maximum(weights.T, 0))
        return total + xp.matmul(negative, np.maximum(-weights.T, 0)) + xp.constant(extra, scores)


class HammingDecoder(MarginDecoder):
    """The codeword that most hard decisions agree with; with all pairs, the most votes."""

    def reads_only_signs(self) -> bool:
        return True

    def loss(self, xp: Namespace, margins: Array) -> Array:
        return 0.5 - 0.5 * xp.sign(margins)

    def side_losses(self, xp: Namespace, scores: Array) -> tuple[Array, Array]:
        # A hard decision never abstains: a score of 0 is a vote for the -1 side.
        positive = xp.astype(scores > 0, scores.dtype)
        return 1.0 - positive, positive

    def least_distortions(self, code: CodeMatrix) -> tuple[float, float]:
        opposed, *counts = row_pairs(code)
        first, second = ((code.shape[1] - used) / 2 for used in counts)
        # Each opposed column is a whole error for one of the two rows: share them out evenly.
        given = np.clip(np.round((second + opposed - first) / 2), 0, opposed)
        d2 = np.maximum(first + given, second + opposed - given).min()
        return float(min(first.min(), second.min())), float(d2)
