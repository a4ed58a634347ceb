import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import speechecoc as se

# The first and last columns use the same classes, and so share their transforms.
CODE = np.array([[1, 1, 0, -1], [-1, 0, 1, 1], [-1, -1, -1, -1]])


class Centroids(se.Learner):
    def fit(self, examples, code, jobs):
        assert np.isfinite(examples.x).all()
        return Projection(examples.x.T @ code[examples.y])


class Projection:
    def __init__(self, weights):
        self.weights = weights

    def scores(self, xp, x):
        return xp.matmul(x, self.weights)


def examples(gaps=True):
    rng = np.random.default_rng(0)
    y = np.arange(60) % 3
    x = rng.normal(size=(60, 3)) * [1, 50, 0.1] + 4 * y[:, None]
    x[(rng.random(x.shape) < 0.1) & gaps] = np.nan
    return se.Examples(x, y)


def test_each_column_is_preprocessed_from_its_own_rows():
    train = examples()
    scorer = se.make("learner", "per_column", learner=RidgeClassifier()).fit(train, CODE, 2)
    scores = scorer.scores(se.NUMPY, train.x)
    for column, sides in enumerate(CODE[train.y].T):
        reference = make_pipeline(SimpleImputer(), MinMaxScaler(), RidgeClassifier())
        reference.fit(train.x[sides != 0], sides[sides != 0])
        np.testing.assert_allclose(scores[:, column], reference.decision_function(train.x))


def test_it_exports_with_gaps_that_training_never_saw():
    learner = se.make("learner", "per_column", transforms=["standardize"], learner=Centroids())
    scorer = learner.fit(examples(gaps=False), CODE, 1)
    assert np.isfinite(scorer.scores(se.NUMPY, examples().x)).all()
    se.testing.assert_parity(scorer.scores, examples().x)


def test_gaps_in_training_need_impute():
    learner = se.make("learner", "per_column", transforms=["min_max"], learner=Centroids())
    with pytest.raises(se.InputError, match="add 'impute'"):
        learner.fit(examples(), CODE, 1)
