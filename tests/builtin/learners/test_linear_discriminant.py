import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import speechecoc as se
from speechecoc_builtin.learners import discriminant

ONE_VS_ALL = 2 * np.eye(4, dtype=np.int8) - 1
MIXED = np.array([[1, 1, 0], [-1, 1, 1], [0, -1, -1], [0, -1, 1]], np.int8)


def examples(rows=200, features=12):
    random = np.random.default_rng(0)
    y = np.resize([0, 0, 0, 1, 1, 2, 3], rows)
    noise = random.normal(size=(rows, features)) @ random.normal(size=(features, features))
    return se.Examples(noise + random.normal(size=(4, features))[y] + 50, y)


def scores(training, x, code=ONE_VS_ALL, jobs=1, **options):
    scorer = se.make("learner", "discriminant", **options).fit(training, code, jobs)
    return scorer.scores(se.NUMPY, x)


@pytest.mark.parametrize("code", [ONE_VS_ALL, MIXED])
@pytest.mark.parametrize("features", [12, 300])
def test_scores_are_half_the_log_odds_under_scikit_learns_model(code, features):
    data = examples(features=features)
    reference = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.4).fit(data.x, data.y)
    logits = reference.decision_function(data.x)
    expected = [
        logsumexp(logits[:, column > 0], axis=1) - logsumexp(logits[:, column < 0], axis=1)
        for column in code.T
    ]
    found = scores(data, data.x, code, shrinkage=0.4, standardize=False)
    np.testing.assert_allclose(2 * found.T, expected, atol=1e-6)


def test_the_features_units_do_not_matter():
    data = examples()
    scaled = replace(data, x=data.x * np.geomspace(1e-6, 1e6, 12))
    np.testing.assert_allclose(scores(scaled, scaled.x), scores(data, data.x), atol=1e-6)


def test_a_weight_counts_as_repeated_rows():
    data = examples()
    counts = np.resize([1, 3, 2], len(data))
    repeated = data.take(np.repeat(np.arange(len(data)), counts))
    weighted = replace(data, weights=counts.astype(float))
    np.testing.assert_allclose(scores(weighted, data.x), scores(repeated, data.x), atol=1e-8)


def test_lazy_rows_are_read_in_blocks_and_threads_change_nothing(monkeypatch):
    data, sizes = examples(), []
    expected = scores(data, data.x)
    monkeypatch.setattr(discriminant, "BLOCK_ROWS", 16)
    lazy = se.LazyRows(lambda rows: sizes.append(len(rows)) or data.x[rows], len(data))
    one, two = (scores(replace(data, x=lazy), data.x, jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal(one, two)
    np.testing.assert_allclose(one, expected, atol=1e-8)
    assert max(sizes) <= 16


def test_a_sample_of_many_rows_gives_nearly_the_same_covariance(monkeypatch):
    data = examples(20_000)
    expected = scores(data, data.x[:100])
    monkeypatch.setattr(discriminant, "COVARIANCE_ROWS", 10_000)
    np.testing.assert_allclose(scores(data, data.x[:100]), expected, atol=0.15)


@pytest.mark.parametrize(
    ("standardize", "dtype"), list(itertools.product([True, False], [np.float32, np.float64]))
)
def test_one_example_of_each_class_and_a_constant_feature(standardize, dtype):
    x = np.column_stack([np.eye(4), np.full(4, 0.1), np.zeros(4)]).astype(dtype)
    found = scores(se.Examples(x, np.arange(4)), x + dtype(0.01), standardize=standardize)
    np.testing.assert_array_equal(np.sign(found), ONE_VS_ALL)
