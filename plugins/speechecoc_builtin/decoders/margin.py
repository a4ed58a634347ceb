"""Decoders that sum a loss of each column's margin (Klautau, Jevtic and Orlitsky, section 2)."""

from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

BLOCK_ROWS = 512
GATHERED_VALUES = 2**23


class Hamming(se.toolkit.HammingDecoder):
    """The codeword that most hard decisions agree with; with all pairs, the most votes."""


class Linear(se.MarginDecoder):
    """The least total of -z. One large score can outvote all others."""

    def loss(self, xp: se.Namespace, margins: se.Array) -> se.Array:
        return -margins


class Hinge(se.MarginDecoder):
    """The least total of max(margin - z, 0)."""

    margin: Annotated[float, Field(ge=0)] = 1.0
    """The margin from which on a column costs nothing."""

    def loss(self, xp: se.Namespace, margins: se.Array) -> se.Array:
        return xp.maximum(self.margin - margins, 0.0)


class Logistic(se.MarginDecoder):
    """The least total of log(1 + exp(-2z))."""

    def loss(self, xp: se.Namespace, margins: se.Array) -> se.Array:
        return xp.softplus(-2.0 * margins)


class Quadratic(se.MarginDecoder):
    """The least total of (1 - z)^2, for scores that stay near -1 and +1."""

    def loss(self, xp: se.Namespace, margins: se.Array) -> se.Array:
        shortfall = 1.0 - margins
        return shortfall * shortfall


class Exponential(se.MarginDecoder):
    """The least total of exp(-z), compared as logarithms so that no score overflows."""

    def loss(self, xp: se.Namespace, margins: se.Array) -> se.Array:
        return xp.exp(-margins)

    def distortions(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        # One overflowing term in a matrix product would turn every class's total into NaN.
        return xp.exp(-self.decode_weighted(xp, scores, code, (code == 0).sum(axis=1)))

    def decode_weighted(
        self,
        xp: se.Namespace,
        scores: se.Array,
        weights: se.Floats | se.CodeMatrix,
        extra: se.Floats | se.Ints,
    ) -> se.Array:
        # The extra loss is the weight of one more column, whose margin is always 0.
        weights = np.column_stack([weights, extra]).astype(float)
        width = np.count_nonzero(weights, axis=1).max()
        columns = np.argsort(weights == 0, axis=1, kind="stable")[:, :width]
        taken = np.take_along_axis(weights, columns, axis=1)
        signs = -np.sign(taken) * (columns < weights.shape[1] - 1)
        logs = np.log(np.abs(taken), out=np.full(taken.shape, -1e30), where=taken != 0)
        columns %= weights.shape[1] - 1

        def log_totals(block: se.Array) -> se.Array:
            exponents = xp.gather(block, columns, axis=1) * xp.constant(signs, like=block)
            return -xp.logsumexp(exponents + xp.constant(logs, like=block), axis=2)

        rows = max(1, GATHERED_VALUES // columns.size)
        if rows >= BLOCK_ROWS:
            return log_totals(scores)
        return xp.reshape(xp.map_blocks(log_totals, scores, rows=rows), (-1, len(weights)))
