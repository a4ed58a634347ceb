"""A model's graph is its scorer's followed by its decoder's. Tracing is slow, so each half is
traced once, and every combination runs the one on the other's output in onnxruntime."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import onnxruntime
import pytest

import speechecoc as se
from speechecoc.ecoc.matrix import build_code
from speechecoc.ecoc.model import check_decoder
from speechecoc.host.registry import registry
from speechecoc.xp.graph import trace

LABELS = ["aa", "ih", "iy", "uw"]
Y = np.arange(48) % 4
X, NEW = (
    (np.eye(4)[Y] + np.random.default_rng(seed).normal(0, 0.3, (48, 4))).astype(np.float32)
    for seed in (0, 1)
)
OPTIONS = {
    "grouped": {"groups": {"high": ["ih", "iy", "uw"], "front": [["ih", "iy"], ["uw"]]}},
    "stacked": {"steps": 30, "penalty": 1},
    "coupling": {"steps": 2},
    "network": {"hidden": [8]},
    "sklearn": {"estimator": "LinearDiscriminantAnalysis"},
}


def plugin(kind, name):
    return se.make(kind, name, **OPTIONS.get(name, {}))


@cache
def matrix(code):
    """As nested tuples, so that codes that coincide for four classes share their graphs."""
    return tuple(map(tuple, build_code(plugin("code", code), LABELS, se.Examples(X, Y))))


def is_valid(code, decoder, learner):
    try:
        check_decoder(
            plugin("learner", learner), plugin("decoder", decoder), np.array(matrix(code))
        )
        plugin("learner", learner).check(np.array(matrix(code)))
    except se.InputError:
        return False
    return True


def session(function, width):
    graph = trace(function, {"x": (np.float32, ("rows", width))})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return graph, onnxruntime.InferenceSession(graph.SerializeToString(), options)


@cache
def binary_scores(code, learner):
    """From NumPy and from onnxruntime."""
    scorer = plugin("learner", learner).fit(se.Examples(X, Y), np.array(code), 1)
    graph, runner = session(lambda xp, x: {"scores": scorer.scores(xp, x)}, X.shape[1])
    assert learner == "sklearn" or not any(node.domain for node in graph.graph.node)
    return scorer.scores(se.NUMPY, NEW), runner.run(None, {"x": NEW})[0]


@cache
def classifier(code):
    return se.ECOCClassifier(code=code, calibrate=True).fit(X, Y)


@cache
def decoding(code, decoder):
    model = classifier(code).with_decoder(plugin("decoder", decoder)).model_

    def decide(xp, x):
        label, log_probabilities = replace(model, scorer=Unchanged()).decide(xp, x)
        return {"label": label, "probabilities": xp.exp(log_probabilities)}

    graph, runner = session(decide, len(code[0]))
    assert not any(node.domain for node in graph.graph.node)
    return decide, runner


class Unchanged:
    def scores(self, xp, x):
        return x


EVERY = itertools.product(*map(registry().names, ("code", "decoder", "learner")))


@pytest.mark.parametrize(("code", "decoder", "learner"), [c for c in EVERY if is_valid(*c)])
def test_onnx_gives_the_same_labels_and_probabilities(code, decoder, learner):
    scores, exported_scores = binary_scores(matrix(code), learner)
    np.testing.assert_allclose(exported_scores, scores, rtol=1e-3, atol=1e-4)
    decide, runner = decoding(matrix(code), decoder)
    expected = decide(se.NUMPY, scores)
    label, probabilities = runner.run(None, {"x": exported_scores.astype(np.float32)})
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-3)
    best, second = np.sort(probabilities, axis=1).T[:-3:-1]
    # Near-ties may go either way, but exact ties of votes must not.
    counts_votes = decoder in ("hamming", "dag", "laplacian")
    clear = (best - second > 1e-3) | ((best == second) & counts_votes)
    assert clear.mean() > 0.5
    np.testing.assert_array_equal(label[clear], expected["label"][clear])
