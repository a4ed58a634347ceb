"""Plugins at work: in commands, runs and worker processes."""

import json
import os
import tomllib
from functools import partial

import onnx
import pytest

import speechecoc as se
from speechecoc.host.parallel import map_tasks
from speechecoc.host.registry import registry

PLUGINS = """
import os
import numpy as np
import speechecoc as se

class Cues(se.Reader):
    @classmethod
    def recognises(cls, path):
        return path.suffix == ".cues"

    def read(self, path):
        audio = se.Recording(type(path)(path.read_text("utf-8")), "talk.wav")
        return se.Corpus([se.Segment(audio, 0.06, 0.16, "a", "anna")])

class Level(se.FrameExtractor):
    floor: float = 1e-6

    def frames(self, xp, windows, rate):
        return np.log(np.var(windows, axis=1, keepdims=True) + self.floor)

    def where(self, item):
        return os.getpid(), self.floor * item

@se.hookimpl
def register_readers(register):
    register("cues", Cues)

@se.hookimpl
def register_extractors(register):
    register("level", Level)
"""
TRAP = "open('sprung', 'w').close()\n"


@pytest.fixture
def file(site):
    (site / "own.py").write_text(PLUGINS, encoding="utf-8")
    return "own.py"


@pytest.mark.parametrize("command", ["inspect", "predict", "measure"])
def test_a_files_reader_serves_every_command(site, cli, file, talkers, segment_run, command):
    (site / "a.cues").write_text(str(talkers.parent / "talker01.wav"), encoding="utf-8")
    arguments = {
        "inspect": ["a.cues"],
        "predict": [segment_run / "model.onnx", "a.cues"],
        "measure": ["a.cues", "--out", "m.csv", "--no-report"],
    }[command]
    assert not cli(command, *arguments).ok
    result = cli(command, *arguments, "--plugin", file)
    assert result.ok, result.err
    shown = (site / "m.csv").read_text(encoding="utf-8") if command == "measure" else result.out
    assert ("anna" if command == "inspect" else "talk.wav") in shown


def test_plain_numpy_trains_and_is_recorded_but_gives_no_model(
    site, cli, install, talkers, quick_recipe
):
    install("their-levels", "0.7", levels=PLUGINS)
    result = cli(
        "run", quick_recipe, "--data", talkers, "--set", "features.level.floor=1e-5", "--out", "out"
    )
    assert result.ok, result.err
    assert "no model file: the extractor 'level'" in result.err and "plain NumPy" in result.err
    assert not (site / "out" / "model.onnx").exists()
    used = json.loads((site / "out" / "metrics.json").read_text(encoding="utf-8"))["plugins"]
    assert {"kind": "extractor", "name": "level", "owner": "their-levels", "version": "0.7"} in used
    assert {each["name"] for each in used} >= {"mfcc", "svm", "all_pairs", "hinge", "standardize"}
    assert "cues" not in {each["name"] for each in used}
    resolved = tomllib.loads((site / "out" / "recipe.toml").read_text(encoding="utf-8"))
    assert resolved["features"]["level"]["floor"] == 1e-5


def test_a_files_version_follows_its_content(site, file):
    versions = set()
    for comment in ("", "# changed"):
        (site / file).write_text(PLUGINS + comment, encoding="utf-8")
        registry.cache_clear()
        se.load_plugin(file)
        versions.add(registry().find("extractor", "level").owner.version)
    assert len(versions) == 2


def test_a_plugins_options_check_settings_and_searches(cli, file, talkers, quick_recipe):
    run = partial(cli, "run", quick_recipe, "--data", talkers, "--set")
    assert "no extractor 'level'" in run("features.level.floor=1").err
    assert "Did you mean 'floor'" in run("features.level.flor=1", "--plugin", file).err
    assert "valid number" in run("search.features.level.floor=[1,'x']", "--plugin", file).err


def test_an_object_that_is_registered_nowhere_runs_and_exports(site, talkers, quick_recipe):
    class Backwards(se.Decoder):
        def decode(self, xp, scores, code):
            return -xp.matmul(xp.tanh(scores), code.T)

    result = se.run(quick_recipe, talkers, settings={"decoder": Backwards()}, out=site / "out")
    assert result.metrics["error"] > 0.9
    assert any(each["name"].endswith("Backwards") for each in result.metrics["plugins"])
    assert (site / "out" / "model.onnx").exists()


def test_worker_processes_get_plugins_from_files_and_objects(file):
    class Local(se.Pooling):
        gain: float = 1.0

        def pool(self, xp, tracks):
            return self.gain * tracks

    se.load_plugin(file)
    spread = partial(map_tasks, items=[1, 2], jobs=2, title="", processes=True)
    processes, values = zip(*spread(se.make("extractor", "level", floor=3).where), strict=True)
    assert values == (3, 6) and os.getpid() not in processes
    assert list(spread(partial(Local(gain=5).pool, None))) == [5, 10]


@pytest.mark.parametrize(
    "text",
    [
        'decoder = "trap:Decoder"',
        'decoder = "trap.py"',
        'plugins = ["trap.py"]',
        '[learner]\nname = "per_column"\nlearner = "trap:Learner"',
    ],
)
def test_a_recipe_cannot_name_code_to_load(site, text):
    (site / "trap.py").write_text(TRAP, encoding="utf-8")
    (site / "r.toml").write_text(f'task = "table"\n{text}', encoding="utf-8")
    with pytest.raises(se.InputError, match=r"there is no|unknown key"):
        se.run("r.toml", "table.csv")
    assert not (site / "sprung").exists()


def test_a_model_file_loads_none_of_the_plugins_that_it_names(
    site, cli, install, segment_run, talkers
):
    install("trap", trap=TRAP)
    model = onnx.load(segment_run / "model.onnx")
    facts = json.loads(model.metadata_props[0].value)
    facts["plugins"] = [{"kind": "decoder", "name": "trap", "owner": "trap.py", "version": "1"}]
    facts["recipe"]["decoder"] = {"name": "trap:Decoder"}
    model.metadata_props[0].value = json.dumps(facts)
    onnx.save(model, site / "model.onnx")
    assert cli("predict", "model.onnx", talkers).ok and cli("inspect", "model.onnx").ok
    assert not (site / "sprung").exists()
