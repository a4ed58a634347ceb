"""Poolings that are weighted sums over a segment's points."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt

import speechecoc as se


class WeightedPooling(se.Pooling):
    @abstractmethod
    def weights(self, centres: NDArray[Any]) -> NDArray[Any]:
        """``[points, values]``, given where the points lie in the segment, from 0 to 1."""

    def pool(self, xp: se.Namespace, tracks: se.Array) -> se.Array:
        _, points, features = tracks.shape
        weights = self.weights((np.arange(points) + 0.5) / points)
        by_feature = xp.reshape(xp.permute_dims(tracks, (0, 2, 1)), (-1, points))
        return xp.reshape(xp.matmul(by_feature, weights), (-1, features * weights.shape[1]))


class Parts(WeightedPooling):
    """The mean over each of consecutive parts of the segment."""

    shares: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (30, 40, 30)
    """The relative length of each part."""

    def weights(self, centres: NDArray[Any]) -> NDArray[Any]:
        edges = np.cumsum([0, *self.shares]) / sum(self.shares)
        half = 0.5 / len(centres)
        covered = np.clip(edges, centres[:, None] - half, centres[:, None] + half)
        return np.diff(covered, axis=1) / np.diff(edges)


class Trajectory(WeightedPooling):
    """The first cosine terms of each track: its mean, slope, curvature and so on."""

    terms: PositiveInt = 3

    def weights(self, centres: NDArray[Any]) -> NDArray[Any]:
        if self.terms > len(centres):
            raise se.InputError(f"{len(centres)} points cannot give {self.terms} cosine terms")
        return np.cos(np.pi * np.outer(centres, np.arange(self.terms))) / len(centres)


class At(WeightedPooling):
    """The value at some percentages of the segment."""

    percent: Annotated[tuple[Annotated[float, Field(ge=0, le=100)], ...], Field(min_length=1)] = (
        20,
        50,
        80,
    )

    def weights(self, centres: NDArray[Any]) -> NDArray[Any]:
        return np.stack(
            [np.interp(self.percent, 100 * centres, row) for row in np.eye(len(centres))]
        )
