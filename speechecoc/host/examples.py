"""Training data as every fitted plugin sees it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from ..base.arrays import Floats, Ints

_ROW_FIELDS = ("y", "weights", "groups", "voices", "texts")


class LazyRows:
    """A matrix whose rows are computed when asked for: by ``x[rows]``, or all by ``np.asarray``."""

    ndim = 2

    def __init__(self, compute: Callable[[Ints], Floats], count: int) -> None:
        self._compute = compute
        first = compute(np.zeros(1, np.int64))
        self.shape, self.dtype = (count, first.shape[1]), first.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Ints) -> Floats:
        """``rows`` is a slice or an array of indices."""
        return self._compute(
            np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        whole = np.empty(self.shape, dtype or self.dtype)
        for first in range(0, len(self), 8192):
            whole[first : first + 8192] = self[first : first + 8192]
        return whole


@dataclass(frozen=True)
class Examples:
    x: Any
    """``[n, d]``: an array, or ``LazyRows`` for transforms, codes and large-scale learners."""
    y: Ints
    """``[n]`` class indices, which are rows of the code."""
    weights: Floats | None = None
    """``[n]``, positive."""
    groups: Ints | None = None
    """``[n]`` integers: speakers, or else recordings. No split parts a group."""
    voices: Ints | None = None
    """``[n]`` integers: like ``groups``, but each augmented copy of a speaker has its own."""
    levels: tuple[int, ...] | None = None
    """For each feature, its number of nominal values, or 0 if it is a number."""
    texts: Ints | None = None
    """``[n]`` sentence numbers, where sentences repeat. They are held out along with groups."""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> Self:
        """The examples at these indices."""
        x = self.x
        kept = {
            name: values[rows]
            for name in _ROW_FIELDS
            if (values := getattr(self, name)) is not None
        }
        lazy = isinstance(x, LazyRows)
        return replace(
            self, x=LazyRows(lambda i: x[rows[i]], len(rows)) if lazy else x[rows], **kept
        )

    def joined(self, other: Self) -> Self:
        """These examples and then the others, which have the same fields, with ``x`` an array."""
        both: dict[str, Any] = {
            name: np.concatenate([values, getattr(other, name)])
            for name in ("x", *_ROW_FIELDS)
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **both)

    def sample(self, most: int) -> Self:
        """At most this many examples, drawn with a fixed seed, with ``x`` as an array."""
        drawn = self
        if len(self) > most:
            drawn = self.take(
                np.sort(np.random.default_rng(0).choice(len(self), most, replace=False))
            )
        return replace(drawn, x=np.asarray(drawn.x))
