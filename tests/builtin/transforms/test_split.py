import numpy as np
import pytest
from scipy.stats import zscore

import speechecoc as se
from speechecoc.features.pooled import SegmentFeatures
from speechecoc.recipe.loading import load_recipe
from speechecoc.testing import toy

X = np.random.default_rng(0).normal(5, 3, size=(50, 6))
EXAMPLES = se.Examples(X, np.arange(50) % 2)


def test_each_group_gets_its_own_transforms():
    mapping = se.make("transform", "split", at=2, first=[], rest=["standardize"]).fit(EXAMPLES)
    for found in se.testing.both_ways(mapping.apply, X):
        np.testing.assert_allclose(found, np.hstack([X[:, :2], zscore(X[:, 2:])]))


def test_the_second_group_must_have_features():
    with pytest.raises(se.InputError, match="leaves none of the 6 features"):
        se.make("transform", "split", at=6).fit(EXAMPLES)


@pytest.mark.parametrize("name", ["vowels-pretrained", "vowels-pretrained-normalized"])
def test_the_shipped_recipes_split_where_the_encoder_begins(name):
    recipe, _ = load_recipe(name, {"features.whisper": False})
    features = SegmentFeatures(tuple(recipe.features.values()), 16000)
    width = features.rows(se.NUMPY, *toy.vowels(16000)).shape[1]
    assert {each.at for each in recipe.transforms.values() if hasattr(each, "at")} == {width}
