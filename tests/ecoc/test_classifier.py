import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import clone, config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import speechecoc as se
from speechecoc.host.registry import registry

CENTRES = np.array([[0, 0], [2, 0], [0, 2], [2, 2.0]])
LABELS = np.array(["aa", "ih", "iy", "uw"])
VOTING = {"max_wins": "one_vs_all"}


def blobs(rows=120, classes=4, noise=0.7, seed=0):
    y = np.arange(rows) % classes
    return CENTRES[y] + np.random.default_rng(seed).normal(0, noise, (rows, 2)), y


class Spy(se.Learner):
    """The svm learner, which also notes the first feature of the rows of each fit."""

    seen: ClassVar[list] = []

    def fit(self, examples, code, jobs):
        self.seen.append(examples.x[:, 0])
        return se.make("learner", "svm").fit(examples, code, jobs)


@pytest.fixture
def fits():
    Spy.seen.clear()
    return Spy.seen


@parametrize_with_checks(
    [se.ECOCClassifier(), se.ECOCClassifier(decoder="coupling")],
    expected_failed_checks=lambda model: (
        {"check_sample_weight_equivalence_on_dense_data": "repeated rows fall in other folds"}
        if model.decoder == "coupling"
        else {}
    ),
)
def test_scikit_learn_conformance(estimator, check):
    check(estimator)


def test_all_pairs_votes_and_one_vs_all_agree_with_scikit_learn():
    (x, y), (test, _) = blobs(), blobs(seed=1)
    votes = se.ECOCClassifier(SVC(gamma=0.5), decoder="hamming").fit(x, y)
    np.testing.assert_array_equal(votes.predict(test), SVC(gamma=0.5).fit(x, y).predict(test))
    highest = se.ECOCClassifier(SVC(), "one_vs_all", "max_wins").fit(x, y)
    expected = OneVsRestClassifier(SVC()).fit(x, y).decision_function(test)
    np.testing.assert_allclose(highest.decision_function(test), expected)


@pytest.mark.parametrize("code", registry().names("code"))
def test_two_classes_work_with_every_code_and_decoder(code):
    x, y = blobs(40, 2, noise=0.3)
    code = {"name": code, "groups": {"low": ["aa"]}} if code == "grouped" else code
    model = se.ECOCClassifier(code=code).fit(x, LABELS[y])
    for name in registry().names("decoder"):
        decoder = {"name": name, "steps": 50, "penalty": 1} if name == "stacked" else name
        assert model.with_decoder(decoder).score(x, LABELS[y]) == 1, name


@pytest.mark.parametrize("labels", [[1, 2, 3, 4], ["iy", "aː", 'a"\n', "AA1"], [-5.0, 0, 9, 2]])
def test_the_users_labels_come_back(labels):
    x, y = blobs(noise=0.2)
    labels = np.array(labels)[y]
    np.testing.assert_array_equal(se.ECOCClassifier().fit(x, labels).predict(x), labels)


@pytest.mark.parametrize("decoder", registry().names("decoder"))
def test_every_decoder_calibrates_without_changing_a_label(decoder):
    (x, y), (test, truth) = blobs(240), blobs(1000, seed=1)
    plain = se.ECOCClassifier(code=VOTING.get(decoder, "all_pairs"), decoder=decoder).fit(x, y)
    calibrated = plain.with_decoder(decoder, calibrate=True)
    probabilities = calibrated.predict_proba(test)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), plain.predict(test))
    np.testing.assert_array_equal(calibrated.predict(test), plain.predict(test))
    bayes = softmax(-((test[:, None] - CENTRES) ** 2).sum(axis=2) / (2 * 0.7**2), axis=1)
    assert log_loss(truth, probabilities) < log_loss(truth, bayes) + 0.2
    assert probabilities.max(axis=1).mean() == pytest.approx(plain.score(test, truth), abs=0.07)
    np.testing.assert_allclose(calibrated.predict_proba(test[7:8]), probabilities[7:8], atol=1e-5)


