import pytest
import tomli_w

import speechecoc as se
from speechecoc.cli.options import parse_settings
from speechecoc.recipe.loading import load_recipe, shipped


@pytest.mark.parametrize("name", shipped())
def test_a_resolved_recipe_loads_as_the_same_recipe(name, tmp_path):
    recipe, _ = load_recipe(name)
    path = tmp_path / "resolved.toml"
    path.write_text(tomli_w.dumps(recipe.resolved()), encoding="utf-8")
    assert load_recipe(path)[0].resolved() == recipe.resolved()
    assert recipe.description


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("lerner.C=1", "lerner: unknown key. Did you mean 'learner'"),
        ("learner.gama=1", "gama: unknown key. Did you mean 'gamma'"),
        ("evaluation.fold=3", "evaluation.fold: unknown key. Did you mean 'folds'"),
        ("labels.selct=all", "Did you mean 'select'"),
        ("features.mfcc.coeficients=3", "Did you mean 'coefficients'"),
        ("features.mfc.points=3", "no extractor 'mfc'. Did you mean 'mfcc'"),
        ("decoder=haming", "Did you mean 'hamming'"),
        ("learner.C=-1", "greater than 0"),
        ("transforms.deltas.name=deltas", 'needs task = "frames"'),
        ("search.learner.C=[1, -1]", "greater than 0"),
        ("search.sample_rate=[8000]", "cannot vary 'sample_rate'"),
        ("corpus.url=http://localhost/x.csv", "needs its sha256"),
    ],
)
def test_a_bad_key_or_value_is_named(setting, message):
    with pytest.raises(se.InputError, match=message):
        load_recipe("demo", parse_settings([setting]))


def test_naming_another_plugin_drops_the_old_options_and_their_search():
    settings = {"search.learner.C": [1, 2], "learner.name": "linear"}
    recipe, candidates = load_recipe("demo", settings)
    assert recipe.learner == se.make("learner", "linear")
    assert len(candidates) == 1


def test_a_matrix_is_one_code_and_a_list_of_names_is_several():
    matrix = [[1, -1], [-1, 1], [1, 1]]
    assert load_recipe("demo", {"code": matrix})[0].resolved()["code"] == matrix
    assert len(load_recipe("demo", parse_settings(["code=[all_pairs,one_vs_all]"]))[0].code) == 2


def test_a_recipe_saved_on_windows_finds_the_corpus_beside_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes('task = "table"\r\n[corpus]\r\npath = "é.csv"\r\n'.encode("utf-8-sig"))
    assert load_recipe(path)[0].corpus.path == tmp_path / "é.csv"
