"""Rows of features in memory or, once they outgrow it, in a file in the cache's folder."""

import mmap
import tempfile
import weakref
from typing import IO

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.errors import InputError
from ..base.memory import available_bytes
from ..base.places import cache_folder

MOST_BYTES_IN_MEMORY = 2 * 2**30
MOST_SHARE_OF_MEMORY = 0.25
GROWTH = 1.25
# The system maps the pages around each row too, and they count as ours until the map is closed.
ROWS_PER_MAP = 2048


class RowStore:
    """float32 rows that are appended once, and then read in any order."""

    def __init__(self) -> None:
        self._limit = min(MOST_BYTES_IN_MEMORY, MOST_SHARE_OF_MEMORY * available_bytes())
        self._held = np.empty((0, 0), np.float32)
        self._file: IO[bytes] | None = None
        self.shape = (0, 0)

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def append(self, rows: Floats) -> None:
        first, stop, width = len(self), len(self) + len(rows), rows.shape[1]
        self.shape = (stop, width)
        if not self.on_disk and 4 * stop * width <= self._limit:
            if stop > len(self._held):
                self._held.resize((int(GROWTH * stop), width), refcheck=False)
            self._held[first:stop] = rows
            return
        try:
            self._write(self._held[:first], rows)
        except OSError as error:
            raise InputError(
                f"the features do not fit in memory, nor in {cache_folder()}: {error.strerror}. "
                "Set SPEECHECOC_CACHE to a folder with more room"
            ) from None
        self._held = np.empty((0, 0), np.float32)

    def finish(self) -> None:
        """Give back the room that was kept for more rows."""
        if not self.on_disk:
            self._held.resize(self.shape, refcheck=False)

    def take(self, rows: Ints) -> Floats:
        """``numpy.take`` along the first axis."""
        if self._file is None:
            return self._held.take(rows, axis=0)
        wanted = rows.ravel()
        order, taken = np.argsort(wanted), np.empty((len(wanted), self.shape[1]), np.float32)
        for first in range(0, len(wanted), ROWS_PER_MAP):
            part = order[first : first + ROWS_PER_MAP]
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                taken[part] = np.frombuffer(content, np.float32).reshape(self.shape)[wanted[part]]
        return taken.reshape(*rows.shape, self.shape[1])

    def _write(self, *parts: Floats) -> None:
        if self._file is None:
            cache_folder().mkdir(parents=True, exist_ok=True)
            # It has no name, so nothing is left of it however the process ends.
            self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        for part in parts:
            self._file.write(np.ascontiguousarray(part, np.float32).data)
        self._file.flush()
