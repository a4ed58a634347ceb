"""How long each command takes from a cold process, with an empty feature cache."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .timing import best_of, data_folder, print_table


def command(*arguments: object, cache: Path) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the process and its workers together."""
    import psutil

    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "speechecoc", *map(str, arguments)],
        env=os.environ | {"SPEECHECOC_CACHE": str(cache)},
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.1)
        except (psutil.Error, subprocess.TimeoutExpired):
            continue
    if process.returncode:
        raise SystemExit(f"failed: speechecoc {' '.join(map(str, arguments))}")
    return time.perf_counter() - start, peak / 1e9


def _rows(scratch: Path) -> Iterator[tuple[str, float, float]]:
    data = data_folder()
    manifest, vowels = data / "hillenbrand" / "segments.csv", scratch / "vowels"
    word = data / "hillenbrand" / "audio" / "m01ae.flac"
    commands: dict[str, tuple[object, ...]] = {
        "`--help`": ("--help",),
        "`plugins`": ("plugins",),
        "`inspect`, Hillenbrand": ("inspect", manifest),
        "`run demo`": ("run", "demo", "--out", scratch / "demo", "--overwrite"),
        "`run vowels`, Hillenbrand": (
            "run",
            "vowels",
            "--data",
            manifest,
            "--out",
            vowels,
            "--overwrite",
        ),
        "`predict`, one word": ("predict", vowels / "model.onnx", word),
        "`predict`, Hillenbrand": ("predict", vowels / "model.onnx", manifest),
        "`measure`, Hillenbrand": ("measure", manifest, "--out", scratch / "m.csv", "--overwrite"),
    }
    for name, arguments in commands.items():

        def cold(arguments: tuple[object, ...] = arguments) -> tuple[float, float]:
            return command(*arguments, cache=Path(tempfile.mkdtemp(dir=scratch)))

        seconds, (_, gigabytes) = best_of(cold)
        yield name, seconds, gigabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "Seconds", "Peak GB"], _rows(Path(scratch)))
