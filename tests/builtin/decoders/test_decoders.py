import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

import speechecoc as se
from speechecoc_builtin.decoders.sigmoids import fit_sigmoids


def code_of(name, classes=5):
    y = np.arange(classes)
    code = se.make("code", name).matrix(list(map(str, y)), se.Examples(y[:, None] ** 2.0, y))
    return code.astype(np.int8)


def decode(name, scores, code, **options):
    return se.make("decoder", name, **options).decode(se.NUMPY, scores, code)


def noisy(code, rows=40, noise=1.0):
    random = np.random.default_rng(rows)
    y = np.arange(rows) % len(code)
    return se.Examples(code[y] + random.normal(0, noise, (rows, code.shape[1])), y)


DISTORTIONS = {
    "hamming": lambda f, m: (1 - np.where(f > 0, 1, -1) * m) / 2,
    "linear": lambda f, m: -f * m,
    "hinge": lambda f, m: np.maximum(1 - f * m, 0),
    "logistic": lambda f, m: np.logaddexp(0, -2 * f * m),
    "quadratic": lambda f, m: (1 - f * m) ** 2,
    "exponential": lambda f, m: np.exp(-f * m),
    "euclidean": lambda f, m: (f - m) ** 2,
    "attenuated_euclidean": lambda f, m: abs(m) * (f - m) ** 2,
}


@pytest.mark.parametrize("code", ["all_pairs", "sparse_random", "decoc"])
@pytest.mark.parametrize("name", DISTORTIONS)
def test_the_least_distortion_by_definition_wins(name, code):
    code = code_of(code)
    scores = noisy(code).x
    scores[0] = 0
    expected = DISTORTIONS[name](scores[:, None, :], code).sum(axis=2)
    found = se.make("decoder", name).distortions(se.NUMPY, scores, code)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    np.testing.assert_array_equal(decode(name, scores, code).argmax(1)[1:], expected.argmin(1)[1:])


def test_a_margin_decoder_needs_only_its_loss():
    class Ramp(se.MarginDecoder):
        def loss(self, xp, margins):
            return xp.clip(1.0 - margins, 0.0, 2.0)

    code = code_of("one_vs_all")
    scores = noisy(code, noise=0.5).x
    expected = np.clip(1 - scores[:, None] * code, 0, 2).sum(axis=2)
    np.testing.assert_allclose(Ramp().decode(se.NUMPY, scores, code), -expected)
    se.testing.assert_parity(lambda xp, x: Ramp().decode(xp, x, code), scores)


def test_exponential_loss_survives_scores_in_the_millions():
    code = code_of("all_pairs")
    scores = (1e6 * noisy(code).x).astype(np.float32)
    expected = -logsumexp(np.where(code, -scores[:, None] * code, -np.inf), axis=2)
    np.testing.assert_allclose(decode("exponential", scores, code), expected, rtol=1e-6)


def test_exponential_loss_on_a_large_dense_code_exports():
    code = code_of("one_vs_all", 150)
    scores = noisy(code, 400).x.astype(np.float32)
    decoder = se.make("decoder", "exponential")
    se.testing.assert_parity(
        lambda xp, x: xp.map_blocks(lambda block: decoder.decode(xp, block, code), x), scores
    )


def test_the_default_decoder_ignores_a_huge_score_from_an_irrelevant_column():
    code, scores = code_of("all_pairs", 3), np.array([[1.0, 1.0, 500.0]])
    assert decode(se.ECOCClassifier().decoder, scores, code).argmax() == 0
    assert decode("linear", scores, code).argmax() == 1


def test_a_hamming_tie_goes_to_the_first_class():
    cycle = np.array([[-0.1, 5.0, -2.0]])
    assert decode("hamming", cycle, code_of("all_pairs", 3)).tolist() == [[-1, -1, -1]]


def test_laplacian_smooths_the_share_of_agreements():
    code = np.array([[1, 0], [-1, 1], [-1, -1]])
    np.testing.assert_allclose(
        decode("laplacian", np.array([[-1.0, 2.0]]), code), [[1 / 3, 3 / 4, 2 / 4]]
    )


def test_max_wins_follows_columns_in_any_order():
    code = code_of("one_vs_all", 3)[:, [2, 0, 1]]
    assert decode("max_wins", np.array([[0.5, -1.0, -2.0]]), code).tolist() == [[-1, -2, 0.5]]


