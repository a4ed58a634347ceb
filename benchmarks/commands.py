"""How long each command and recipe takes from a cold process, with an empty feature cache."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from .timing import data_folder, print_table

REPEATS = 3


def command(*arguments: object, compiled: bool = True) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of the process and its workers together.

    The feature cache starts empty and, unless ``compiled``, so does numba's.
    """
    with tempfile.TemporaryDirectory() as cache:
        folders = {"SPEECHECOC_CACHE": cache} | ({} if compiled else {"NUMBA_CACHE_DIR": cache})
        return _watched(list(map(str, arguments)), os.environ | folders)


def _watched(arguments: list[str], environment: dict[str, str]) -> tuple[float, float]:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "speechecoc", *arguments],
        env=environment,
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.01 if time.perf_counter() - start < 2 else 0.2)
        except (psutil.Error, subprocess.TimeoutExpired):
            continue
    if process.returncode:
        raise SystemExit(f"failed: speechecoc {' '.join(arguments)}")
    return time.perf_counter() - start, peak / 1e9


def _timed(*arguments: object, compiled: bool = True) -> tuple[float, float]:
    return min(command(*arguments, compiled=compiled) for _ in range(REPEATS))


def _commands(scratch: Path) -> Iterator[tuple[str, float, float]]:
    manifest = data_folder() / "hillenbrand" / "segments.csv"
    word = manifest.parent / "audio" / "m01ae.flac"
    demo = ("run", "demo", "--out", scratch / "demo", "--overwrite")
    measure = ("--out", scratch / "m.csv", "--overwrite")
    yield "`--help`", *_timed("--help")
    yield "`recipes`", *_timed("recipes")
    yield "`cache`", *_timed("cache")
    yield "`plugins`", *_timed("plugins")
    yield "`plugins --check`", *command("plugins", "--check")
    yield "`inspect`, Hillenbrand", *_timed("inspect", manifest)
    yield "`run demo`, the first time", *command(*demo, compiled=False)
    yield "`run demo`", *_timed(*demo)
    yield "`measure`, one word", *_timed("measure", word, *measure)
    yield "`measure`, Hillenbrand", *_timed("measure", manifest, *measure)


def _recipes(scratch: Path) -> Iterator[list[object]]:
    data, talkers = data_folder(), scratch / "demo" / "synthetic" / "manifest.csv"
    word, vowels = data / "hillenbrand" / "audio" / "m01ae.flac", data / "hillenbrand/segments.csv"
    cases = [
        ("vowels", talkers),
        ("vowels", vowels),
        ("vowels", data / "emodb"),
        ("vowels-formants", vowels),
        ("vowels-normalized", vowels),
        ("words", data / "fsdd"),
        ("phone-frames", talkers),
        ("phone-frames-streaming", talkers),
        ("table", data / "tables" / "vowel.csv"),
        ("table", data / "tables" / "letter.csv"),
        ("table", data / "tables" / "isolet.csv.gz"),
    ]
    for recipe, corpus in cases:
        seconds, peak = command("run", recipe, "--data", corpus, "--out", scratch, "--overwrite")
        predict = ("predict", scratch / "model.onnx")
        alone = recipe not in ("table", "vowels-normalized")
        name = corpus.parent.name if corpus in (talkers, vowels) else corpus.name.partition(".")[0]
        one_word = _timed(*predict, word)[0] if alone else ""
        yield [f"`{recipe}`", name, seconds, peak, command(*predict, corpus)[0], one_word]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["command", "seconds", "peak GB"], _commands(Path(scratch)))
        header = ["recipe", "corpus", "`run`, s", "peak GB", "`predict` it, s", "one word, s"]
        print_table(header, _recipes(Path(scratch)))
