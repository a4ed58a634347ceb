"""scikit-learn's classifiers by name. The list is fixed, so that a recipe never loads code."""

import pkgutil
from dataclasses import field
from typing import Any, Literal

import speechecoc as se

MODULES = {
    "AdaBoostClassifier": "ensemble",
    "DecisionTreeClassifier": "tree",
    "ExtraTreesClassifier": "ensemble",
    "GaussianNB": "naive_bayes",
    "GradientBoostingClassifier": "ensemble",
    "HistGradientBoostingClassifier": "ensemble",
    "LinearDiscriminantAnalysis": "discriminant_analysis",
    "LinearSVC": "svm",
    "LogisticRegression": "linear_model",
    "MLPClassifier": "neural_network",
    "RandomForestClassifier": "ensemble",
    "RidgeClassifier": "linear_model",
    "SVC": "svm",
}
# scikit-learn's own limits often stop these short, with a warning from every column.
MAX_ITERATIONS = {"LinearSVC": 10_000, "LogisticRegression": 2_000, "MLPClassifier": 2_000}


class ScikitLearn(se.Learner):
    """One of scikit-learn's classifiers, fitted to each column."""

    estimator: Literal[tuple(MODULES)] = "LogisticRegression"  # type: ignore[valid-type]
    """The name of its class."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """Its parameters. random_state is 0 unless given."""

    def check(self, code: se.CodeMatrix) -> None:
        self._learner().check(code)

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> se.Scorer:
        return self._learner().fit(examples, code, jobs)

    def _learner(self) -> se.toolkit.EstimatorLearner:
        name = self.estimator
        estimator = pkgutil.resolve_name(f"sklearn.{MODULES[name]}:{name}")()
        known = estimator.get_params()
        for key in self.parameters.keys() - known:
            raise se.InputError(
                f"{name} has no parameter '{key}'. {se.toolkit.did_you_mean(key, known)}"
            )
        defaults = {"random_state": 0} if "random_state" in known else {}
        if name in MAX_ITERATIONS:
            defaults["max_iter"] = MAX_ITERATIONS[name]
        return se.toolkit.EstimatorLearner(
            estimator=estimator.set_params(**defaults | self.parameters)
        )
