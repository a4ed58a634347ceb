import os
import shutil
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from threadpoolctl import threadpool_info, threadpool_limits

import speechecoc as se
import speechecoc_builtin
from speechecoc.ecoc import training
from speechecoc_builtin.learners.svm import learner as svm

X, Y = make_blobs(120, n_features=3, centers=3, cluster_std=2, random_state=0)
SPEAKERS = np.arange(120) // 20


def search():
    return GridSearchCV(SVC(), {"C": [0.01, 1]}, cv=GroupKFold(3))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_a_search_by_group_gets_the_groups_of_its_column(steps, routing):
    learner = make_pipeline(*steps, search()) if steps else search()
    with config_context(enable_metadata_routing=routing):
        model = se.ECOCClassifier(learner, calibrate=True, n_jobs=2).fit(X, Y, groups=SPEAKERS)
    for fitted, column in zip(model.model_.scorer.estimators, model.code_.T, strict=True):
        own = column[Y] != 0
        x = StandardScaler().fit_transform(X[own]) if steps else X[own]
        expected = search().fit(x, column[Y][own] > 0, groups=SPEAKERS[own]).cv_results_
        found = (fitted[-1] if steps else fitted).cv_results_
        for fold in range(3):
            key = f"split{fold}_test_score"
            np.testing.assert_array_equal(found[key], expected[key])


def test_a_calibrator_by_group_works_and_missing_groups_are_asked_for():
    model = se.ECOCClassifier(CalibratedClassifierCV(SVC(), cv=GroupKFold(2)))
    assert model.fit(X, Y, groups=SPEAKERS).score(X, Y) > 0.9
    with pytest.raises(se.InputError, match="GroupKFold needs groups"):
        model.fit(X, Y)


@pytest.mark.parametrize("pick", [lambda x: x[["F2"]], lambda x: x[:, 1:2]], ids=["name", "place"])
def test_a_step_may_pick_columns_by_name_or_by_place(pick):
    frame = pd.DataFrame(X, columns=["F1", "F2", "F3"])
    learner = make_pipeline(FunctionTransformer(pick), SVC())
    weights = 1 + SPEAKERS
    model = se.ECOCClassifier(learner, calibrate=True).fit(frame, Y, weights)
    expected = se.ECOCClassifier(SVC(), calibrate=True).fit(X[:, 1:2], Y, weights)
    np.testing.assert_allclose(model.predict_proba(frame), expected.predict_proba(X[:, 1:2]))


@pytest.mark.parametrize(
    ("learner", "allowed"),
    [
        ("svm", False),
        ("no such learner", False),
        ("per_column", True),
        (SVC(), False),
        (DecisionTreeClassifier(), True),
        (make_pipeline(StandardScaler(), SVC()), False),
        (make_pipeline(SimpleImputer(), SVC()), True),
        (GridSearchCV(DecisionTreeClassifier(), {}), True),
    ],
)
def test_the_tags_say_whether_nan_is_allowed(learner, allowed):
    assert get_tags(se.ECOCClassifier(learner)).input_tags.allow_nan is allowed


def test_a_feature_selector_passes_nan_on():
    x = np.column_stack([np.where(SPEAKERS == 0, np.nan, 1.0), Y])
    selector = SequentialFeatureSelector(se.ECOCClassifier("per_column"), cv=2).fit(x, Y)
    assert selector.get_support().tolist() == [False, True]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_multiprocessing_backend_gives_the_same_scores():
    model = se.ECOCClassifier(decoder="coupling", n_jobs=2)
    expected = cross_val_score(model, X, Y, cv=2, scoring="neg_log_loss")
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        found = cross_val_score(model, X, Y, cv=2, scoring="neg_log_loss", error_score="raise")
    np.testing.assert_allclose(found, expected)


def test_training_that_outgrows_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(training, "available_bytes", lambda: 100_000)
    with pytest.raises(se.InputError, match=r"GB are free.*nystrom"):
        se.ECOCClassifier().fit(X, Y)


def test_the_svm_keeps_its_kernel_values_within_the_free_memory(monkeypatch):
    x, y = make_blobs(3000, centers=3, cluster_std=2, random_state=0)
    expected = se.ECOCClassifier().fit(x, y).binary_scores(x)
    free, budgets, gram = 30 * 10**6, [], svm.Gram
    for module in (se.toolkit, training):
        monkeypatch.setattr(module, "available_bytes", lambda: free)
    monkeypatch.setattr(svm, "Gram", lambda *given: budgets.append(given[-1]) or gram(*given))
    np.testing.assert_allclose(se.ECOCClassifier().fit(x, y).binary_scores(x), expected, atol=0.02)
    assert max(budgets) < free / 2


def test_an_install_with_nowhere_to_cache_compiled_code_trains(tmp_path):
    # A file in the place of each cache folder stops even the superuser from making one.
    source, blocked = Path(speechecoc_builtin.__file__).parent, tmp_path / "file"
    copy = tmp_path / source.name
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (blocked, *(each.with_name("__pycache__") for each in copy.rglob("__init__.py"))):
        path.touch()
    program = """
import speechecoc as se
from speechecoc_builtin.learners import minimal_disturbance
from speechecoc_builtin.learners.svm import smo
print(smo.__file__, se.ECOCClassifier("linear").fit([[0], [1]], ["a", "b"]).predict([[0.9]]))
"""
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    environment = os.environ | folders | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.startswith(str(copy)) and output.endswith("['b']\n")


def test_threads_that_restore_warning_filters_out_of_step_leave_none_behind():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "left behind")
            first_in.set()
            second_in.wait()
        first_out.set()

    def second():
        first_in.wait()
        with warnings.catch_warnings():
            second_in.set()
            first_out.wait()

    before = list(warnings.filters)
    se.toolkit.map_threads(lambda task: task(), [first, second], 2)
    assert warnings.filters == before


@pytest.mark.parametrize("first", ["main", "worker"])
def test_thread_limits_come_back_when_the_first_thread_in_is_not_the_last_out(first):
    # In a new process, since a limit set by the test itself would make threadpoolctl ignore others.
    program = """
import sys
from concurrent.futures import ThreadPoolExecutor
import sklearn.cluster, speechecoc as se
from threadpoolctl import threadpool_info

def blas():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

before, blocks = threadpool_info(), [se.toolkit.single_threaded_blas() for _ in range(2)]
one, other = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
on_first = lambda act: act() if sys.argv[1] == "main" else one.submit(act).result()
on_first(blocks[0].__enter__)
other.submit(blocks[1].__enter__).result()
assert blas() == {1}
on_first(lambda: blocks[0].__exit__(None, None, None))
assert sys.argv[1] == "main" or blas() == {1}
other.submit(blocks[1].__exit__, None, None, None).result()
assert threadpool_info() == before
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program, first], env=environment, check=True)


@pytest.mark.parametrize("learner", ["svm", "linear", "parallel_networks", SVC(random_state=0)])
def test_fitting_and_predicting_leave_the_process_as_it_was(learner):
    def state():
        generator = np.random.get_state()  # noqa: NPY002
        numbers = generator[1].tolist(), generator[2]
        return list(warnings.filters), dict(os.environ), threadpool_info(), np.geterr(), numbers

    model = se.ECOCClassifier(learner, "one_vs_all", "coupling", n_jobs=2)
    model.fit(X, Y)  # The libraries that this imports set filters and variables of their own.
    with threadpool_limits(2):
        before = state()
        model.fit(X, Y).predict(np.tile(X, (10, 1)))
        assert state() == before
