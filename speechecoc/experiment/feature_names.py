"""The columns of a dataset, in groups that have names such as ``F1`` or ``mfcc``."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Ints
from ..features.pooled import Pooled
from ..host.protocols import SegmentExtractor
from ..recipe.schema import Recipe, SegmentRecipe
from ..tasks.dataset import Dataset
from ..tasks.segments.graph import SegmentFront
from ..tasks.table.training import TableFront
from ..xp import NUMPY


def feature_groups(recipe: Recipe, dataset: Dataset) -> dict[str, Ints]:
    """A table's columns, or a segment recipe's extractors and their ``values``."""
    front = dataset.front
    if isinstance(front, TableFront):
        return {name: np.array([index]) for index, name in enumerate(front.columns)}
    if not isinstance(front, SegmentFront) or not isinstance(recipe, SegmentRecipe):
        return {}
    groups, first = {}, 0
    for key, pooled in recipe.features.items():
        parts = list(_parts(key, pooled, front.features.rate))
        for name, feeds in parts:
            groups[f"{key} {name}" if name in groups else name] = first + np.flatnonzero(feeds)
        first += len(parts[0][1])
    return groups


def _parts(key: str, pooled: Pooled, rate: int) -> Iterator[tuple[str, Ints]]:
    """Each name, with 1 for the columns that it feeds. A trial on noise shows which those are."""
    random, extractor = np.random.default_rng(0), pooled.extractor
    trial = (NUMPY, random.uniform(-0.1, 0.1, rate).astype(np.float32), np.array([[0, rate]]), rate)
    names = extractor.get_params(deep=False).get("values")
    if isinstance(extractor, SegmentExtractor) and isinstance(names, tuple | list):
        shape = extractor.segments(*trial).shape
        if shape[2:] == (len(names),):
            tracks = np.tile(random.normal(size=shape), (len(names) + 1, 1, 1))
            for index in range(len(names)):
                tracks[index + 1, :, index] = random.normal(size=shape[1])
            pool = pooled.pool
            rows = tracks if pool is None else pool.pool(NUMPY, tracks.astype(np.float32))
            changed = ~np.isclose(rows[1:], rows[0], atol=1e-5).reshape(len(names), -1)
            yield from zip(map(str, names), changed.astype(np.int64), strict=True)
            return
    yield key, np.ones(pooled.segments(*trial).shape[1], np.int64)