def test_the_dag_eliminates_from_both_ends_whatever_the_column_order():
    random = np.random.default_rng(1)
    code = random.permutation(code_of("all_pairs", 6), axis=1) * random.choice([-1, 1], 15)
    scores = random.normal(size=(50, 15))
    for row, found in zip(scores, decode("dag", scores, code).argmax(axis=1), strict=True):
        left = list(range(6))
        while len(left) > 1:
            (column,) = np.flatnonzero(code[left[0]] * code[left[-1]])
            left.pop(-1 if row[column] * code[left[0], column] > 0 else 0)
        assert [found] == left


@pytest.mark.parametrize("loss", ["hinge", "exponential"])
def test_loss_weighting_follows_each_columns_hits_on_each_class(loss):
    code = code_of("sparse_random")
    scored = noisy(code)
    hits = 1 + np.array([(scored.x[scored.y == k] * code[k] > 0).sum(axis=0) for k in range(5)])
    for by_accuracy, weights in ((True, hits * abs(code)), (False, abs(code))):
        expected = (weights * DISTORTIONS[loss](scored.x[:, None], code)).sum(2) / weights.sum(1)
        decoder = se.make("decoder", "loss_weighted", loss=loss, by_accuracy=by_accuracy)
        found = -decoder.fit(scored, code).decode(se.NUMPY, scored.x, code)
        np.testing.assert_allclose(np.exp(found) if loss == "exponential" else found, expected)


@pytest.mark.parametrize("code", ["all_pairs", "one_vs_all", "sparse_random", "decoc"])
def test_coupling_recovers_the_probabilities_behind_consistent_odds(code):
    steps = None if code == "all_pairs" else 300
    code, p = code_of(code), np.random.default_rng(0).dirichlet(np.full(5, 3), 20)
    scores = np.log((p @ (code > 0)) / (p @ (code < 0))) / 2
    np.testing.assert_allclose(softmax(decode("coupling", scores, code, steps=steps), 1), p, 1e-4)


def test_coupling_of_inconsistent_odds_maximises_the_likelihood():
    code = code_of("sparse_random")
    scores = noisy(code, 1).x

    def divergence(logits):
        a, b, r = np.exp(logits) @ (code > 0), np.exp(logits) @ (code < 0), expit(2 * scores[0])
        return -np.sum(r * np.log(a / (a + b)) + (1 - r) * np.log(b / (a + b)))

    expected = softmax(minimize(divergence, np.zeros(5)).x)
    np.testing.assert_allclose(softmax(decode("coupling", scores, code)[0]), expected, atol=0.01)


def test_with_many_rows_each_sigmoid_is_the_columns_logistic_regression():
    code = code_of("all_pairs", 3)
    scored = noisy(code, 30_000)
    scored.x[:] = scored.x * [1, 2, 0.7] + [0, 0.2, -0.1]
    for column, scores, slope, offset in zip(
        code.T, scored.x.T, *fit_sigmoids(scored, code), strict=True
    ):
        used = column[scored.y] != 0
        peer = LogisticRegression(C=1e6).fit(scores[used, None], column[scored.y][used])
        assert (slope, offset) == pytest.approx((peer.coef_[0, 0], peer.intercept_[0]), abs=0.03)


def test_the_stacked_decoder_learns_that_a_column_lies():
    code = code_of("one_vs_all", 4)
    train, test = noisy(code, 400, 0.3), noisy(code, 100, 0.3)
    for part in (train, test):
        part.x[:, 0] *= -1000
    fitted = se.make("decoder", "stacked").fit(train, code)
    assert np.mean(fitted.decode(se.NUMPY, test.x, code).argmax(1) == test.y) > 0.97
    assert np.mean(decode("hinge", test.x, code).argmax(1) == test.y) < 0.5


@pytest.mark.parametrize("classes", [2, 12])
def test_the_stacked_decoder_learns_from_three_rows_a_class(classes):
    code = code_of("all_pairs", classes)
    train, test = noisy(code, 3 * classes, 0.2), noisy(code, 120, 0.2)
    fitted = se.make("decoder", "stacked").fit(train, code)
    assert np.mean(fitted.decode(se.NUMPY, test.x, code).argmax(1) == test.y) > 0.95
