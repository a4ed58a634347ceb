"""What every benchmark needs: a clock, a table and the data."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

import psutil

Result = TypeVar("Result")


def best_of(
    function: Callable[[], Result], repeats: int = 3, enough_seconds: float = 5.0
) -> tuple[float, Result]:
    """The shortest wall time in seconds, and the last result.

    It stops repeating once the calls have taken ``enough_seconds`` in all.
    """
    seconds: list[float] = []
    while True:
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
        if len(seconds) >= repeats or sum(seconds) >= enough_seconds:
            return min(seconds), result


def watch(function: Callable[[], object]) -> tuple[float, int]:
    """Wall time, and the whole process's highest resident memory, sampled every 50 ms."""
    process, peak, start = psutil.Process(), 0, time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(function)
        while wait([running], timeout=0.05).not_done:
            peak = max(peak, process.memory_info().rss)
        running.result()
    return time.perf_counter() - start, peak


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it comes. Floats get three significant digits."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def data_folder() -> Path:
    """The folder of public corpora."""
    if not (folder := os.environ.get("SPEECHECOC_DATA")):
        raise SystemExit("set SPEECHECOC_DATA to the folder of public corpora")
    return Path(folder)
