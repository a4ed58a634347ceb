import numpy as np
import pytest
from scipy import stats

from speechecoc.report.statistics import error_interval, holm, mcnemar, reliability, sign_flip


def test_independent_rows_get_wilsons_interval():
    wrong = np.arange(1000) < 50
    expected = stats.binomtest(50, 1000).proportion_ci(method="wilson")
    assert error_interval(wrong, np.arange(1000)) == pytest.approx(expected, abs=1e-4)


def test_the_interval_covers_the_truth_when_speakers_differ():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(12), 200)
    runs = [rng.random(len(groups)) < rng.beta(2, 8, 12)[groups] for _ in range(300)]
    covered = [low < 0.2 < high for low, high in (error_interval(run, groups) for run in runs)]
    assert 0.9 < np.mean(covered) < 0.99


def test_paired_tests_match_exact_values():
    first, second = np.arange(100) < 12, (np.arange(100) >= 10) & (np.arange(100) < 15)
    exact = stats.binomtest(3, 13).pvalue
    assert mcnemar(first, second) == pytest.approx(exact)
    assert sign_flip(first, second, np.arange(100)) == pytest.approx(exact, abs=0.02)
    assert sign_flip(first, second, np.arange(100) // 50) == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_reliability_compares_confidence_with_accuracy():
    share, confidence, accuracy = reliability(np.tile([0.9, 0.1], (4, 1)), np.array([0, 0, 0, 1]))
    assert (*share, *confidence, *accuracy) == pytest.approx((1, 0.9, 0.75))
