"""A whole vowel experiment, from audio files to a cross-validated error, against a script.

Each contender is a new process, so imports count, and speechecoc starts with an empty cache.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from joblib import cpu_count

from .timing import best_of, data_folder, print_table

# The features and classifier of `vowel_scripts`.
SAME_FEATURES = """
decoder = "hinge"
known = false
[features.duration]
scale = "log"
[features.pitch]
points = 8
values = ["F0"]
scale = "log"
fill = true
pool = { name = "dct", terms = 1 }
[features.formants]
points = 5
ceiling_hz = 5500
values = ["F1", "F2", "F3"]
scale = "log"
fill = true
pool = "at"
[features.mfcc]
points = 10
pool = "parts"
[transforms.standardize]
[learner]
name = "svm"
C = 10
"""
RUN = "import sys, speechecoc; print(speechecoc.run(*sys.argv[1:]).metrics['error'])"


def _error(arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | {"SPEECHECOC_CACHE": cache},
            stdout=subprocess.PIPE,
            check=True,
        )
    return float(done.stdout.split()[-1])


def main() -> None:
    manifest = str(data_folder() / "hillenbrand" / "segments.csv")
    script = ["-m", "benchmarks.vowel_scripts", manifest]
    cores = str(cpu_count())
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder, "same.toml")
        recipe.write_text(SAME_FEATURES, encoding="utf-8")
        contenders = {
            "speechecoc, the script's features, calibrated": ["-c", RUN, str(recipe), manifest],
            f"script, {cores} processes, calibrated": [*script, cores, "probabilities"],
            f"script, {cores} processes, labels only": [*script, cores],
            "script, 1 process, labels only": [*script, "1"],
            "speechecoc, the `vowels` recipe": ["-c", RUN, "vowels", manifest],
        }
        timings = (
            (name, *best_of(partial(_error, arguments), enough_seconds=10))
            for name, arguments in contenders.items()
        )
        print_table(
            ["experiment", "seconds", "error"],
            ([name, seconds, f"{error:.1%}"] for name, seconds, error in timings),
        )
