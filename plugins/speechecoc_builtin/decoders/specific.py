"""A decoder for scores that are half the log odds of their column."""

import numpy as np

import speechecoc as se


class Specific(se.Decoder):
    """The least logistic loss, weighted towards columns in which a class has few companions.

    A column counts by one over the square of the number of classes on the class's side. With
    one-vs-all that is nearly the log of the class's own sigmoid, which calibrates better than
    the score itself and picks the same class. With all pairs every column counts alike.
    """

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        plus, minus = (side / side.sum(axis=0) ** 2 for side in (code > 0, code < 0))
        total = np.sum(plus + minus, axis=1)
        return -(
            xp.matmul(xp.softplus(-2.0 * scores), plus.T / total)
            + xp.matmul(xp.softplus(2.0 * scores), minus.T / total)
        )
