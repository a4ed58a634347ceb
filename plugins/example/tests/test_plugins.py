from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
from speechecoc_example.plp import all_pole_cepstra

import speechecoc as se

PLUGINS = [
    ("extractor", "plp"),
    ("learner", "boosted_stumps"),
    ("code", "neighbours"),
    ("decoder", "decision_templates"),
]


@pytest.mark.parametrize(("kind", "name"), PLUGINS)
def test_is_installed_and_conforms(kind, name):
    se.testing.assert_conforms(se.make(kind, name))


def test_cepstra_are_those_of_the_textbook_recursion():
    spectrum, order = np.random.default_rng(0).uniform(0.2, 2, (1, 24)), 8
    lags = np.fft.irfft(spectrum[0])[: order + 1]
    a = scipy.linalg.solve_toeplitz(lags[:-1], lags[1:])
    cepstra = [np.log(lags[0] - a @ lags[1:])]
    for n in range(1, order + 1):
        cepstra.append(a[n - 1] + sum(k / n * cepstra[k] * a[n - k - 1] for k in range(1, n)))
    np.testing.assert_allclose(all_pole_cepstra(se.NUMPY, spectrum, order)[0], cepstra, atol=1e-9)


@pytest.mark.parametrize("hz", [400, 1000, 3000])
def test_a_tone_is_loudest_in_its_own_bark_band(hz):
    tone = np.sin(2 * np.pi * hz / 16000 * np.arange(400, dtype=np.float32))[None]
    loudness = se.make("extractor", "plp").loudness(se.NUMPY, tone, 16000)[0]
    expected = np.arcsinh(hz / 600) / np.arcsinh(8000 / 600) * (len(loudness) - 1)
    assert abs(loudness.argmax() - expected) < 1


def test_gain_moves_only_the_first_coefficient():
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 400)).astype(np.float32)
    quiet, loud = (se.make("extractor", "plp").frames(se.NUMPY, g * noise, 16000) for g in (1, 8))
    np.testing.assert_allclose(loud[:, 0] - quiet[:, 0], np.log(64) / 3, atol=1e-4)
    np.testing.assert_allclose(loud[:, 1:], quiet[:, 1:], atol=1e-4)


def test_stumps_learn_a_ring_at_any_scale_of_the_features():
    x = np.random.default_rng(0).normal(size=(1500, 2))
    y, x = np.hypot(*x.T) > 1.2, x * [1e-3, 1e3]
    model = se.ECOCClassifier("boosted_stumps").fit(x[:1000], y[:1000])
    assert model.score(x[1000:], y[1000:]) > 0.93


def test_stumps_follow_the_heavier_of_contradicting_rows():
    x, y = np.array([[0.0], [0], [1], [1]]), [0, 1, 0, 1]
    model = se.ECOCClassifier("boosted_stumps").fit(x, y, sample_weight=[1, 9, 9, 1])
    assert model.predict([[0], [1]]).tolist() == [1, 0]


def test_only_neighbours_get_a_column_of_their_own():
    examples = se.Examples(np.array([[0.0], [10], [1], [11]]), np.arange(4))
    code = se.make("code", "neighbours", nearest=1).matrix("abcd", examples)
    assert se.is_one_vs_all(code[:, :4])
    assert code[:, 4:].T.tolist() == [[1, 0, -1, 0], [0, 1, 0, -1]]


def test_templates_learn_that_a_column_is_biased():
    code, y = np.array([[1], [-1]]), np.repeat([0, 1], 50)
    scores = np.where(y, 0.5, 2.0)[:, None]
    decoder = se.make("decoder", "decision_templates")
    assert not decoder.decode(se.NUMPY, scores, code).argmax(axis=1).any()
    fitted = decoder.fit(se.Examples(scores, y), code)
    assert np.array_equal(fitted.decode(se.NUMPY, scores, code).argmax(axis=1), y)


def test_the_recipe_uses_all_four_and_exports(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path / "cache"))
    metrics = se.run(Path(__file__).parents[1] / "recipe.toml", out=tmp_path / "out").metrics
    own = [each for each in metrics["plugins"] if each["owner"] == "speechecoc-example"]
    assert {(each["kind"], each["name"]) for each in own} == set(PLUGINS)
    assert metrics["error"] < 0.25
    assert (tmp_path / "out" / "model.onnx").is_file()
