import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import speechecoc as se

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
