"""Work spread over threads, without each of them starting BLAS threads of its own."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER = "speechecoc-worker"
_lock = threading.Lock()
_limits: list[ExitStack] = []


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

    The limit is the whole process's, so threads share it until the last has left the block.
    OpenMP's limit is each thread's own.
    """
    on_main = threading.current_thread() is threading.main_thread()
    with _lock:
        first = not _limits
        _limits.append(_limit_blas(on_main) if first else _limits[0])
    try:
        with _thread_pools("openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            limit = _limits.pop()
            # No other thread could end a limit that the main thread set.
            if not _limits or (first and on_main):
                limit.close()


def _limit_blas(on_main: bool) -> ExitStack:
    """Set the limit, until the result is closed.

    threadpoolctl heeds only the thread that set a limit, for as long as that thread lives. The
    first worker in is seldom the last one out, so workers act through threads that end at once.
    """

    def run(action: Callable[[], Result]) -> Result:
        if on_main:
            return action()
        with ThreadPoolExecutor(1) as passing:
            return passing.submit(action).result()

    limit = run(lambda: _thread_pools("blas").limit(limits=1))
    ending = ExitStack()
    ending.callback(run, limit.restore_original_limits)
    return ending


@cache
def _thread_pools(kind: str) -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)

    return ThreadpoolController().select(user_api=kind)
