import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import entr

import speechecoc as se
from speechecoc.ecoc.bounds import bounds_table


class Ramp(se.MarginDecoder):
    """Not convex."""

    def loss(self, xp, margins):
        return xp.clip(1.0 - margins, 0.0, 2.0)


class Floored(se.MarginDecoder):
    """Never 0."""

    def loss(self, xp, margins):
        return 0.3 + xp.abs(2.0 - margins)


class Chebyshev(se.DistortionDecoder):
    """Not a sum over columns. Two distinct codewords are at least 1 apart."""

    d2: float = 0.5

    def distortions(self, xp, scores, code):
        return xp.max(xp.abs(scores[:, None, :] - xp.constant(code, scores)), axis=2)

    def least_distortions(self, code):
        return 0.0, self.d2


def decoder(name, **options):
    return se.make("decoder", name, **options)


def named_code(name, classes):
    return se.make("code", name).matrix(range(classes), None)


def scored(code, seed=0, noise=1.0, gain=1.0, rows=60):
    random = np.random.default_rng(seed)
    y = random.integers(len(code), size=rows)
    # Rounding makes ties and scores of exactly 0 common.
    x = np.round(2 * gain * (code[y] + random.normal(0, noise, (rows, code.shape[1])))) / 2
    return se.Examples(x, y)


@st.composite
def codes(draw, most_columns=8):
    classes = draw(st.integers(2, 5))
    signs = st.sampled_from(draw(st.sampled_from([(-1, 1), (-1, 0, 1)])))
    row = st.tuples(*[signs] * draw(st.integers(3, most_columns))).filter(any)
    return np.array(draw(st.lists(row, min_size=classes, max_size=classes, unique=True)))


CONVEX = [*map(decoder, ("hinge", "exponential", "logistic", "quadratic")), Floored()]
OTHERS = [*map(decoder, ("hamming", "euclidean", "attenuated_euclidean")), Ramp(), Chebyshev()]
SCORES = {
    "seed": st.integers(0, 1000),
    "noise": st.sampled_from([0.0, 0.2, 0.5, 1.0]),
    "gain": st.sampled_from([0.5, 1.0, 4.0, 1000.0]),
}


@pytest.mark.parametrize("judge", CONVEX + OTHERS, ids=lambda each: type(each).__name__)
@given(code=codes(), **SCORES)
def test_theorem_1_holds_and_is_never_weaker_than_bound_2(judge, code, seed, noise, gain):
    bounds = se.error_bounds(code, judge, scored(code, seed, noise, gain))
    assert (bounds.theorem_1 is not None) == (bounds.d2 > bounds.d1 + 1e-7)
    newer = 1 if bounds.theorem_1 is None else min(bounds.theorem_1, 1)
    assert bounds.error <= newer + 1e-9
    if bounds.bound_2 is not None:
        assert newer <= min(bounds.bound_2, 1) + 1e-9


@given(classes=st.integers(3, 9), **SCORES)
def test_with_hamming_decoding_the_general_bounds_become_4_5_and_6(classes, seed, noise, gain):
    code = named_code("one_vs_all", classes)
    bounds = se.error_bounds(code, decoder("hamming"), scored(code, seed, noise, gain))
    assert bounds.rho == 2
    assert bounds.theorem_1 == pytest.approx(bounds.bound_5)
    assert bounds.bound_5 == classes * bounds.binary_error
    assert bounds.bound_4 is bounds.bound_6 is None

    code = named_code("all_pairs", classes)
    bounds = se.error_bounds(code, decoder("hamming"), scored(code, seed, noise, gain))
    assert bounds.rho == (code.shape[1] + 1) / 2
    assert bounds.theorem_1 == pytest.approx(bounds.bound_6)
    assert bounds.bound_6 == (classes - 1) * bounds.binary_error
    assert bounds.bound_2 == pytest.approx(bounds.bound_4)
    assert bounds.bound_5 is None


@given(codes())
def test_hamming_d1_and_d2_equal_a_search_of_all_decisions(code):
    decisions = np.array(list(itertools.product((-1, 1), repeat=code.shape[1])))
    distances = np.sort((code.shape[1] - decisions @ code.T) / 2, axis=1)
    assert decoder("hamming").least_distortions(code) == tuple(distances.min(axis=0)[:2])


@pytest.mark.parametrize("name", ["exponential", "logistic", "quadratic", "euclidean"])
def test_d2_of_a_smooth_distortion_is_just_under_a_solvers_minimax(name):
    code, judge = np.array([[1, 1, 0, 1], [-1, -1, 1, 1], [0, -1, -1, -1]]), decoder(name)

    def minimax(pair):
        def slack(v):
            return v[0] - judge.distortions(se.NUMPY, v[None, 1:], code)[0, list(pair)]

        start, limits = np.array([9.0, 0, 0, 0, 0]), [(-12, 12)] * 5
        above = {"type": "ineq", "fun": slack}
        return minimize(lambda v: v[0], start, bounds=limits, constraints=above, tol=1e-10).fun

    solved = min(map(minimax, itertools.combinations(range(3), 2)))
    assert solved - 1e-3 < judge.least_distortions(code)[1] <= solved + 1e-8


def test_least_risks_equal_their_closed_forms():
    p = np.linspace(0, 1, 17)
    forms = {
        "hinge": 2 * np.minimum(p, 1 - p),
        "exponential": 2 * np.sqrt(p * (1 - p)),
        "logistic": entr(p) + entr(1 - p),
        "quadratic": 4 * p * (1 - p),
    }
    for name, expected in forms.items():
        np.testing.assert_allclose(decoder(name).least_risk(p), expected, atol=1e-12)


@pytest.mark.parametrize(
    "judge", [decoder("linear"), decoder("hinge", margin=0), decoder("dag"), Chebyshev(d2=5)]
)
def test_no_bound_is_claimed_where_none_applies(judge):
    code = named_code("all_pairs", 4)
    rows = bounds_table(code, judge, scored(code))
    assert [value for _, value, error in rows[1:] if error] == ["does not apply"] * 5


def test_the_table_shows_the_actual_error_beside_a_tight_bound():
    code = named_code("all_pairs", 3)
    y = np.array([0, 1, 2, 1])
    x = np.array([[1, 1, 1], [-1, 1, 1], [1, -1, -1], [1, 1, 1.0]])
    rows = {name: rest for name, *rest in bounds_table(code, decoder("hamming"), se.Examples(x, y))}
    assert rows["Bound (6): all pairs, Hamming"] == ["25.00%", "25.00%"]
    assert rows["Binary error rate"] == ["12.50%", ""]
