import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import speechecoc as se

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data(needs):
    """The folder of public corpora."""
    return Path(
        needs(os.environ.get("SPEECHECOC_DATA"), "the corpora in SPEECHECOC_DATA")
    ).resolve()


@pytest.fixture(scope="session")
def needs():
    """Skips the test if a tool is absent, except in CI, where that is a failure."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("SPEECHECOC_NO_SKIP") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEECHECOC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process. An exception other than an exit fails the test."""

    def call(*arguments):
        from speechecoc.cli import main

        monkeypatch.setattr(sys, "argv", ["speechecoc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return SimpleNamespace(
            ok=not code, out=out, err=err + (code if isinstance(code, str) else "")
        )

    return call


@pytest.fixture(scope="session")
def talkers(tmp_path_factory):
    """The manifest of six synthetic talkers, each with one recording of 24 vowels."""
    folder = tmp_path_factory.mktemp("talkers")
    se.make("reader", "synthetic", talkers=6).read(folder)
    return folder / "manifest.csv"


@pytest.fixture(scope="session")
def quick_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "quick.toml"
    path.write_text(
        '[labels]\nselect = "vowels"\n[features.mfcc]\npoints = 4\npool = "parts"\n'
        "[transforms.standardize]\n[evaluation]\nfolds = 3\n",
        encoding="utf-8",
    )
    return path


@pytest.fixture(scope="session")
def segment_run(tmp_path_factory, talkers, quick_recipe):
    """The output folder of a small run on segments."""
    out = tmp_path_factory.mktemp("segments")
    se.run(quick_recipe, talkers, out=out)
    return out


@pytest.fixture(scope="session")
def frame_run(tmp_path_factory, talkers):
    """The output folder of the streaming recipe, with a quick learner."""
    out = tmp_path_factory.mktemp("frames")
    se.run(
        "phone-frames-streaming",
        talkers,
        out=out,
        settings={"learner": "linear", "augment": {}},
    )
    return out
