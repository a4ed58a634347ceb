import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import speechecoc as se
from speechecoc_builtin.learners.minibatch import descent

SMALL = {"linear": {}, "nystrom": {"landmarks": 40}, "network": {"hidden": [24, 24]}}
TERNARY = np.array([[1, 1, 0, -1], [-1, 0, 1, 1], [0, -1, -1, 1], [-1, 1, 0, 0]], np.int8)
BINARY = np.array([[1], [-1]], np.int8)
every_learner = pytest.mark.parametrize("name", SMALL)


def fit(name, examples, code=TERNARY, jobs=1, **options):
    return se.make("learner", name, **SMALL[name] | options).fit(examples, code, jobs)


def blobs(rows=200, spread=0.3):
    centres = [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4]]
    return se.Examples(*make_blobs(rows, centers=centres, cluster_std=spread, random_state=0))


@every_learner
def test_each_column_learns_its_own_sides(name):
    examples = blobs()
    scores = fit(name, examples).scores(se.NUMPY, examples.x)
    sides = TERNARY[examples.y]
    assert (np.sign(scores) == sides)[sides != 0].all()


def test_linear_is_weighted_logistic_regression_on_the_rows_of_each_column():
    examples = blobs(spread=2.5)
    x = examples.x @ [[1, 0.8, 0], [0, 1, 50], [0, 0, 100]]
    weights = np.random.default_rng(0).uniform(0.2, 3, len(x))
    scores = fit("linear", se.Examples(x, examples.y, weights), C=0.1).scores(se.NUMPY, x)
    for column, sides in enumerate(TERNARY[examples.y].T):
        rows = sides != 0
        peer = LogisticRegression(C=0.1, tol=1e-8).fit(scale(x)[rows], sides[rows], weights[rows])
        np.testing.assert_allclose(
            2 * scores[:, column], peer.decision_function(scale(x)), atol=0.01
        )


@pytest.mark.parametrize("name", ["nystrom", "network"])
def test_curved_boundaries_generalise(name):
    x, y = make_circles(600, noise=0.08, factor=0.4, random_state=0)
    scores = fit(name, se.Examples(x[:200], y[:200]), BINARY).scores(se.NUMPY, x[200:])
    assert np.mean((scores[:, 0] < 0) == y[200:]) > 0.98


@every_learner
def test_weights_set_the_odds_of_conflicting_labels(name):
    x, y = np.repeat([[0.0], [1.0]], 100, axis=0), np.tile([0, 1], 100)
    weights = np.where(y == x[:, 0], 8.0, 2.0)
    scorer = fit(name, se.Examples(x, y, weights), BINARY)
    odds = np.exp(2 * scorer.scores(se.NUMPY, np.array([[0.0], [1.0]])))
    np.testing.assert_allclose(odds[:, 0], [4, 1 / 4], rtol=0.15)


@every_learner
def test_lazy_rows_and_threads_change_nothing(name):
    examples = blobs(600)
    lazy = replace(examples, x=se.LazyRows(examples.x.__getitem__, len(examples)))
    np.testing.assert_array_equal(
        fit(name, lazy, jobs=2).scores(se.NUMPY, examples.x),
        fit(name, examples).scores(se.NUMPY, examples.x),
    )


@every_learner
def test_many_rows_never_exist_whole_and_fit_in_the_stated_memory(name):
    rows, features = 400_000, 64
    y = np.arange(rows) % 2
    pool = np.random.default_rng(0).normal(size=(1000, features)).astype(np.float32)
    examples = se.Examples(se.LazyRows(lambda index: pool[index % 1000], rows), y)
    fit(name, blobs(20))  # Compiling is not part of the estimate.
    learner = se.make("learner", name, epochs=0.1, **SMALL[name])
    tracemalloc.start()
    learner.fit(examples, BINARY, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < learner.memory_bytes(rows, features, BINARY) < 4 * rows * features


@pytest.mark.parametrize("options", [{}, {"mixup": 0.3}, {"hidden": []}])
def test_skipping_the_zeros_of_a_code_trains_the_same_network(monkeypatch, options):
    examples, results = blobs(spread=2), []
    monkeypatch.setattr(descent, "LEAST_STEPS", 30)
    for share in (0, 1):
        monkeypatch.setattr(descent, "SPARSE_BELOW", share)
        results.append(fit("network", examples, **options).scores(se.NUMPY, examples.x))
    np.testing.assert_allclose(*results, atol=1e-3)


@every_learner
def test_one_row_a_class_and_constant_features(name):
    x = np.hstack([np.eye(4), np.full((4, 2), 7.0)])
    scores = fit(name, se.Examples(x, np.arange(4))).scores(se.NUMPY, x)
    assert (np.sign(scores) == TERNARY)[TERNARY != 0].all()
    alike = fit(name, se.Examples(np.ones((4, 6)), np.arange(4)))
    assert np.isfinite(alike.scores(se.NUMPY, x)).all()


@every_learner
def test_exports_with_features_far_from_zero(name):
    examples = blobs(spread=2)
    x = 30 * examples.x + 5000
    scorer = fit(name, se.Examples(x, examples.y))
    for dtype in (np.float32, np.float64):
        se.testing.assert_parity(scorer.scores, np.vstack([x, np.zeros(3)]).astype(dtype))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_is_reported():
    with pytest.raises(se.InputError, match="learning_rate"):
        fit("network", blobs(), learning_rate=1e4)
