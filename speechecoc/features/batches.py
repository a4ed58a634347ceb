"""One function of ``(audio, segments)`` over the segments of many recordings at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..corpus.checking import cause_of
from ..host.records import Recording
from .pieces import cut, join

BLOCK_SEGMENTS = 64


def map_segments(
    function: Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]],
    recordings: Sequence[tuple[Recording, NDArray[Any]]],
    rate: int,
    margin: int,
) -> list[NDArray[Any] | str]:
    """For each recording and its bounds: a row of results per segment, or why it is unreadable.

    Segments of different recordings share a call, each with ``margin`` samples of its own audio
    around it, so a short file costs no more than its segments do.
    """
    rows: list[list[Any]] = [[None] * len(bounds) for _, bounds in recordings]
    failures: dict[int, str] = {}
    waiting: list[tuple[int, int, NDArray[Any]]] = []

    def flush() -> None:
        results = function(*join([piece for *_, piece in waiting], margin))
        for (owner, index, _), row in zip(waiting, results, strict=True):
            rows[owner][index] = row
        waiting.clear()

    for owner, (recording, bounds) in enumerate(recordings):
        pieces = cut(recording, rate, bounds + np.array([-margin, margin]))
        while True:
            try:
                waiting.append((owner, *next(pieces)))
            except StopIteration:
                break
            except InputError as error:
                failures[owner] = cause_of(error, recording)
                break
            if len(waiting) == BLOCK_SEGMENTS:
                flush()
    if waiting:
        flush()
    return [failures.get(owner) or np.stack(found) for owner, found in enumerate(rows)]
