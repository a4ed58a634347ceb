"""Decoders that read each column as a contest, and so need one kind of code."""

import numpy as np

import speechecoc as se

from .margin import Hinge


class MaxWins(se.Decoder):
    """The class whose own one-vs-all column scores highest."""

    def check(self, code: se.CodeMatrix) -> None:
        if not se.is_one_vs_all(code):
            raise se.InputError(
                "the max_wins decoder needs the one_vs_all code; "
                "to count votes with any other code, use the hamming decoder"
            )

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        if code.shape[1] == 1:
            return xp.matmul(scores, code.T)
        return xp.gather(scores, code.argmax(axis=1), axis=1)


class DecisionDag(se.Decoder):
    """The first and last of the remaining classes meet, and the loser leaves, until one is left."""

    def check(self, code: se.CodeMatrix) -> None:
        if not se.is_all_pairs(code):
            raise se.InputError("the dag decoder needs the all_pairs code")

    def reads_only_signs(self) -> bool:
        return True

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        classes = len(code)
        positive, negative = code.argmax(axis=0), code.argmin(axis=0)
        column = np.zeros((classes, classes), np.int64)
        column[positive, negative] = column[negative, positive] = np.arange(code.shape[1])
        first_loses = xp.astype((scores > 0) != xp.asarray(positive < negative), xp.int64)
        first = xp.zeros_like(first_loses[:, :1])
        for span in range(classes - 1, 0, -1):
            meeting = xp.gather(np.diagonal(column, span).copy(), first)
            first = first + xp.take_along_axis(first_loses, meeting, axis=1)
        # Each loser has a hinge loss of 1 or more, from its defeat, which ranks the losers.
        losers = xp.astype(first != np.arange(classes), scores.dtype)
        return losers * Hinge().decode(xp, scores, code)
