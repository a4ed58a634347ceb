"""A program that imports the package, or runs a job, finds its process as it left it."""

import os
import subprocess
import sys

PROGRAM = """
import gc, logging, os, signal, sys, warnings
from contextlib import suppress

# What these do when they are imported is their own affair.
import joblib, matplotlib, numba, numpy, onnxruntime, sklearn, threadpoolctl

def state():
    logs = [logging.getLogger(name) for name in ("", "speechecoc")]
    return {
        "collector": (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()),
        "switch interval": sys.getswitchinterval(),
        "streams": [(id(s), s.encoding, s.errors) for s in (sys.stdout, sys.stderr)],
        "logging": [(log.level, list(log.handlers), log.propagate) for log in logs],
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "hook": sys.excepthook,
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "path": list(sys.path),
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "pyplot": "matplotlib.pyplot" in sys.modules,
        "numpy": (numpy.geterr(), numpy.random.get_state()[1].tobytes()),
    }

def check(after):
    changed = [key for key, value in state().items() if value != before[key]]
    assert not changed, f"{after} changed {changed}"

before = state()
import speechecoc as se
from speechecoc.cli import main
from speechecoc.host import parallel
[getattr(se, name) for name in se.__all__]
check("importing")

recipe, corpus = sys.argv[1:]
parallel.SLOW_READING_SECONDS = 0
se.measure(corpus, out="python.csv", jobs=2)
check("measure")
for arguments, code in (
    (["run", recipe, "--data", corpus, "--out", "run", "--jobs", "1"], 0),
    (["predict", "run/model.onnx", corpus, "--out", "predicted.csv", "--jobs", "1"], 0),
    (["measure", "absent", "--out", "x.csv"], 1),
):
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as stop:
        assert stop.code == code
    check(arguments[0])
print("done")
"""
ASCII = {"PYTHONIOENCODING": "ascii"}


def test_nothing_process_wide_stays_changed(quick_recipe, talkers, tmp_path):
    command = [sys.executable, "-c", PROGRAM, quick_recipe, talkers]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | ASCII, capture_output=True)
    assert done.stdout.endswith(b"done\n"), done.stderr.decode()


def test_an_error_shows_ipa_and_a_latin_1_name_under_any_locale(tmp_path):
    name = "ə".encode() + b"caf\xe9"
    command = [sys.executable, "-m", "speechecoc", "measure", name, "--out", "x.csv"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | ASCII, capture_output=True)
    assert done.returncode == 1
    assert done.stderr.decode().startswith("error: əcaf%E9")
