import pickle

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import speechecoc as se


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path / "cache"))


def tone(hz, samples=1600, rate=16000):
    return (0.3 * np.sin(2 * np.pi * hz / rate * np.arange(samples))).astype(np.float32)


def saved(path, samples, rate=16000):
    soundfile.write(path, samples, rate, subtype="FLOAT")
    return path


def test_a_row_is_the_mean_of_frames_centred_on_equal_parts():
    audio = np.random.default_rng(0).normal(0, 0.1, 1600).astype(np.float32)
    frames = se.make("extractor", "mfcc").frames(
        se.NUMPY, np.stack([audio[200:600], audio[1000:1400]]), 16000
    )
    features = se.FeatureTransformer(pool={"name": "at", "percent": [50]}, points=2)
    np.testing.assert_allclose(features.fit_transform([audio])[0], frames.mean(axis=0), atol=1e-3)


def test_arrays_pcm_files_and_segments_give_the_same_rows(tmp_path):
    pcm = [(tone(300 + 20 * i, 500 + 7 * i) * 32768).astype(np.int16) for i in range(70)]
    arrays = [each / 32768 for each in pcm]
    files = [saved(tmp_path / f"{i}.wav", each) for i, each in enumerate(arrays)]
    features = se.FeatureTransformer({"name": "mfcc", "floor_db": -50}, n_jobs=2)
    expected = np.concatenate([features.transform([each]) for each in arrays])
    segments = [se.Segment(se.Recording(file, file.name)) for file in files]
    for X in (arrays, pcm, files, pd.Series(map(str, files)), segments):
        np.testing.assert_allclose(features.transform(X), expected, atol=1e-2)


def test_files_are_resampled_and_keep_their_order_when_repeated(tmp_path):
    short = saved(tmp_path / "short.wav", tone(500, 4410, 44100), 44100)
    long = saved(tmp_path / "long.wav", tone(500, 1600, 8000), 8000)
    rows = se.FeatureTransformer("duration").transform([long, short, long])
    np.testing.assert_allclose(rows, [[0.2], [0.1], [0.2]])


def test_grid_search_reaches_the_options_of_an_extractor_given_by_name():
    X, y = (
        [tone(hz, 900 + hz) for hz in (400, 410, 420, 430, 700, 710, 720, 730)],
        [0] * 4 + [1] * 4,
    )
    X = [each * gain for each, gain in zip(X, [1, 0.7, 0.5, 0.35] * 2, strict=True)]
    pipeline = Pipeline(
        [("features", se.FeatureTransformer("log_mel")), ("c", KNeighborsClassifier(1))]
    )
    search = GridSearchCV(pipeline, {"features__extractor__bands": [1, 30]}, cv=2).fit(X, y)
    assert search.best_params_ == {"features__extractor__bands": 30}
    assert search.best_score_ == 1
    assert pipeline["features"].extractor == "log_mel"
    assert pickle.loads(pickle.dumps(search)).predict([tone(715)]) == [1]


def test_a_clone_does_not_share_its_extractor():
    original = se.FeatureTransformer(se.make("extractor", "mfcc"), "dct")
    other = clone(original).set_params(extractor__coefficients=5, pool__terms=2)
    assert other.transform([tone(500)]).shape == (1, 10)
    assert original.extractor.coefficients == 13


def test_a_column_of_paths_becomes_named_columns(tmp_path):
    table = pd.DataFrame({"audio": [str(saved(tmp_path / "a.wav", tone(500)))], "age": [30]})
    columns = make_column_transformer(
        (se.FeatureTransformer("duration"), ["audio"]),
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    result = columns.set_output(transform="pandas").fit_transform(table)
    assert result.iloc[0].to_dict() == pytest.approx({"featuretransformer0": 0.1, "age": 30})


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("a.wav", "in a list"),
        (tone(500), "single recording in a list"),
        ([], "empty"),
        ([np.zeros((100, 2))], "one channel"),
        ([tone(500), np.zeros(0)], r"X\[1\]"),
        ([np.array([0, np.nan])], "NaN"),
        ([tone(500) * 32768], "far outside"),
        (["a.wav", tone(500)], "mixes"),
        (["absent.wav"], "absent.wav: no such file"),
    ],
)
def test_unusable_audio_is_refused_with_its_cause(X, message):
    with pytest.raises(se.InputError, match=message):
        se.FeatureTransformer().transform(X)


def test_fit_checks_options():
    with pytest.raises(se.InputError, match="extractor: bands"):
        se.FeatureTransformer().set_params(extractor__bands=0).fit([])
