"""Work spread over threads, without each of them starting BLAS threads of its own."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "speechecoc-worker"


def map_threads(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> list[Result]:
    """``[function(item) for item in items]`` on ``jobs`` threads. Nested calls run serially."""
    if min(jobs, len(items)) <= 1 or threading.current_thread().name.startswith(_WORKER):
        return [function(item) for item in items]
    # joblib polls for results every 10 ms, which is longer than many of these calls take.
    with single_threaded_blas(), ThreadPoolExecutor(jobs, _WORKER) as pool:
        return list(pool.map(function, items))


def single_threaded_blas() -> AbstractContextManager[object]:
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)

    return ThreadpoolController()
