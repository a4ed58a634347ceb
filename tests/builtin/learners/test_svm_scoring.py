import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import SVC

import speechecoc as se
from speechecoc.xp.graph import trace

KERNELS = [
    {"kernel": "rbf"},
    {"kernel": "linear"},
    {"kernel": "poly", "degree": 5, "coef0": 1},
    {"kernel": "poly", "degree": 1},
]


def table(rows, classes):
    return make_classification(rows, 10, n_informative=8, n_classes=classes, random_state=0)


def fitted(x, y, code="all_pairs", **options):
    return se.ECOCClassifier(se.make("learner", "svm", **options), code).fit(x, y)


@pytest.fixture(scope="module")
def large():
    x, y = table(4000, classes=24)
    return fitted(x, y), x, y


@pytest.mark.parametrize("options", KERNELS, ids=str)
def test_scores_are_libsvms_in_numpy_and_in_onnx(options):
    x, y = table(400, classes=4)
    model = fitted(x[:350], y[:350], tolerance=1e-6, **options)
    libsvm = SVC(tol=1e-6, decision_function_shape="ovo", **options).fit(x[:350], y[:350])
    np.testing.assert_allclose(model.binary_scores(x), libsvm.decision_function(x), atol=2e-3)
    se.testing.assert_parity(model.model_.scorer.scores, x.astype(np.float32))


def test_scores_summed_over_groups_are_libsvms(large):
    model, x, y = large
    libsvm = SVC(decision_function_shape="ovo").fit(x, y)
    assert len(model.model_.scorer.groups) > 5
    expected = libsvm.decision_function(x[:200])
    np.testing.assert_allclose(model.binary_scores(x[:200]), expected, atol=5e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_groups_export_and_keep_the_dtype(large, dtype):
    model, x, _ = large
    block = np.vstack([x[:50], np.zeros((1, 10))]).astype(dtype)
    se.testing.assert_parity(model.model_.scorer.scores, block)
    assert model.binary_scores(block).dtype == dtype


def test_the_graph_holds_each_support_vector_once(large):
    model, x, _ = large
    graph = trace(
        lambda xp, x: {"scores": model.model_.scorer.scores(xp, x)}, {"x": (np.float32, ("n", 10))}
    )
    # A row needs its features, and a coefficient for each of the 23 columns of its class.
    assert graph.ByteSize() < 2.5 * 4 * len(x) * (10 + 23)


@pytest.mark.parametrize("rows", [400, 2100])
@pytest.mark.parametrize(
    "options",
    [{"C": 10}, {"gamma": 0.05, "C": 100}, {"kernel": "poly", "degree": 2, "C": 10}],
    ids=str,
)
def test_unscaled_features_lose_no_digits_in_float32(rows, options):
    x, y = table(rows, classes=3)
    x = (x * np.geomspace(0.002, 60, 10) + np.geomspace(0.02, 600, 10)).astype(np.float32)
    model = fitted(x, y, **options)
    expected = SVC(decision_function_shape="ovo", **options).fit(x, y).decision_function(x[:100])
    np.testing.assert_allclose(model.binary_scores(x[:100]), expected, atol=2e-2)
    se.testing.assert_parity(model.model_.scorer.scores, x[:100], tolerance=2e-4)


def test_a_huge_offset_changes_nothing():
    x, y = table(2100, classes=3)
    near, far = (fitted(x + shift, y, gamma=0.1).binary_scores(x + shift) for shift in (0, 1e6))
    np.testing.assert_allclose(far, near, atol=3e-3)


def test_a_row_scores_the_same_alone(large):
    x, y = table(500, classes=4)
    for model, rows, error in (fitted(x, y), x, 1e-12), (*large[:2], 1e-4):
        alone = np.vstack([model.binary_scores(row[None]) for row in rows[:5]])
        np.testing.assert_allclose(alone, model.binary_scores(rows[:99])[:5], rtol=0, atol=error)


def test_large_sums_that_cancel_keep_their_digits():
    x, _ = table(2600, classes=2)
    y = np.random.default_rng(0).integers(2, size=2600)
    model = fitted(x, y, C=10, gamma=0.01)
    expected = SVC(C=10, gamma=0.01).fit(x, y).decision_function(x[:100])
    np.testing.assert_allclose(model.binary_scores(x[:100])[:, 0], -expected, atol=5e-3)
    se.testing.assert_parity(model.model_.scorer.scores, x[:500].astype(np.float32), tolerance=2e-4)
