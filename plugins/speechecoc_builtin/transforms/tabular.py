"""Preprocessing for tables, whose features may be nominal or missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .scaling import SAMPLE_ROWS, Scaling

BLOCK_ROWS = 8192


def _levels(examples: se.Examples) -> NDArray[Any]:
    return np.array(examples.levels or [0] * examples.x.shape[1])


def _blocks(x: Any) -> Iterator[NDArray[Any]]:
    return (x[first : first + BLOCK_ROWS] for first in range(0, len(x), BLOCK_ROWS))


@dataclass(frozen=True)
class RangeScaling(Scaling):
    levels: tuple[int, ...] | None


class MinMax(se.RowTransform):
    """Each number's training range mapped to [0, 1], without clipping later values."""

    def fit(self, examples: se.Examples) -> RangeScaling:
        edges = [(np.fmin.reduce(block), np.fmax.reduce(block)) for block in _blocks(examples.x)]
        both = np.concatenate(edges, dtype=np.float64)
        low, high = np.fmin.reduce(both), np.fmax.reduce(both)
        scaled = (_levels(examples) == 0) & ~np.isnan(low)
        # A feature that varies by rounding alone must not be blown up into noise.
        varies = scaled & (high - low > 10 * np.finfo(examples.x.dtype).eps * np.abs(low))
        factor = 1 / np.where(varies, high - low, 1)
        return RangeScaling(np.where(scaled, low, 0), factor, examples.levels)


@dataclass(frozen=True)
class Filling:
    values: NDArray[Any]
    levels: tuple[int, ...] | None

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        return xp.where(xp.isnan(x), xp.constant(self.values, like=x), x)


class Impute(se.RowTransform):
    """A missing value becomes the feature's mean, or its commonest value if it is nominal."""

    def fit(self, examples: se.Examples) -> Filling:
        sample = examples.sample(SAMPLE_ROWS)
        known = ~np.isnan(sample.x)
        x = np.where(known, sample.x, 0)
        weights = known * (1.0 if sample.weights is None else sample.weights[:, None])
        totals = weights.sum(axis=0)
        # A feature that is never known becomes 0, and so carries nothing.
        values = (weights * x).sum(axis=0) / np.where(totals > 0, totals, 1)
        for feature in np.flatnonzero(_levels(examples)):
            values[feature] = np.bincount(x[:, feature].astype(int), weights[:, feature]).argmax()
        return Filling(values, examples.levels)


@dataclass(frozen=True)
class Indicators:
    sources: NDArray[Any]
    """For each output, the feature that it comes from."""
    values: NDArray[Any]
    """For each output, the nominal value that it marks, or -1 if it copies the feature."""

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        if (self.values < 0).all():
            return x
        spread = xp.gather(x, self.sources, axis=1)
        values = xp.constant(self.values, like=x)
        copied = xp.logical_or(xp.isnan(spread), values < 0)
        return xp.where(copied, spread, xp.astype(spread == values, x.dtype))


class OneHot(se.RowTransform):
    """A 0/1 feature for each nominal value; a two-valued feature stays one. Gaps stay gaps."""

    def fit(self, examples: se.Examples) -> Indicators:
        marked = [np.arange(count) if count > 2 else [-1] for count in _levels(examples)]
        sources = np.repeat(np.arange(len(marked)), [len(values) for values in marked])
        return Indicators(sources, np.concatenate(marked))
