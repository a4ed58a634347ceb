"""Classifiers that release 0.1 pickled must load in every later release, and answer the same.

Each file holds a classifier fitted to 24 synthetic rows, and what that release computed with it.
The files are never regenerated: a class that moves must stay importable from its old module.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

PICKLES = sorted(Path(__file__).parent.glob("pickles-*/*.pkl"))


@pytest.fixture(params=PICKLES, ids=lambda path: path.stem)
def stored(request):
    return pickle.loads(request.param.read_bytes())


def test_a_pickled_classifier_predicts_what_it_did(stored):
    classifier, x = stored["classifier"], stored["x"]
    np.testing.assert_array_equal(classifier.predict(x), stored["labels"])
    np.testing.assert_allclose(classifier.predict_proba(x), stored["probabilities"], atol=1e-4)


def test_a_pickled_classifier_still_has_its_bounds_and_takes_another_decoder(stored):
    classifier = stored["classifier"]
    assert classifier.bounds().error == stored["training_error"]
    changed = classifier.with_decoder("euclidean", calibrate=True)
    np.testing.assert_allclose(changed.predict_proba(stored["x"]), stored["euclidean"], atol=0.02)
