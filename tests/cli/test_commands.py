import subprocess
import sys

import pandas as pd
import pytest


def test_demo_says_that_it_is_synthetic_and_what_to_do_next(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs" / "demo" / "figures").mkdir(parents=True)
    done = cli("run", "demo")
    assert done.ok and "synthetic" in done.out
    assert done.out.strip().endswith("speechecoc run vowels --data PATH")
    assert (tmp_path / "runs" / "demo-2" / "model.onnx").exists()


def test_help_imports_no_plugin_and_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "speechecoc", "--help"],
        capture_output=True,
        text=True,
    )
    assert "predict" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "speechecoc_builtin", "pydantic"))


def test_a_printed_recipe_is_the_listed_one(cli):
    assert "phone-frames-streaming" in cli("recipes").out
    assert "[features.mfcc]" in cli("recipes", "demo").out
    assert "Did you mean 'vowels'" in cli("recipes", "vowles").err


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (None, "no such file"),
        ("gone.wav,a\ngone.wav,e", "gone.wav"),
        ("bad.wav,a\nbad.wav,e", "bad.wav"),
        ("{good},a\n{good},a", "only one class"),
    ],
)
def test_an_unusable_corpus_gives_its_cause_and_writes_nothing(cli, talkers, tmp_path, rows, cause):
    manifest = tmp_path / "corpus.csv"
    (tmp_path / "bad.wav").write_bytes(b"not audio")
    if rows:
        text = rows.format(good=talkers.parent / "talker01.wav")
        manifest.write_text(f"audio,label\n{text}\n", encoding="utf-8")
    done = cli("run", "vowels", "--data", manifest, "--out", tmp_path / "out")
    assert not done.ok and cause in done.err and "corpus.csv" in done.err
    assert len(done.err) < 600 and not (tmp_path / "out").exists()


def test_nothing_is_overwritten_unasked(cli, segment_run, quick_recipe, talkers, tmp_path):
    assert "--overwrite" in cli("run", quick_recipe, "--data", talkers, "--out", segment_run).err
    out = tmp_path / "mine.csv"
    out.write_bytes(b"corrected")
    command = ("predict", segment_run / "model.onnx", talkers, "--out", out)
    assert "--overwrite" in cli(*command).err and out.read_bytes() == b"corrected"
    assert cli(*command, "--overwrite").ok and len(pd.read_csv(out)) == 144
