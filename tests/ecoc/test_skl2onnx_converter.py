import pickle
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import speechecoc as se
from speechecoc.xp import size

X, Y = make_blobs(600, n_features=3, centers=3, cluster_std=3, random_state=0)
X = X.astype(np.float32)
VOWELS = np.array(["iy", "aː", "uw"])[Y]


def run(model, feed):
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feed), strict=True))


@pytest.mark.parametrize("options", [None, {"zipmap": False}])
def test_a_pipeline_converts_with_its_own_labels_and_probabilities(options):
    # A class that skl2onnx has not met, as in a fresh process; the second conversion has met it.
    unseen = type("Unseen", (se.ECOCClassifier,), {})
    pipeline = make_pipeline(StandardScaler(), PCA(2), unseen(decoder="coupling")).fit(X, VOWELS)
    for _ in range(2):
        outputs = run(to_onnx(pipeline, X[:1], options=options), {"X": X})
        assert outputs["label"].tolist() == pipeline.predict(X).tolist()
        np.testing.assert_allclose(outputs["probabilities"], pipeline.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_without_probabilities_it_gives_scores_with_the_right_sign(dtype):
    x = X.astype(dtype)
    classifier = se.ECOCClassifier(SVC(), "one_vs_all").fit(x, Y + 1)
    model = to_onnx(classifier, x[:1])
    outputs = run(model, {"X": x})
    np.testing.assert_array_equal(outputs["label"], classifier.predict(x))
    np.testing.assert_allclose(outputs["scores"], classifier.decision_function(x), atol=1e-4)
    assert run(model, {"X": x[:0]})["scores"].shape == (0, 3)


def test_a_data_frame_and_raw_scores_convert():
    frame = pd.DataFrame(X, columns=["F1", "F2", "F3"])
    scale = make_column_transformer((StandardScaler(), ["F1", "F2"]), remainder="passthrough")
    pipeline = make_pipeline(scale, se.ECOCClassifier(calibrate=True)).fit(frame, VOWELS)
    model = to_onnx(pipeline, frame[:1], options={id(pipeline[-1]): {"raw_scores": True}})
    outputs = run(model, {name: frame[[name]].to_numpy() for name in frame})
    np.testing.assert_allclose(outputs["scores"], pipeline.decision_function(frame), atol=1e-4)


def test_an_unfitted_classifier_is_refused():
    with pytest.raises(NotFittedError):
        to_onnx(type("Unseen", (se.ECOCClassifier,), {})(), X[:1])


def test_importing_the_classifier_does_not_import_skl2onnx():
    code = "import sys, speechecoc; speechecoc.ECOCClassifier; sys.exit('skl2onnx' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_two_classes_give_the_decision_function_and_its_negative():
    classifier = se.ECOCClassifier().fit(X, Y == 0)
    decision = classifier.decision_function(X)
    scores = run(to_onnx(classifier, X[:1]), {"X": X})["scores"]
    np.testing.assert_allclose(scores, np.column_stack([-decision, decision]), atol=1e-4)


@pytest.mark.parametrize("decoder", ["hinge", "coupling"])
@pytest.mark.parametrize("y", [Y == 0, np.where(Y == 0, "iy", "uw"), VOWELS], ids=["2", "2s", "3"])
def test_a_calibrated_wrapper_converts(y, decoder):
    unseen = type("Unseen", (se.ECOCClassifier,), {})
    wrapper = CalibratedClassifierCV(unseen(decoder=decoder), cv=2).fit(X, y)
    labels, chances = run(to_onnx(wrapper, X[:1], options={"zipmap": False}), {"X": X}).values()
    assert labels.tolist() == wrapper.predict(X).tolist()
    np.testing.assert_allclose(chances, wrapper.predict_proba(X), atol=1e-4)


def test_a_calibrated_wrapper_converts_in_a_fresh_process():
    wrapper = CalibratedClassifierCV(se.ECOCClassifier(), cv=2).fit(X, Y == 0)
    program = """
import pickle, sys
wrapper, x = pickle.load(sys.stdin.buffer)
from skl2onnx import to_onnx
sys.stdout.buffer.write(to_onnx(wrapper, x, options={"zipmap": False}).SerializeToString())
"""
    content = subprocess.check_output(
        [sys.executable, "-c", program], input=pickle.dumps((wrapper, X[:1]))
    )
    chances = run(onnx.load_from_string(content), {"X": X})["probabilities"]
    np.testing.assert_allclose(chances, wrapper.predict_proba(X), atol=1e-4)


GAPPY = np.where(np.random.default_rng(0).random(X.shape) < 0.2, np.float32("nan"), X)


@pytest.mark.parametrize("training", [GAPPY, X], ids=["gaps", "complete"])
@pytest.mark.parametrize(
    "learner",
    [
        DecisionTreeClassifier(random_state=0),
        RandomForestClassifier(5, random_state=0),
        ExtraTreesClassifier(5, random_state=0),
        HistGradientBoostingClassifier(max_iter=5),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_trees_send_nan_the_same_way(learner, training):
    classifier = se.ECOCClassifier(learner).fit(training, Y)
    scores = run(to_onnx(classifier, X[:1]), {"X": GAPPY})["scores"]
    np.testing.assert_allclose(scores, classifier.decision_function(GAPPY), atol=2e-3)


def test_a_conversion_that_mistakes_nan_is_refused():
    classifier = se.ECOCClassifier(BaggingClassifier(n_estimators=3, random_state=0)).fit(GAPPY, Y)
    with pytest.raises(se.InputError, match=r"other labels .* training rows with NaN"):
        to_onnx(classifier, X[:1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("columns", [["F3", "F1"], make_column_selector("F[13]")])
def test_a_learner_that_picks_columns_by_name_trains_and_converts(columns):
    frame = pd.DataFrame(X, columns=["F1", "F2", "F3"])
    picking = make_pipeline(make_column_transformer((StandardScaler(), columns)), SVC())
    by_name = se.ECOCClassifier(GridSearchCV(picking, {"svc__C": [2]}, cv=2)).fit(frame, Y)
    by_hand = se.ECOCClassifier(make_pipeline(StandardScaler(), SVC(C=2))).fit(X[:, ::2], Y)
    expected = by_hand.decision_function(X[:, ::2])
    np.testing.assert_allclose(by_name.decision_function(frame), expected, atol=1e-4)
    outputs = run(to_onnx(by_name, frame[:1]), {name: frame[[name]].to_numpy() for name in frame})
    np.testing.assert_allclose(outputs["scores"], expected, atol=1e-3)


def test_a_model_too_large_for_one_file_is_refused_and_a_smaller_one_is_not(monkeypatch):
    learner = se.make("learner", "network", hidden=(200, 200), batch_rows=4, epochs=1)
    classifier = se.ECOCClassifier(learner).fit(X, Y)
    actual = to_onnx(classifier, X[:1]).ByteSize()
    monkeypatch.setattr(size, "MAX_MODEL_BYTES", actual)
    to_onnx(classifier, X[:1])
    monkeypatch.setattr(size, "MAX_MODEL_BYTES", 0.8 * actual)
    with pytest.raises(se.InputError, match="an ONNX file holds 2 GB"):
        to_onnx(classifier, X[:1])
