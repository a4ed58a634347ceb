"""Random codes: the best of many draws (Allwein, Schapire and Singer, 2000)."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt

import speechecoc as se

from .columns import count_columns, useful_columns

# Judging a draw compares all pairs of rows. Large codes, which vary less, get fewer draws.
MOST_PRODUCTS = 2e10
MOST_POOL_ENTRIES = 2e8


class DenseRandom(se.Code):
    """Random splits of all the classes: of many draws, the one whose rows are furthest apart."""

    columns_per_bit: ClassVar[int] = 10
    zero_share: ClassVar[float] = 0.0

    columns: Annotated[int, Field(ge=1, le=se.toolkit.MAX_COLUMNS)] | None = None
    """By default 10 (sparse: 15) times log2 of the number of classes, or all that exist."""
    draws: PositiveInt = 1000
    """How many codes to choose from; fewer are drawn for hundreds of classes."""
    seed: NonNegativeInt = 0

    def matrix(self, classes: Sequence[str], examples: se.Examples) -> NDArray[Any]:
        count, random = len(classes), np.random.default_rng(self.seed)
        possible = count_columns(count, zeros=self.zero_share > 0)
        columns = self.columns or min(math.ceil(self.columns_per_bit * math.log2(count)), possible)
        if columns > possible:
            raise se.InputError(
                f"{count} classes have only {possible} different columns, not {columns}"
            )
        pool, pairs = self._pool(count, columns, random), np.triu_indices(count, 1)

        def merit(code: NDArray[Any]) -> tuple[bool, float, int]:
            overlap = (code @ code.T)[pairs]
            shared = (np.abs(code) @ np.abs(code).T)[pairs]
            closest = overlap.max()
            return bool(np.all(shared > overlap)), -closest, -int(np.sum(overlap == closest))

        draws = min(self.draws, math.ceil(MOST_PRODUCTS / (count**2 * (columns + 200) + 1e5)))
        codes = (
            pool[:, random.choice(pool.shape[1], columns, replace=False)] for _ in range(draws)
        )
        best = max((code.astype(np.float32) for code in codes), key=merit)
        if not merit(best)[0]:
            raise se.InputError(
                f"no random code of {columns} columns told all {count} classes apart: "
                "raise 'columns'"
            )
        return best

    def _pool(self, classes: int, columns: int, random: np.random.Generator) -> NDArray[Any]:
        """At least ``columns`` different useful columns, from which each code is a sample."""
        signs = np.array([-1, 0, 1], np.int8)
        side = (1 - self.zero_share) / 2
        size = 1000 + 2 * columns
        while size * classes <= MOST_POOL_ENTRIES:
            drawn = random.choice(signs, (classes, size), p=[side, self.zero_share, side])
            if (pool := useful_columns(drawn)).shape[1] >= columns:
                return pool
            if size > 100 * columns:
                break
            size *= 4
        raise se.InputError(
            f"{columns} different columns are too many to draw for {classes} classes: "
            "lower 'columns', or use the exhaustive or complete_ternary code"
        )


class SparseRandom(DenseRandom):
    """Like dense_random, but each column leaves out about half of the classes."""

    columns_per_bit: ClassVar[int] = 15
    zero_share: ClassVar[float] = 0.5
