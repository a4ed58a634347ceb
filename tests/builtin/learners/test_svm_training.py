import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC

import speechecoc as se
from speechecoc_builtin.learners.svm.rows import Rows

pytestmark = pytest.mark.filterwarnings("error")

RBF = {"kernel": "rbf", "gamma": 0.2, "C": 10}
QUARTIC = {"kernel": "poly", "degree": 4, "gamma": 1, "coef0": 1}
KERNELS = [RBF, {"kernel": "linear"}, {"kernel": "poly", "degree": 3, "gamma": 0.1, "coef0": 0.5}]
TERNARY = np.array([[1, 1, 0, 1], [-1, 0, 1, 1], [0, -1, -1, -1], [1, -1, 0, 0], [-1, 0, 1, -1]])


def blobs(rows, classes=5, features=6, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return 1.2 * rng.normal(size=(classes, features))[y] + rng.normal(size=(rows, features)), y


def code_named(name, y):
    return se.make("code", name).matrix(list(map(str, np.unique(y))), None)


def classifier(code="all_pairs", n_jobs=1, **options):
    return se.ECOCClassifier(se.make("learner", "svm", **options), code, "hamming", n_jobs=n_jobs)


def objective(x, beta, options):
    gram = pairwise_kernels(x, metric=options["kernel"], filter_params=True, **options)
    return np.abs(beta).sum() - beta @ gram @ beta / 2


def assert_as_good_as_libsvm(x, y, code, options, weights=None, **own):
    learner = se.make("learner", "svm", **options, **own)
    rows = Rows.of(se.Examples(x, y, weights), jobs=2)
    solutions = learner.solve(learner.kernel_for(rows), rows, code)
    for column, solution in zip(code.T, solutions, strict=True):
        kept = column[y] != 0
        libsvm = SVC(**options).fit(
            x[kept], column[y][kept], None if weights is None else weights[kept]
        )
        assert solution.converged
        assert abs(solution.beta.sum()) <= 1e-9 * np.abs(solution.beta).sum()
        alpha = solution.beta * column[rows.y[solution.support]]
        assert (alpha > 0).all()
        assert (alpha <= learner.C * rows.weights[solution.support]).all()
        assert objective(rows[solution.support], solution.beta, options) == pytest.approx(
            objective(libsvm.support_vectors_, libsvm.dual_coef_[0], options), rel=1e-4
        )


@pytest.mark.parametrize("options", KERNELS, ids=lambda options: options["kernel"])
@pytest.mark.parametrize("rows", [150, 2100])
@pytest.mark.parametrize("code", ["all_pairs", "ternary"])
def test_objective_is_libsvms(options, rows, code):
    x, y = blobs(rows)
    assert_as_good_as_libsvm(x, y, TERNARY if code == "ternary" else code_named(code, y), options)


def test_many_short_columns_reach_the_optimum():
    x, y = blobs(1200, classes=8)
    assert_as_good_as_libsvm(x, y, code_named("all_pairs", y), RBF, memory_mb=4)


def test_ternary_columns_reach_the_optimum_from_the_cache():
    assert_as_good_as_libsvm(*blobs(2100), TERNARY, RBF, memory_mb=4)


def test_dense_columns_reach_the_optimum():
    x, y = blobs(2100, classes=4, features=200)
    code = np.array([[1, 1, 1, -1], [1, -1, -1, 1], [-1, 1, -1, 1], [-1, -1, 1, 1]])
    assert_as_good_as_libsvm(x / 4, y, code, RBF | {"gamma": 0.02})


@pytest.mark.parametrize("rows", [200, 2100])
@pytest.mark.parametrize("C", [10, 1e6])
def test_duplicate_rows_and_conflicting_labels(rows, C):
    x, y = blobs(rows, classes=3)
    x, y = np.vstack([x, x[:60], x[40:80]]), np.concatenate([y, y[:60], (y[40:80] + 1) % 3])
    assert_as_good_as_libsvm(x, y, code_named("all_pairs", y), RBF | {"C": C, "gamma": 1})


@pytest.mark.parametrize("code", ["all_pairs", "one_vs_all"])
def test_a_class_of_one_example(code):
    x, y = blobs(1300, classes=2)
    y[7] = 2
    assert_as_good_as_libsvm(x, y, code_named(code, y), RBF)


def test_degree_four_on_hundreds_of_features():
    x, y = blobs(2100, classes=6, features=300)
    assert_as_good_as_libsvm(minmax_scale(x), y, code_named("all_pairs", y)[:, :4], QUARTIC)


def test_sample_weights_scale_each_rows_cost():
    x, y = blobs(900)
    assert_as_good_as_libsvm(x, y, TERNARY, RBF, np.random.default_rng(0).uniform(0.01, 5, 900))


def test_a_cache_smaller_than_the_support_changes_no_optimum():
    x, _ = blobs(2400)
    y = np.random.default_rng(0).integers(2, size=2400)
    assert_as_good_as_libsvm(x, y, np.array([[1], [-1]]), RBF | {"C": 1}, memory_mb=1)


@given(st.integers(0, 10**6), st.integers(4, 60), st.sampled_from(KERNELS))
def test_rows_on_a_coarse_grid_reach_the_optimum(seed, rows, options):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(3, size=(rows, 2)).astype(float), np.arange(rows) % 3
    assert_as_good_as_libsvm(x, y, code_named("one_vs_all", y), options | {"C": 3})


@pytest.mark.parametrize(
    ("table", "rows", "scaling", "options"),
    [
        ("vowel.csv", 528, minmax_scale, QUARTIC),
        ("letter.csv", 4000, scale, {"kernel": "rbf", "gamma": 1 / 16, "C": 10}),
    ],
)
def test_labels_are_libsvms_on_public_data(data, table, rows, scaling, options):
    frame = pd.read_csv(data / "tables" / table)[: rows + 2000]
    x, y = scaling(frame.select_dtypes("number").to_numpy(float)), frame.label.to_numpy()
    ours, theirs = (
        model.fit(x[:rows], y[:rows]).predict(x[rows:])
        for model in (classifier(**options), SVC(**options))
    )
    assert np.mean(ours == theirs) >= 0.998


@pytest.mark.parametrize(
    ("ours", "theirs"), [(None, None), ("balanced", "balanced"), ([1, 5, 0.2], {1: 5, 2: 0.2})]
)
def test_class_weights_and_default_gamma_mean_what_they_do_in_scikit_learn(ours, theirs):
    x, y = blobs(300, classes=6)
    x, y = 40 * x + 100, np.minimum(y, 2)
    libsvm = SVC(class_weight=theirs, tol=1e-6, decision_function_shape="ovo").fit(x, y)
    scores = classifier(class_weight=ours, tolerance=1e-6).fit(x, y).binary_scores(x)
    np.testing.assert_allclose(scores, libsvm.decision_function(x), atol=1e-4)


def test_integer_weights_are_exactly_repeated_rows_in_any_order():
    x, y = blobs(700)
    rng = np.random.default_rng(0)
    counts = rng.integers(4, size=700)
    repeated = rng.permutation(np.repeat(np.arange(700), counts))
    weighted = classifier(class_weight="balanced").fit(x, y, sample_weight=counts)
    plain = classifier(class_weight="balanced").fit(x[repeated], y[repeated])
    np.testing.assert_array_equal(weighted.binary_scores(x), plain.binary_scores(x))


@pytest.mark.parametrize("code", ["all_pairs", "one_vs_all"])
def test_threads_do_not_change_the_model(code):
    x, y = blobs(4500)
    one, two = (classifier(code, jobs).fit(x, y).model_.scorer for jobs in (1, 2))
    np.testing.assert_array_equal(one.scores(se.NUMPY, x), two.scores(se.NUMPY, x))


@pytest.mark.parametrize("code", ["all_pairs", "one_vs_all"])
def test_memory_stays_within_the_estimate_when_the_matrix_does_not_fit(code):
    x, y = blobs(6000, classes=4)
    model = classifier(code, memory_mb=30)
    model.fit(x[:2100], y[:2100])
    tracemalloc.start()
    model.fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= model.learner.memory_bytes(6000, 6, model.code_) < 4 * 6000**2 / 2


@pytest.mark.parametrize("rows", [200, 1500])
def test_a_hopeless_problem_ends_with_a_warning(rows):
    x, y = blobs(rows, classes=2, features=2)
    model = classifier(kernel="linear", C=1e15, max_steps=20_000)
    with pytest.warns(ConvergenceWarning, match="1 of 1 columns"):
        model.fit(1e4 * x, np.random.default_rng(0).permutation(y))
    assert np.isfinite(model.binary_scores(x)).all()


def test_a_tolerance_below_rounding_ends_with_a_warning():
    with pytest.warns(ConvergenceWarning):
        classifier(tolerance=1e-300, max_steps=50_000).fit(*blobs(100, classes=2))


def test_an_indefinite_kernel_ends():
    x, y = blobs(700, classes=2)
    assert np.isfinite(classifier(kernel="poly", coef0=-2).fit(x, y).binary_scores(x)).all()


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_identical_rows_give_the_commoner_class(kernel):
    x = np.full((9, 3), 0.1)
    assert (classifier(kernel=kernel).fit(x, [0] * 3 + [1] * 6).predict(x) == 1).all()


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_overflow_is_refused(kernel):
    x, y = blobs(50)
    with pytest.raises(se.InputError, match="overflow"):
        classifier(kernel=kernel).fit(1e200 * x, y)


@pytest.mark.parametrize(
    ("option", "value"),
    [("C", -1), ("kernel", "sigmoid"), ("gamma", "auto"), ("degree", 0), ("class_weight", [1, 2])],
)
def test_a_bad_option_is_named_even_if_set_afterwards(option, value):
    model = classifier().set_params(**{f"learner__{option}": value})
    with pytest.raises(se.InputError, match=option):
        model.fit(*blobs(50))


def test_long_pairs_that_share_their_classes_blocks_reach_the_optimum():
    x, y = blobs(4200, classes=4)
    assert_as_good_as_libsvm(x, y, code_named("all_pairs", y), RBF)
