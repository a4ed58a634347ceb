"""Worker processes outlive a job, and must bring nothing of it to the next."""

from pathlib import Path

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
