import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import speechecoc as se
from speechecoc_builtin.learners.estimators import MODULES

pytestmark = pytest.mark.filterwarnings("error")

Y = np.arange(90) % 3
X = (np.random.default_rng(0).normal(size=(90, 3)) + 3 * np.eye(3)[Y]).astype(np.float32)
CODE = np.array([[1, -1], [-1, 0], [-1, 1]])
QUICK = {
    "AdaBoostClassifier": {"n_estimators": 5},
    "ExtraTreesClassifier": {"n_estimators": 5},
    "GradientBoostingClassifier": {"n_estimators": 10},
    "HistGradientBoostingClassifier": {"max_iter": 10},
    "MLPClassifier": {"hidden_layer_sizes": [8], "learning_rate_init": 0.05, "tol": 0.01},
    "RandomForestClassifier": {"n_estimators": 5},
}


def fitted(learner, weights=None):
    return se.Learner.coerce(learner).fit(se.Examples(X, Y, weights), CODE, 1)


def assert_right_sign_and_exports(scorer):
    margins = (scorer.scores(se.NUMPY, X) * CODE[Y])[CODE[Y] != 0]
    assert (margins > 0).mean() > 0.9
    se.testing.assert_parity(scorer.scores, X, tolerance=5e-4)


@pytest.mark.parametrize("name", MODULES)
def test_every_listed_estimator_trains_and_exports(name):
    learner = se.make("learner", "sklearn", estimator=name, parameters=QUICK.get(name, {}))
    assert_right_sign_and_exports(fitted(learner))


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), "passthrough", PCA(2), SVC()),
        make_pipeline(StandardScaler(), make_pipeline(MinMaxScaler(), LogisticRegression(C=99))),
        make_pipeline(StandardScaler(), GaussianNB()),
        GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1, 2]}, cv=2),
    ],
)
def test_pipelines_and_searches_train_and_export(estimator):
    assert_right_sign_and_exports(fitted(estimator))


def test_a_probability_becomes_half_its_log_odds():
    class ProbabilityOnly(LogisticRegression):
        decision_function = property()

        def predict_proba(self, x):
            positive = 1 / (1 + np.exp(-x @ self.coef_.T - self.intercept_))
            return np.hstack([1 - positive, positive])

    direct = fitted(LogisticRegression(C=0.03)).scores(se.NUMPY, X)
    np.testing.assert_allclose(
        fitted(ProbabilityOnly(C=0.03)).scores(se.NUMPY, X), direct / 2, atol=0.03
    )


def test_weights_reach_the_end_of_a_nested_pipeline():
    weights = np.where(Y == 0, 9.0, 1)
    nested = make_pipeline("passthrough", make_pipeline(LogisticRegression()))
    expected = LogisticRegression().fit(X, Y == 0, weights).decision_function(X)
    np.testing.assert_allclose(fitted(nested, weights).scores(se.NUMPY, X)[:, 0], expected, 1e-4)
    with pytest.raises(se.InputError, match="does not take sample weights"):
        fitted(LinearDiscriminantAnalysis(), weights)


@pytest.mark.parametrize(
    "estimator",
    [
        QuadraticDiscriminantAnalysis(),
        GradientBoostingClassifier(loss="exponential", n_estimators=5),
    ],
)
def test_what_skl2onnx_lacks_or_gets_wrong_is_refused_by_name(estimator):
    with pytest.raises(se.InputError, match=f"skl2onnx .*{type(estimator).__name__}"):
        se.testing.assert_parity(fitted(estimator).scores, X)


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        ({"name": "sklearn", "estimator": "os.system"}, "should be 'AdaBoostClassifier'"),
        ({"name": "sklearn", "parameters": {"tool": 1}}, "Did you mean 'tol'"),
        ({"name": "sklearn", "parameters": {"C": -1}}, "LogisticRegression: The 'C' parameter"),
        (LinearRegression(), "neither decision_function nor predict_proba"),
    ],
)
def test_a_bad_estimator_or_parameter_is_named(learner, message):
    with pytest.raises(se.InputError, match=message):
        fitted(learner)
