"""A whole experiment on Whisper's encoder against a script, and the exported model's speed.

Each contender is a new process, so imports count, and speechecoc starts with an empty feature
cache. It also calibrates, and writes its report and model. The weights are downloaded before the
clock runs.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

import speechecoc as se

from .commands import command
from .timing import best_of, data_folder, print_table

RECIPE = "phone-frames-pretrained"
TIMIT_TEST = ["dr2-faem0", "dr4-maeb0", "dr6-fapb0", "dr8-mbcg0"]
SETTINGS = ["labels.map=timit39", f"evaluation.test_speakers={json.dumps(TIMIT_TEST)}"]
LEARNERS = {
    "speechecoc, the script's learner": ['learner={name="discriminant", shrinkage=0.35}'],
    "speechecoc, the recipe as shipped": [],
}
SCRIPTS = {
    "padded": "script, audio padded to 30 s as transformers demands",
    "trimmed": "script, patched to take audio of any length",
}
RATE = 16_000


def _script_error(corpus: Path, mode: str) -> float:
    arguments = [sys.executable, "-m", "benchmarks.pretrained_script", corpus, mode, *TIMIT_TEST]
    return float(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout.split()[-1])


def _experiments(corpus: Path, out: Path) -> Iterator[list[object]]:
    # The recipe as shipped runs last, so that its model is the one kept.
    for name, learner in LEARNERS.items():
        options = [f"--set={setting}" for setting in SETTINGS + learner]
        ours, _ = command("run", RECIPE, "--data", corpus, "--out", out, "--overwrite", *options)
        error = json.loads((out / "metrics.json").read_bytes())["error"]
        yield [name, ours, f"{error:.2%}"]
    for mode, name in SCRIPTS.items():
        seconds, error = best_of(partial(_script_error, corpus, mode), repeats=1)
        yield [name, seconds, f"{error:.2%}"]


def _model_speeds(corpus: Path, path: Path) -> Iterator[list[object]]:
    sentences = [
        soundfile.read(each, dtype="float32")[0] for each in sorted(corpus.glob("*/*.flac"))
    ]
    model, audio = se.Model(path, threads=1), np.concatenate(sentences)
    for length in (4, 120):
        seconds, _ = best_of(partial(model.classify_frames, audio[: length * RATE], RATE))
        yield [length, length / seconds, path.stat().st_size / 1e6]


def main() -> None:
    corpus = data_folder() / "timit-sample"
    se.make("extractor", "whisper").provenance()
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        header = ["experiment", "seconds", "frame error"]
        print_table(header, _experiments(corpus, out))
        header = ["audio, s", "times real time, one thread", "model, MB"]
        print_table(header, _model_speeds(corpus, out / "model.onnx"))
