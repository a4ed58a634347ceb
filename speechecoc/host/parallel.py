"""Independent tasks on threads, worker processes or a Dask cluster, through joblib."""

import operator
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..base.errors import InputError
from .local import adopt_plugins
from .registry import registry

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_AHEAD = 64
SLOW_READING_SECONDS = 0.8
QUICK_SWITCH_SECONDS = 1e-4
WATCH_SECONDS = 0.2
"""How often a worker looks whether its parent still runs."""

_on_cluster = ContextVar("on_cluster", default=False)
_switch_lock = threading.Lock()


def job_count(jobs: int | None) -> int:
    """``None`` is every core."""
    if jobs is not None and jobs > 0:
        return jobs
    import joblib

    return joblib.effective_n_jobs(jobs or -1)


def repays_processes(audio_seconds: float, segments: int) -> bool:
    """Whether this much work gains more from worker processes than their start takes."""
    return audio_seconds > 2400 or segments > 6000


@contextmanager
def workers_starting(jobs: int | None, prepare: Callable[[], None]) -> Iterator[None]:
    """Around reading a corpus. If that takes long it is large, and idle cores run ``prepare``."""

    def start() -> None:
        # Importing joblib gives up Python's lock hundreds of times. At the usual interval, getting
        # it back from the reader each time would take longer than the reading.
        with _quick_switching():
            if (count := job_count(jobs)) > 1:
                list(_map(operator.call, [prepare] * count, jobs, processes=True))

    timer = threading.Timer(SLOW_READING_SECONDS, start)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


@contextmanager
def _quick_switching() -> Iterator[None]:
    with _switch_lock:  # A second job would take the short interval for the one to put back.
        interval = sys.getswitchinterval()
        sys.setswitchinterval(QUICK_SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(interval)


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Within the block, tasks run on the Dask cluster at this address, if one is given."""
    if scheduler is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install speechecoc's 'cluster' extra") from None
    with Client(scheduler, timeout=15), joblib.parallel_config(backend="dask"):
        token = _on_cluster.set(True)
        try:
            yield
        finally:
            _on_cluster.reset(token)


def map_tasks(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    title: str,
    *,
    processes: bool = False,
) -> Iterator[Result]:
    """``map(function, items)``, in order and with a progress bar."""
    results = _map(function, items, jobs, processes)
    if len(items) > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        return iter(track(results, title, len(items), console=Console(stderr=True), transient=True))
    return results


def _map(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None, processes: bool
) -> Iterator[Result]:
    remote = _on_cluster.get()
    if not remote and (len(items) <= 1 or job_count(jobs) == 1):
        yield from map(function, items)
        return
    import joblib

    parallel = joblib.Parallel(
        -1 if remote else job_count(jobs),
        backend=None if remote else _local_backend(processes),
        # The Dask backend hands results back only in the order in which they finish.
        return_as="list" if remote else "generator",
        batch_size=1,
        # Only pools of local processes call it.
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    setting = _Setting(dict(registry().files), Path.cwd() if processes and not remote else None)
    # joblib does not wait for a slow reader of its results, which would then fill the memory.
    wave = len(items) if remote else TASKS_AHEAD * job_count(jobs)
    with parallel:
        for first in range(0, len(items), max(wave, 1)):
            tasks = (_Task(setting, function, item) for item in items[first : first + wave])
            yield from parallel(joblib.delayed(task)() for task in tasks)


def _local_backend(processes: bool) -> str:
    """Named, since a backend that the caller has set for joblib may not yield results singly."""
    from joblib.parallel import get_active_backend

    in_a_worker = get_active_backend()[0].nesting_level
    return "loky" if processes and not in_a_worker else "threading"


def _end_with(parent_id: int) -> None:
    """In a new worker. A parent that is killed cannot stop its workers, so they watch it."""

    def watch() -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, name="speechecoc-watch", daemon=True).start()


@dataclass
class _Setting:
    """The caller's plugin files and working folder. A worker may still have an earlier job's.

    Unpickling puts them in place, before the objects pickled after it need their classes.
    """

    files: dict[Path, bytes]
    folder: Path | None

    def __reduce__(self) -> tuple[Any, ...]:
        return _enter, (self.files, self.folder)


def _enter(files: dict[Path, bytes], folder: Path | None) -> _Setting:
    if folder is not None:
        os.chdir(folder)
    adopt_plugins(files)
    return _Setting(files, folder)


class _Task:
    def __init__(self, setting: _Setting, function: Callable[[Any], Any], item: Any) -> None:
        self.setting, self.function, self.item = setting, function, item

    def __call__(self) -> Any:
        return self.function(self.item)
