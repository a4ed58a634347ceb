"""The deployment page's examples, run by the programs that they are for."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from rapidfuzz.distance import Levenshtein

import speechecoc as se
from speechecoc import runtime

EXAMPLES = Path(__file__).parents[2] / "examples"


def output(*command, **options):
    environment = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, **options
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.fixture
def bare_python(needs):
    return needs(
        os.environ.get("SPEECHECOC_BARE_PYTHON"),
        "a Python with only numpy and the oldest onnxruntime",
    )


def test_a_segment_model_runs_on_the_oldest_onnxruntime_alone(bare_python, segment_run, talkers):
    model, path = segment_run / "model.onnx", talkers.parent / "talker01.wav"
    printed = json.loads(
        output(bare_python, EXAMPLES / "classify_segments.py", model, path, "0.05", "0.2")
    )
    expected = se.Model(model).classify_segments(*soundfile.read(path), [[0.05, 0.2]])
    np.testing.assert_allclose(printed["probabilities"], expected["probabilities"][0], atol=1e-4)


def test_the_runtime_streams_when_copied_out(bare_python, frame_run, talkers, tmp_path):
    shutil.copy(runtime.__file__, tmp_path)
    audio, rate = soundfile.read(talkers.parent / "talker01.wav", dtype="float32")
    np.save(tmp_path / "audio.npy", audio)
    script = (
        "import sys, numpy, runtime; stream = runtime.Model(sys.argv[1]).stream(16000);"
        "chunks = numpy.array_split(numpy.load('audio.npy'), 9);"
        "parts = [*map(stream.feed, chunks), stream.flush()];"
        "numpy.save('out.npy', numpy.concatenate([part['probabilities'] for part in parts]))"
    )
    output(bare_python, "-c", script, frame_run / "model.onnx", cwd=tmp_path)
    expected = se.Model(frame_run / "model.onnx").classify_frames(audio, rate)["probabilities"]
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-3)


def test_kaldis_decoder_errs_as_often_as_the_built_in_viterbi(frame_run, talkers, tmp_path):
    model = frame_run / "model.onnx"
    for name in ("out.ark", "out.ctm"):
        se.predict(model, [talkers], tmp_path / name)
    lines = output(sys.executable, EXAMPLES / "decode_with_kaldi.py", model, tmp_path / "out.scp")
    kaldi = {key: phones for key, *phones in map(str.split, lines.splitlines())}
    ours = pd.read_csv(tmp_path / "out.ctm", sep=" ", header=None).groupby(0)[4].agg(list)
    truth = {
        Path(audio).stem: ["sil", *(phone for label in labels for phone in (label, "sil"))]
        for audio, labels in pd.read_csv(talkers).groupby("audio").label
    }
    errors = [
        np.mean([Levenshtein.distance(truth[k], found[k]) / len(truth[k]) for k in truth])
        for found in (kaldi, ours)
    ]
    assert abs(errors[0] - errors[1]) <= 0.01 and errors[0] < 0.5


def test_onnxruntime_web_gets_pythons_scores(needs, frame_run, talkers, tmp_path):
    installed = (EXAMPLES / "node_modules" / "onnxruntime-web").exists()
    node = needs(
        installed and shutil.which("node"), "Node, and onnxruntime-web installed in examples/"
    )
    audio, rate = soundfile.read(talkers.parent / "talker01.wav", dtype="float32")
    audio.tofile(tmp_path / "samples.f32")
    printed = json.loads(
        output(
            node, EXAMPLES / "score_frames.mjs", frame_run / "model.onnx", tmp_path / "samples.f32"
        )
    )
    expected = se.Model(frame_run / "model.onnx").classify_frames(audio, rate)["log_likelihood"]
    np.testing.assert_allclose(np.reshape(printed["scores"], printed["shape"]), expected, atol=1e-2)
