"""Work spread over threads, without each of them starting BLAS threads of its own."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "speechecoc-worker"
_lock = threading.Lock()
_limits: list[Any] = []


def map_threads(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> list[Result]:
    """``[function(item) for item in items]`` on ``jobs`` threads. Nested calls run serially."""
    if min(jobs, len(items)) <= 1 or threading.current_thread().name.startswith(_WORKER):
        return [function(item) for item in items]
    # joblib polls for results every 10 ms, which is longer than many of these calls take.
    # scikit-learn saves and restores the warning filters, and threads that do so out of step
    # leave each other's behind.
    with (
        warnings.catch_warnings(),
        single_threaded_blas(),
        ThreadPoolExecutor(jobs, _WORKER) as pool,
    ):
        return list(pool.map(function, items))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS rounds differently on more threads, and its idle ones spin on cores that we need.

    The limit is the whole process's, so it ends only when the last thread has left the block.
    """
    with _lock:
        _limits.append(_limits[0] if _limits else _thread_pools().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)

    return ThreadpoolController()