def test_probabilities_are_offered_only_where_they_exist():
    assert not hasattr(se.ECOCClassifier(), "predict_proba")
    assert hasattr(se.ECOCClassifier(decoder="coupling"), "predict_proba")
    uncalibrated = se.ECOCClassifier().fit(*blobs()).set_params(calibrate=True)
    assert not hasattr(uncalibrated, "predict_proba")


@pytest.mark.parametrize("decoder", ["hinge", "coupling", {"name": "stacked", "steps": 50}])
def test_a_class_of_one_row_or_one_speaker_still_calibrates(decoder):
    x, y = blobs(41, 2)
    x[-1], y[-1] = (9, 9), 2
    for groups in (None, y):
        model = se.ECOCClassifier(decoder=decoder, calibrate=True).fit(x, y, groups=groups)
        assert np.isfinite(model.predict_log_proba(x)).all()


def test_changing_the_decoder_refits_nothing(fits):
    x, y = blobs()
    model = se.ECOCClassifier(Spy(), calibrate=True).fit(x, y)
    before = model.predict_proba(x)
    coupled = model.with_decoder("coupling", priors=[1, 1, 1, 5])
    assert len(fits) == 6
    np.testing.assert_array_equal(model.predict_proba(x), before)
    np.testing.assert_array_equal(
        coupled.predict_proba(x), clone(coupled).fit(x, y).predict_proba(x)
    )
    with pytest.raises(se.InputError, match="cannot change 'code'"):
        model.with_decoder("hamming", code="one_vs_all")


def test_out_of_fold_scores_keep_each_speaker_whole(fits):
    x, y = blobs()
    speakers = np.arange(120) // 12
    x[:, 0] = speakers
    se.ECOCClassifier(Spy(), calibrate=True).fit(x, y, groups=[f"s{each}" for each in speakers])
    for seen in fits[1:]:
        assert np.unique(seen, return_counts=True)[1].tolist() == [12] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decoder": "max_wins"}, "needs the one_vs_all code"),
        ({"decoder": "dag", "code": "dense_random"}, "needs the all_pairs code"),
        ({"decoder": "haming"}, "Did you mean 'hamming'"),
        ({"decoder": se.make("decoder", "hinge").set_params(margin=-1)}, "decoder: margin"),
        ({"priors": "uniform"}, "act on probabilities"),
        ({"calibrate": True, "priors": [1, 2]}, "priors must be 4 finite"),
        ({"calibrate": True, "priors": [1, 0, 1, 1]}, "above 0"),
        ({"calibrate": True, "costs": [[0, 1], [1]]}, "costs must be 4 x 4"),
        ({"code": [[1], [-1]]}, "there are 4 classes"),
        ({"code": [[1], [-1], [2], [0]]}, "only -1, 0 and"),
        ({"code": [[1], [1], [-1], [-1]]}, "'0' and '1' have the same codeword"),
        ({"code": [[1, 1], [-1, 1], [1, 0], [-1, 0]]}, "column 1"),
        ({"code": [[1, 1], [-1, 1], [1, -1], [0, 0]]}, "'3' is in no column"),
    ],
)
def test_an_invalid_combination_is_refused_before_training(fits, options, message):
    with pytest.raises(se.InputError, match=message):
        se.ECOCClassifier(Spy(), **options).fit(*blobs())
    assert not fits


def test_a_missing_speaker_is_refused():
    with pytest.raises(se.InputError, match="no value for row 2"):
        se.ECOCClassifier().fit(*blobs(4), groups=["a", "b", None, "a"])


def test_priors_reweight_probabilities_by_bayes_rule():
    x, y = blobs()
    weights = np.where(y == 0, 3.0, 1.0)
    model = se.ECOCClassifier(decoder="coupling").fit(x, y, sample_weight=weights)
    expected = model.predict_proba(x) / [3, 1, 1, 1] * [1, 1, 2, 6]
    shifted = model.with_decoder("coupling", priors=[1, 1, 2, 6])
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(shifted.predict_proba(x), expected, atol=1e-6)
    np.testing.assert_array_equal(shifted.predict(x), expected.argmax(axis=1))


