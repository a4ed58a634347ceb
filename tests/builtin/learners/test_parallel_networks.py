from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.datasets import make_blobs

import speechecoc as se
from speechecoc_builtin.learners import minimal_disturbance as online

ONE_VS_ALL = 2.0 * np.eye(4) - 1
DENSE = np.array([[1, 1, 1, 1, 1], [-1, -1, 1, 1, -1], [1, -1, -1, 1, 1], [-1, 1, -1, -1, 1.0]])


def solved(outputs, code, k, eta, metric):
    """The quadratic program (2) as the paper states it, by a general solver."""
    rivals = np.array([row for row in code if (row != code[k]).any()])
    normals = (code[k] - rivals) / np.linalg.norm(code[k] - rivals, axis=1, keepdims=True)
    r = (((0.5 + eta) * code[k] + (0.5 - eta) * rivals) * normals).sum(axis=1)
    inside = {"type": "ineq", "fun": lambda e: normals @ (outputs + e) - r}
    start = code[k] - outputs
    return minimize(lambda e: e @ (metric * e) / 2, start, constraints=inside, tol=1e-12).x


@given(st.integers(0, 10**6), st.integers(2, 9), st.integers(1, 12), st.floats(0, 0.5))
def test_the_dual_iteration_agrees_with_a_general_solver(seed, classes, columns, eta):
    rng = np.random.default_rng(seed)
    code = rng.choice([-1.0, 1.0], (classes, columns))
    code[1, 0] = -code[0, 0]
    outputs, metric = rng.normal(size=columns), rng.uniform(1, 4, columns)
    change = np.empty(columns)
    online.optimal_change(outputs, code, 0, eta, metric, change)
    np.testing.assert_allclose(change, solved(outputs, code, 0, eta, metric), atol=3e-3)


@given(st.integers(0, 10**6), st.floats(0.1, 8), st.floats(-4, 4))
def test_a_network_meets_its_target_even_when_saturated(seed, spread, target):
    sums = np.random.default_rng(seed).normal(0, spread, 3).astype(np.float32)
    shifts = np.empty(3)
    online.meet_target(sums, 2.0, target, shifts)
    assert 2 * np.tanh(sums + shifts).sum() == pytest.approx(target, abs=1e-3)


def one_step(targets, weight_metric=False):
    """Weights before and after one step on a row of class 0, and the outputs of each."""
    rng = np.random.default_rng(1)
    before = (rng.normal(size=(15, 4)) * np.repeat([0.1, 1, 0.3, 1, 0.5], 3)[:, None]).astype("f4")
    x, after, size = rng.normal(size=(1, 4)).astype("f4"), before.copy(), np.empty(1, "f4")
    first, allowed = np.zeros(1, np.int64), np.ones(1, bool)
    rule = (2.0, targets, 0.25, 0.0, weight_metric)
    assert online.train_pass(
        x, first, first, allowed, DENSE, after, before.copy(), size, 0, *rule
    ) == (1, 1)
    assert size[0] == pytest.approx(np.linalg.norm(after - before), rel=1e-4)
    outputs = [2 * np.tanh(w @ x[0]).reshape(5, 3).sum(axis=1) for w in (before, after)]
    return before.reshape(5, -1), after.reshape(5, -1), *outputs


def test_a_step_lands_on_the_target_of_each_kind():
    *_, old, new = one_step(online.OPTIMAL)
    np.testing.assert_allclose(new - old, solved(old, DENSE, 0, 0.25, 1), atol=2e-3)
    np.testing.assert_allclose(one_step(online.BINARY)[3], DENSE[0], atol=2e-3)
    np.testing.assert_allclose(one_step(online.SIGNS)[3], np.where(old > 0, old, 1), atol=2e-3)


