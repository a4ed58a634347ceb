from functools import partial

import numpy as np
import pytest
from scipy.special import logit, softmax

import speechecoc as se

SPECIFIC = se.make("decoder", "specific")


def code_of(name, classes):
    return se.make("code", name).matrix(list(map(str, range(classes))), None)


@pytest.mark.parametrize("classes", [3, 40])
def test_one_vs_all_picks_the_highest_column_even_where_sigmoids_saturate(classes):
    scores = np.random.default_rng(0).normal(0, 8, (200, classes)).astype(np.float32)
    decoded = SPECIFIC.decode(se.NUMPY, scores, code_of("one_vs_all", classes))
    assert (decoded.argmax(axis=1) == scores.argmax(axis=1)).all()


def test_one_vs_all_recovers_the_probabilities_behind_exact_columns():
    truth = np.random.default_rng(0).dirichlet(np.full(40, 0.2), 100)
    decoded = SPECIFIC.decode(se.NUMPY, logit(truth) / 2, code_of("one_vs_all", 40))
    # The own column has 39 parts of the weight in 40.
    np.testing.assert_allclose(softmax(decoded * 40 / 39, axis=1), truth, atol=0.01)


@pytest.mark.parametrize("classes", [2, 6])
def test_all_pairs_takes_the_mean_logistic_loss(classes):
    code = code_of("all_pairs", classes)
    scores = np.random.default_rng(0).normal(size=(20, code.shape[1]))
    losses = np.logaddexp(0, -2 * scores[:, None, :] * code) * np.abs(code)
    expected = -losses.sum(axis=2) / (classes - 1)
    np.testing.assert_allclose(SPECIFIC.decode(se.NUMPY, scores, code), expected)


def test_exports():
    scores = np.random.default_rng(0).normal(0, 30, (20, 5)).astype(np.float32)
    se.testing.assert_parity(partial(SPECIFIC.decode, code=code_of("one_vs_all", 5)), scores)
