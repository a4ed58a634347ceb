from dataclasses import replace

import numpy as np
import pytest

import speechecoc as se
from speechecoc.testing import toy

CODE = 2 * np.eye(4, dtype=np.int8) - 1
EXAMPLES = toy.examples(8, len(CODE))


def scores(learner, examples=EXAMPLES):
    return learner.fit(examples, CODE, 1).scores(se.NUMPY, EXAMPLES.x)


@pytest.mark.parametrize(("given", "weights"), [(None, [0.5, 0.5]), ([2, 0.1], [2, 0.1])])
def test_scores_are_the_members_weighted_sum_even_from_lazy_rows(given, weights):
    names = ["svm", "discriminant"]
    committee = se.make("learner", "committee", learners=names, weights=given)
    lazy = replace(EXAMPLES, x=se.LazyRows(EXAMPLES.x.__getitem__, len(EXAMPLES)))
    expected = np.tensordot(weights, [scores(se.make("learner", name)) for name in names], 1)
    np.testing.assert_allclose(scores(committee, lazy), expected, atol=1e-5)


def test_each_learner_needs_a_weight():
    with pytest.raises(se.InputError, match="2 learners need as many weights, not 1"):
        se.make("learner", "committee", weights=[1]).check(CODE)
