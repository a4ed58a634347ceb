"""Decoders that measure how far the scores are from each codeword."""

import numpy as np

import speechecoc as se

from .margin import Quadratic


class Euclidean(se.DistortionDecoder):
    """The nearest codeword by squared distance, its zeros included."""

    def distortions(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        return xp.sum(scores * scores, axis=1, keepdims=True) - self.decode(xp, scores, code)

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        lengths = np.count_nonzero(code, axis=1)
        return xp.matmul(scores, 2 * code.T) - xp.constant(lengths, like=scores)

    def least_distortions(self, code: se.CodeMatrix) -> tuple[float, float]:
        from scipy.spatial.distance import pdist

        # The second nearest codeword is nearest of all midway between the two closest ones.
        return 0.0, float(pdist(code, "sqeuclidean").min() / 4)


class AttenuatedEuclidean(Quadratic):
    """The nearest codeword by squared distance, over the columns that the class takes part in."""

    def loss_at_zeros(self) -> float:
        return 0.0


class Laplacian(se.Decoder):
    """The greatest (agreements + 1) / (columns + 2), over the columns of each class."""

    def reads_only_signs(self) -> bool:
        return True

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        votes = xp.matmul(xp.astype(scores > 0, scores.dtype), code.T)
        agreements = votes + xp.constant((code < 0).sum(axis=1), like=scores)
        return (agreements + 1.0) / xp.constant(np.count_nonzero(code, axis=1) + 2, like=scores)
