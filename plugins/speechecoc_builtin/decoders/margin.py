"""Decoders that sum a loss of each column's margin (Klautau, Jevtic and Orlitsky, section 2)."""

from typing import Any

from numpy.typing import NDArray

import speechecoc as se


class Hamming(se.Decoder):
    """The codeword that most hard decisions agree with."""

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        decisions = 2.0 * xp.astype(scores > 0, scores.dtype) - 1.0
        return 0.5 * (xp.matmul(decisions, code.T) - code.shape[1])


class Hinge(se.Decoder):
    """The least total of max(margin - z, 0)."""

    margin: float = 1.0

    def decode(self, xp: se.Namespace, scores: se.Array, code: NDArray[Any]) -> se.Array:
        positive = xp.matmul(xp.maximum(self.margin - scores, 0.0), code.T > 0)
        negative = xp.matmul(xp.maximum(self.margin + scores, 0.0), code.T < 0)
        return -(positive + negative + xp.constant(self.margin * (code == 0).sum(axis=1), scores))
