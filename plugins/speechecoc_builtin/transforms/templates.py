"""Tracks compared with a template of each class, however their timing differs.

A template is a left-to-right chain of mean vectors, trained by segmental k-means (Juang and
Rabiner, 1990).
"""

from dataclasses import dataclass
from functools import reduce
from typing import Annotated

import numpy as np
from pydantic import Field

import speechecoc as se

SAMPLE_ROWS = 20_000
REALIGNMENTS = 3
ORDERS = 3
"""Each point has its values, their slopes and their curvatures."""
UNREACHABLE = 1e9
# Costs are squared distances per feature, in within-state variances.
SKIP_COST = 0.2
TEMPERATURE = 0.2
CLUSTERING_STEPS = 6
CLUSTERED_POINTS = 2000
PRIOR_POINTS = 5
"""A variant is drawn towards its state's mean as if by so many points."""


@dataclass(frozen=True)
class Matching:
    points: int
    offset: se.Floats
    factor: se.Floats
    means: se.Floats
    """``[variants, classes, states, features]``, scaled so that a cost is a squared distance."""

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        variants, classes, states, features = self.means.shape
        by_state = self.means.transpose(0, 2, 1, 3).reshape(variants, -1, features)

        def block(rows: se.Array) -> se.Array:
            tracks = _with_slopes(xp, xp.astype(rows, xp.float64), self.points)
            tracks = (tracks - self.offset) * self.factor
            # A point's own squared length adds the same to every path of every class.
            flat = xp.reshape(tracks, (-1, features))
            each = (xp.matmul(flat, -2 * own.T) + (own**2).sum(axis=1) for own in by_state)
            costs = reduce(xp.minimum, each)
            costs = xp.reshape(costs, (-1, self.points, states, classes))
            ends = _cheapest_paths(xp, costs)[-1][:, -2:, :]
            logits = xp.reshape(xp.min(ends, axis=1), (-1, classes)) / (-TEMPERATURE * self.points)
            return xp.astype(xp.exp(logits - xp.max(logits, axis=1, keepdims=True)), rows.dtype)

        return xp.map_blocks(block, x, rows=max(1, 1024 // classes))


class Templates(se.RowTransform):
    """The likeness of unpooled tracks to each class, after aligning them in time; 1 is the best."""

    points: Annotated[int, Field(ge=4, le=200)] = 32
    """The extractor's ``points``: a row is this many points laid end to end."""
    states: Annotated[int, Field(ge=3, le=200)] = 12
    """The length of a template."""
    variants: Annotated[int, Field(ge=1, le=32)] = 1
    """How many means a state has, for different voices and noises. The nearest one counts."""

    def fit(self, examples: se.Examples) -> Matching:
        width = examples.x.shape[1]
        if width % self.points:
            raise se.InputError(
                f"templates: {width} features are not tracks of {self.points} points. Give the "
                "transform and its one extractor the same 'points', and no 'pool'"
            )
        if self.states > self.points:
            raise se.InputError(f"templates: {self.points} points cannot fill {self.states} states")
        sample = examples.sample(SAMPLE_ROWS)
        tracks = _with_slopes(se.NUMPY, sample.x.astype(np.float64), self.points)
        offset = tracks.mean(axis=(0, 1))
        tracks -= offset
        _, y = np.unique(sample.y, return_inverse=True)
        features, classes = len(offset), y.max() + 1
        flat = tracks.reshape(-1, features)
        least_variance = 1e-3 * flat.var(axis=0) + 1e-12
        path = np.arange(self.points) * self.states // self.points
        for remaining in range(REALIGNMENTS, -1, -1):
            cells = (y[:, None] * self.states + path).ravel()
            means = se.group_means(flat, cells, classes * self.states)
            # Variances of each state's own, or covariances, fit the training speakers too well.
            factor = (features * ((flat - means[cells]).var(axis=0) + least_variance)) ** -0.5
            means = means.reshape(classes, self.states, features) * factor
            if remaining:
                path = _align(tracks * factor, means[y])
        if self.variants == 1:
            return Matching(self.points, offset, factor, means[None])
        clusters = [
            _clusters(flat[cells == cell] * factor, mean, self.variants)
            for cell, mean in enumerate(means.reshape(-1, features))
        ]
        varied = np.stack(clusters, axis=1).reshape(self.variants, *means.shape)
        return Matching(self.points, offset, factor, varied)


def _clusters(points: se.Floats, mean: se.Floats, count: int) -> se.Floats:
    """``[count, features]`` by k-means."""
    if len(points) == 0:
        return np.tile(mean, (count, 1))
    points = np.random.default_rng(0).permutation(points)[:CLUSTERED_POINTS]
    centres = points[np.arange(count) % len(points)]
    for _ in range(CLUSTERING_STEPS):
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = np.eye(count)[nearest].T
        sizes = members.sum(axis=1, keepdims=True)
        centres = (members @ points + PRIOR_POINTS * mean) / (sizes + PRIOR_POINTS)
    return centres


def _with_slopes(xp: se.Namespace, x: se.Array, points: int) -> se.Array:
    """``[n, points * d]`` to ``[n, points, ORDERS * d]``."""
    identity, index = np.eye(points), np.arange(points)
    slope = sum(lag * identity[np.clip(index + lag, 0, points - 1)] for lag in (-2, -1, 1, 2)) / 10
    tracks = xp.reshape(x, (-1, points, x.shape[1] // points))
    orders = [tracks]
    for _ in range(ORDERS - 1):
        orders.append(xp.matmul(xp.constant(slope, like=x), orders[-1]))
    return xp.concat(orders, axis=2)


def _cheapest_paths(xp: se.Namespace, costs: se.Array) -> list[se.Array]:
    """For each point of ``[n, points, states, k]``, the least cost of reaching each state.

    A path starts in one of the first two states, and then stays, steps or skips one state.
    """
    _, points, states, _ = costs.shape
    index = np.arange(states)
    sources = np.maximum(index - np.arange(3)[:, None], 0)
    tolls = np.array([0, 0, SKIP_COST])[:, None, None]
    totals = [costs[:, 0, :, :] + np.where(index < 2, 0, UNREACHABLE)[:, None]]
    for point in range(1, points):
        arrivals = xp.gather(totals[-1], sources, axis=1) + tolls
        totals.append(xp.min(arrivals, axis=1) + xp.gather(costs, np.array(point), axis=1))
    return totals


def _align(tracks: se.Floats, means: se.Floats) -> se.Ints:
    """``[n, points]``: the states on the cheapest path of each track through its own template."""
    costs = (means**2).sum(axis=2)[:, None, :] - 2 * tracks @ means.transpose(0, 2, 1)
    *earlier, last = (total[:, :, 0] for total in _cheapest_paths(se.NUMPY, costs[..., None]))
    path = [means.shape[1] - 2 + last[:, -2:].argmin(axis=1)]
    for total in reversed(earlier):
        sources = np.maximum(path[-1][:, None] - np.arange(3), 0)
        move = (np.take_along_axis(total, sources, axis=1) + np.array([0, 0, SKIP_COST])).argmin(
            axis=1
        )
        path.append(np.maximum(path[-1] - move, 0))
    return np.stack(path[::-1], axis=1)
