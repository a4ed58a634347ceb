"""Worker processes outlive a job, and must bring nothing of it to the next."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import pytest

import speechecoc as se
from speechecoc.host.parallel import map_tasks
from speechecoc.host.registry import registry

PLUGIN = """
import speechecoc as se

class Marked(se.SegmentExtractor):
    def segments(self, xp, audio, segments, rate):
        return {mark}

@se.hookimpl
def register_extractors(register):
    register("marked", Marked)
"""


@pytest.fixture(autouse=True)
def own_registry():
    registry.cache_clear()
    yield
    registry.cache_clear()


def on_workers(function, item):
    return set(map_tasks(function, [item] * 8, 2, "", processes=True))


def test_a_relative_path_starts_from_the_callers_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        Path("file").write_bytes(name.encode())
        assert on_workers(Path.read_bytes, Path("file")) == {name.encode()}


def test_workers_run_a_plugin_file_as_the_caller_loaded_it(tmp_path):
    def marks(plugin):
        return tuple(each.segments(*[0] * 4) for each in (plugin, se.make("extractor", "marked")))

    file = tmp_path / "marked.py"
    for mark in (1, 2):
        registry.cache_clear()  # A new program, with the same workers, as on a cluster.
        file.write_text(PLUGIN.format(mark=mark), encoding="utf-8")
        se.load_plugin(file)
        file.write_text(PLUGIN.format(mark=9), encoding="utf-8")
        assert on_workers(marks, se.make("extractor", "marked")) == {(mark, mark)}


@pytest.mark.parametrize("processes", [False, True])
def test_the_callers_joblib_backend_does_not_matter(processes):
    with joblib.parallel_config(backend="multiprocessing"):
        assert list(map_tasks(abs, [-1, -2, -3], 2, "", processes=processes)) == [1, 2, 3]


def test_a_worker_of_the_callers_starts_no_processes_of_its_own():
    def stays_inside():
        # It uses nothing of this module, which a worker may be unable to import.
        found = map_tasks(lambda _: os.getpid(), range(8), 2, "", processes=True)
        return set(found) == {os.getpid()}

    assert joblib.Parallel(2)([joblib.delayed(stays_inside)()]) == [True]


PARENT = """
import os, sys
from time import sleep
from speechecoc.host.parallel import map_tasks

def work(seconds):
    os.write(1, b"working\\n")
    sleep(seconds)

list(map_tasks(work, [float(sys.argv[1])] * 2, 2, "", processes=True))
sleep(600)
"""


def running(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


@pytest.mark.parametrize(("stop", "seconds"), [(signal.SIGTERM, "0"), (signal.SIGKILL, "600")])
def test_idle_and_busy_workers_end_with_a_killed_parent(stop, seconds):
    with subprocess.Popen([sys.executable, "-c", PARENT, seconds], stdout=-1) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"working\n"] * 2
        children = psutil.Process(parent.pid).children(recursive=True)
        assert len(running(children)) >= 2
        parent.send_signal(stop)
        deadline = time.monotonic() + 60
        while running(children) and time.monotonic() < deadline:
            time.sleep(0.05)
        survivors = running(children)
        for process in survivors:
            process.kill()
    assert not survivors