def test_costs_change_labels_but_not_probabilities_and_export():
    x, y = blobs()
    costs = (1 - np.eye(4)) * [[20], [1], [1], [1]]
    plain = se.ECOCClassifier(calibrate=True, priors=[2, 1, 1, 1]).fit(x, y)
    wary = plain.with_decoder("hinge", costs=costs)
    np.testing.assert_array_equal(wary.predict_proba(x), plain.predict_proba(x))
    np.testing.assert_array_equal(wary.predict(x), (plain.predict_proba(x) @ costs).argmin(axis=1))
    np.testing.assert_array_equal(wary.predict(x), wary.decision_function(x).argmax(axis=1))
    assert np.sum(wary.predict(x) == 0) > np.sum(plain.predict(x) == 0)
    se.testing.assert_parity(lambda xp, rows: wary.model_.decide(xp, rows)[0], x)


def test_a_weight_counts_like_repeated_rows():
    x, y = blobs()
    weights = np.arange(120) % 3
    weighted = se.ECOCClassifier().fit(x, y, sample_weight=weights)
    repeated = se.ECOCClassifier().fit(x.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(weighted.binary_scores(x), repeated.binary_scores(x), atol=1e-2)


def test_a_pandas_pipeline_survives_pickle_and_checks_column_names():
    x, y = blobs()
    frame, labels = pd.DataFrame(x, columns=["F1", "F2"]), pd.Series(LABELS[y], dtype="category")
    scaler = StandardScaler().set_output(transform="pandas")
    model = make_pipeline(scaler, se.ECOCClassifier(decoder="coupling")).fit(frame, labels)
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(restored.predict_proba(frame), model.predict_proba(frame))
    assert restored.score(frame, labels) > 0.8
    with pytest.raises(ValueError, match="feature names"):
        restored[-1].predict(frame[["F2", "F1"]])


@pytest.mark.parametrize(
    "learner", ["svm", se.make("learner", "svm"), SVC()], ids=["name", "plugin", "sklearn"]
)
def test_grid_search_reaches_the_learners_and_decoders_options(learner):
    x, y = blobs()
    grid = {"learner__C": np.array([1, 100]), "learner__gamma": [1e3, 0.5], "decoder__margin": [1]}
    search = GridSearchCV(se.ECOCClassifier(learner), grid, cv=2, error_score="raise").fit(x, y)
    assert len(set(search.cv_results_["mean_test_score"][1::2])) == 2
    assert search.best_estimator_.learner.gamma == 0.5
    assert search.estimator.learner is learner


def test_a_search_can_route_speakers_to_the_inner_folds(fits):
    x, y = blobs()
    x[:, 0] = speakers = np.arange(120) // 12
    with config_context(enable_metadata_routing=True):
        model = se.ECOCClassifier(Spy(), calibrate=True).set_fit_request(groups=True)
        GridSearchCV(model, {"decoder": ["hinge"]}, cv=GroupKFold(2)).fit(x, y, groups=speakers)
    assert {count for seen in fits for count in np.unique(seen, return_counts=True)[1]} == {12}


def test_bounds_concern_the_training_error():
    x, y = blobs()
    model = se.ECOCClassifier(decoder="hamming").fit(x, y)
    assert 0 < model.bounds().error == pytest.approx(1 - model.score(x, y))


def test_coupling_has_a_lower_log_loss_than_calibrated_svc(data):
    table = pd.read_csv(data / "tables" / "vowel.csv")
    train, y = table.split == "train", table.label
    x = StandardScaler().fit(table.filter(like="lar")[train]).transform(table.filter(like="lar"))
    ours = se.ECOCClassifier(se.make("learner", "svm", C=10), decoder="coupling", calibrate=True)
    ours.fit(x[train], y[train], groups=table.speaker[train])
    folds = list(GroupKFold(5).split(x[train], groups=table.speaker[train]))
    peer = CalibratedClassifierCV(SVC(C=10), cv=folds, ensemble=False).fit(x[train], y[train])
    losses = [log_loss(y[~train], model.predict_proba(x[~train])) for model in (ours, peer)]
    assert losses[0] < losses[1]
