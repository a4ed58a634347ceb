"""Any extractor as a scikit-learn transformer."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ..base.arrays import Floats
from ..base.errors import InputError
from ..base.threads import map_threads
from ..corpus.audio import MAX_PEAK, MIN_RATE_HZ
from ..corpus.checking import check_segments
from ..host.plugin import checked_copy, with_named_plugins
from ..host.protocols import Extractor, Pooling, SegmentExtractor
from ..host.records import Corpus, Recording, Segment
from ..xp import NUMPY
from .batches import BLOCK_SEGMENTS
from .of_segments import extract_segments
from .pieces import join
from .pooled import Pooled, SegmentFeatures


class FeatureTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A row of features for each piece of audio. It learns nothing.

    ``X`` is a sequence of audio files, of ``Segment`` objects, or of mono arrays at
    ``sample_rate``, which may differ in length. Files are resampled and go through the feature
    cache. Integer arrays are taken to be PCM, whose full scale is that of their type.

    Parameters
    ----------
    extractor : an extractor's name, a dict of ``name`` and options, or an ``Extractor``
    pool : likewise a pooling; by default ``"parts"`` for frames, and none for tracks
    points : how many frames a frame extractor takes from each piece
    sample_rate : in Hz
    n_jobs : threads; -1 is all cores
    """

    def __init__(
        self,
        extractor: Any = "mfcc",
        pool: Any = None,
        *,
        points: int = 16,
        sample_rate: int = 16_000,
        n_jobs: int | None = None,
    ) -> None:
        self.extractor = extractor
        self.pool = pool
        self.points = points
        self.sample_rate = sample_rate
        self.n_jobs = n_jobs

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; ``extractor__bands`` also reaches a plugin given by name."""
        kinds: dict[str, Any] = {"extractor": Extractor, "pool": Pooling}
        return super().set_params(**with_named_plugins(self, kinds, params))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters."""
        self._n_features_out = self._from_arrays(self._pooled(), [np.zeros(1, np.float32)]).shape[1]
        return self

    def transform(self, X: Any) -> Floats:
        """float32 ``[n, features]``. Unusable audio is an error, since no row may go missing."""
        pooled, items = self._pooled(), _items(X)
        stored = [isinstance(item, str | PathLike | Segment) for item in items]
        if all(stored):
            return self._from_files(pooled, items)
        if any(stored):
            raise InputError("X mixes files and arrays; give one or the other")
        return self._from_arrays(pooled, [_samples(item, row) for row, item in enumerate(items)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string = False, True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _pooled(self) -> Pooled:
        if not isinstance(self.sample_rate, int | np.integer) or self.sample_rate < MIN_RATE_HZ:
            raise InputError(f"sample_rate must be a whole number of Hz, at least {MIN_RATE_HZ}")
        extractor = checked_copy(Extractor, self.extractor, "extractor")
        pool = self.pool or (None if isinstance(extractor, SegmentExtractor) else "parts")
        pool = pool and checked_copy(Pooling, pool, "pool")
        return Pooled.from_options({"extractor": extractor, "pool": pool, "points": self.points})

    def _from_files(self, pooled: Pooled, items: Sequence[Any]) -> Floats:
        segments = [
            item if isinstance(item, Segment) else Segment(Recording(Path(item), str(item)))
            for item in items
        ]
        corpus = check_segments(Corpus(segments))
        if not (skipped := corpus.skipped):
            features = SegmentFeatures((pooled,), self.sample_rate)
            values, _, skipped = extract_segments(features, corpus.segments, jobs=self.n_jobs or 1)
        if skipped:
            more = f", and {len(skipped) - 1:,} more are unusable" if len(skipped) > 1 else ""
            raise InputError(f"{skipped[0].file}: {skipped[0].cause}{more}")
        return values.astype(np.float32)

    def _from_arrays(self, pooled: Pooled, arrays: Sequence[Floats]) -> Floats:
        from joblib import effective_n_jobs

        margin, period = pooled.surroundings(self.sample_rate)
        size = BLOCK_SEGMENTS
        if period is not None:  # It hears all of its audio, so each array goes alone.
            margin, size = 0, 1

        def block(first: int) -> Floats:
            pieces = [np.pad(each, margin) for each in arrays[first : first + size]]
            return pooled.segments(NUMPY, *join(pieces, margin), self.sample_rate)

        firsts = range(0, len(arrays), size)
        blocks = map_threads(block, firsts, effective_n_jobs(self.n_jobs))
        return np.concatenate(blocks, dtype=np.float32)


def _items(X: Any) -> list[Any]:
    if isinstance(X, str | PathLike | Segment):
        raise InputError("X must be a sequence: put a single file or segment in a list")
    rows = X.to_numpy() if hasattr(X, "to_numpy") else X
    if isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind in "OU":
        if rows.shape[1] != 1:
            raise InputError(f"X has {rows.shape[1]} columns; select the one that holds the audio")
        rows = rows[:, 0]
    if not (items := list(rows)):
        raise InputError("X is empty")
    return items


def _samples(item: Any, row: int) -> Floats:
    given = np.asarray(item)
    if given.ndim != 1 or not given.size or given.dtype.kind not in "fi" or given.dtype == np.int64:
        raise InputError(
            f"X[{row}] is {given.dtype} of shape {given.shape}, but must be one channel of float, "
            "int16 or int32 samples. Put a single recording in a list"
        )
    scale = -np.iinfo(given.dtype).min if given.dtype.kind == "i" else 1
    samples = given.astype(np.float32) / np.float32(scale)
    if not np.abs(samples).max() <= MAX_PEAK:
        raise InputError(f"X[{row}] has samples that are NaN or far outside [-1, 1]")
    return samples