def test_the_weight_metric_is_equation_9_from_a_trial_step():
    before, trial, old, tried = one_step(online.OPTIMAL)
    # A network that the trial leaves alone does not count here: its output stays as it is.
    ratio = np.linalg.norm(trial - before, axis=1) / np.maximum(np.abs(tried - old), 1e-9)
    ratio[ratio == 0] = 1e3
    metric = (1 + ratio / np.linalg.norm(before, axis=1)) ** 2
    new = one_step(online.OPTIMAL, weight_metric=True)[3]
    np.testing.assert_allclose(new - old, solved(old, DENSE, 0, 0.25, metric), atol=2e-3)
    assert np.abs(new - tried).max() > 0.01


@pytest.mark.parametrize("code", [ONE_VS_ALL, DENSE, np.array([[1], [-1], [-1], [1]])])
@pytest.mark.parametrize("targets", ["optimal", "binary", "signs"])
def test_it_fits_classes_that_no_plane_separates(code, targets):
    corners = [[500, 0], [500, 40], [540, 0], [540, 40]]
    x, y = make_blobs(200, centers=corners, cluster_std=3, random_state=0)
    learner = se.make("learner", "parallel_networks", targets=targets)
    scores = learner.fit(se.Examples(x, y), code, 1).scores(se.NUMPY, x)
    assert (code[(scores @ code.T).argmax(axis=1)] == code[y]).all()


def test_weights_decide_between_rows_that_conflict():
    examples = se.Examples(np.ones((40, 2)), np.arange(40) % 2)
    learner = se.make("learner", "parallel_networks", max_passes=20)
    for heavy in (0, 1):
        weighted = replace(examples, weights=np.where(examples.y == heavy, 20.0, 1))
        score = learner.fit(weighted, np.array([[-1], [1]]), 1).scores(se.NUMPY, examples.x)
        assert (score > 0).all() == heavy


def test_it_is_repeatable_and_exports():
    x, y = make_blobs(80, centers=4, random_state=0)
    learner = se.make("learner", "parallel_networks", metric="weights", max_passes=5)
    first, second = (learner.fit(se.Examples(x, y), DENSE, 1) for _ in range(2))
    np.testing.assert_array_equal(first.weights, second.weights)
    se.testing.assert_parity(first.scores, x.astype(np.float32))


def test_a_code_with_zeros_is_refused():
    with pytest.raises(se.InputError, match="without zeros"):
        se.ECOCClassifier("parallel_networks", "all_pairs").fit(np.eye(3), [0, 1, 2])


@pytest.mark.parametrize(
    "decoder", ["hamming", "laplacian", {"name": "loss_weighted", "loss": "hamming"}]
)
@pytest.mark.parametrize(
    "learner", ["parallel_networks", {"name": "per_column", "learner": "parallel_networks"}]
)
def test_optimal_targets_with_hard_decisions_are_refused_before_training(
    learner, decoder, monkeypatch
):
    monkeypatch.delattr(type(se.make("learner", "parallel_networks")), "train")
    with pytest.raises(se.InputError, match=r"only the sign.*euclidean"):
        se.ECOCClassifier(learner, "one_vs_all", decoder).fit(np.eye(3), np.arange(3))


@pytest.mark.parametrize(("targets", "classes"), [("binary", 3), ("signs", 3), ("optimal", 2)])
def test_targets_that_fix_the_signs_may_be_decoded_by_them(targets, classes):
    x, y = np.eye(classes), np.arange(classes)
    learner = se.make("learner", "parallel_networks", targets=targets)
    assert se.ECOCClassifier(learner, "one_vs_all", "hamming").fit(x, y).score(x, y) == 1


def test_the_training_error_is_right_for_a_code_of_many_columns():
    x, y = np.eye(3), np.arange(3)
    code = np.tile(2 * np.eye(3, dtype=np.int8) - 1, 50)
    networks = se.make("learner", "parallel_networks").fit(se.Examples(x, y), code, 1)
    assert networks.error(se.Examples(x, y), code) == 0
    assert networks.error(se.Examples(x, np.array([0, 1, 0])), code) == pytest.approx(1 / 3)
