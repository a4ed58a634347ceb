"""Rows by the speaker, label or other group that they belong to."""

from collections.abc import Hashable, Iterable

import numpy as np

from .arrays import Floats, Ints


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number for each key, from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def members(groups: Ints) -> list[Ints]:
    """The indices of each group's members, in the order of the groups' numbers."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []


def group_means(x: Floats, groups: Ints, count: int = 0) -> Floats:
    """The mean of the rows ``[n, d]`` in each of ``count`` or more groups; zeros if empty."""
    totals = np.stack([np.bincount(groups, column, count) for column in x.T], axis=1)
    return totals / np.maximum(np.bincount(groups, minlength=count), 1)[:, None]
