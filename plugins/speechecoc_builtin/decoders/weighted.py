"""Loss-weighted decoding, after Escalera, Pujol and Radeva (2010)."""

from dataclasses import field
from typing import ClassVar, Literal

import numpy as np

import speechecoc as se

from .margin import Hinge


class LossWeighted(se.Decoder):
    """Each class's mean loss, its columns weighted by how often they got it right in training."""

    trained_on: ClassVar[Literal["nothing", "training", "held_out"]] = "training"

    loss: se.MarginDecoder = field(default_factory=Hinge)
    """Any margin decoder."""
    by_accuracy: bool = True
    """If false, a class's columns count alike."""

    def reads_only_signs(self) -> bool:
        return se.MarginDecoder.coerce(self.loss).reads_only_signs()

    def fit(self, scored: se.Examples, code: se.CodeMatrix) -> se.Decoder:
        if not self.by_accuracy:
            return self
        weights = np.ones(len(scored)) if scored.weights is None else scored.weights
        # One imagined success keeps the weights of a class that is never right from all being 0.
        hits = np.full(code.shape, weights.mean())
        for k, row in enumerate(code):
            own = scored.y == k
            hits[k] += weights[own] @ ((scored.x[own] > 0) == (row > 0))
        return FittedLossWeighted(loss=self.loss, hits=hits)

    def decode(self, xp: se.Namespace, scores: se.Array, code: se.CodeMatrix) -> se.Array:
        weights = self._weights(code)
        shares = weights / np.abs(weights).sum(axis=1, keepdims=True)
        loss = se.MarginDecoder.coerce(self.loss)
        return loss.decode_weighted(xp, scores, shares, np.zeros(len(code)))

    def _weights(self, code: se.CodeMatrix) -> se.Floats:
        return code.astype(np.float64)


class FittedLossWeighted(LossWeighted):
    hits: se.Floats

    def _weights(self, code: se.CodeMatrix) -> se.Floats:
        return code * self.hits
