import itertools

import numpy as np
import pytest

import speechecoc as se
from speechecoc.ecoc.bounds import row_distance
from speechecoc.ecoc.matrix import build_code
from speechecoc.host.registry import registry
from speechecoc_builtin.codes.phones import phone_features

PHONES = ["aa", "b", "ih", "iy", "m", "s", "uw"]


def build(name, classes, x=None, **options):
    classes = list(map(str, range(classes))) if isinstance(classes, int) else classes
    y = np.arange(5 * len(classes)) % len(classes)
    x = np.random.default_rng(0).normal(size=(len(y), 2)) if x is None else x
    return build_code(se.make("code", name, **options), classes, se.Examples(x, y))


def splits(code, classes):
    """Each column as its two sides, in no order."""
    names = np.array(list(classes))
    return {frozenset((frozenset(names[c > 0]), frozenset(names[c < 0]))) for c in code.T}


def split(first, second):
    return frozenset((frozenset(first.split()), frozenset(second.split())))


@pytest.mark.parametrize("count", [2, 3, 4, 7])
@pytest.mark.parametrize("name", registry().names("code"))
def test_no_column_repeats_and_some_column_opposes_each_pair(name, count):
    classes = PHONES[:count]
    code = build(name, classes, **({"groups": {"low": ["aa"]}} if name == "grouped" else {}))
    assert len(splits(code, classes)) == code.shape[1]
    assert all((a * b < 0).any() for a, b in itertools.combinations(code, 2))


def test_four_classes_give_the_matrices_printed_in_the_paper():
    assert build("all_pairs", 4).tolist() == [
        [1, 1, 1, 0, 0, 0],
        [-1, 0, 0, 1, 1, 0],
        [0, -1, 0, -1, 0, 1],
        [0, 0, -1, 0, -1, -1],
    ]
    np.testing.assert_array_equal(build("one_vs_all", 4), 2 * np.eye(4) - 1)


@pytest.mark.parametrize(
    ("name", "signs"), [("exhaustive", (-1, 1)), ("complete_ternary", (-1, 0, 1))]
)
def test_complete_codes_have_every_column(name, signs):
    every = np.array([c for c in itertools.product(signs, repeat=5) if {-1, 1} <= set(c)]).T
    assert splits(build(name, 5), "abcde") == splits(every, "abcde")


def test_hadamard_rows_all_differ_in_half_the_order():
    code = build("hadamard", 12)
    assert {np.sum(a != b) for a, b in itertools.combinations(code, 2)} == {8}


@pytest.mark.parametrize(
    ("name", "classes"), [("exhaustive", 17), ("complete_ternary", 11), ("all_pairs", 2000)]
)
def test_a_code_that_would_explode_is_refused(name, classes):
    with pytest.raises(se.InputError, match=f"{name} code for {classes} classes .* limit"):
        build(name, classes)


@pytest.mark.parametrize(
    ("name", "columns", "zeros"), [("dense_random", 40, 0), ("sparse_random", 60, 0.5)]
)
def test_more_draws_put_the_rows_further_apart(name, columns, zeros):
    best = build(name, 16)
    assert best.shape[1] == columns
    assert np.mean(best == 0) == pytest.approx(zeros, abs=0.06)
    assert row_distance(best) > np.mean(
        [row_distance(build(name, 16, draws=3, seed=s)) for s in range(5)]
    )
    np.testing.assert_array_equal(best, build(name, 16))
    assert not np.array_equal(best, build(name, 16, seed=1))


@pytest.mark.parametrize(
    ("classes", "columns", "message"), [(4, 8, "only 7 different"), (20, 4, "raise 'columns'")]
)
def test_an_impossible_random_code_is_refused(classes, columns, message):
    with pytest.raises(se.InputError, match=message):
        build("dense_random", classes, columns=columns)


def test_ordinal_thresholds_follow_numbers_or_the_given_order():
    assert build("ordinal", ["1", "10", "2"]).tolist() == [[-1, -1], [1, 1], [1, -1]]
    heights = ["high", "low", "mid"]
    code = build("ordinal", heights, order=["low", "absent", "mid", "high"])
    assert code.tolist() == [[1, 1], [-1, -1], [1, -1]]
    with pytest.raises(se.InputError, match=r"'high' is a class.*Did you mean 'hihg'"):
        build("ordinal", heights, order=["low", "mid", "hihg"])


def test_the_tree_parts_distant_clusters_first():
    centres = np.array([[0, 0], [9, 9], [0, 1], [9, 10]])
    x = np.tile(centres, (5, 1)) + np.random.default_rng(0).normal(0, 0.1, (20, 2))
    x[0, 0] = np.nan
    expected = {split("a c", "b d"), split("a", "c"), split("b", "d")}
    assert splits(build("decoc", 4, x), "abcd") == expected


def test_the_tree_splits_classes_that_look_the_same():
    assert build("decoc", 5, np.ones((25, 2))).shape == (5, 4)


def test_groups_become_columns_and_pairs_still_alike_get_their_own():
    groups = {"one": ["a", "b"], "two": [["a"], ["c", "b"]]}
    expected = {split("a b", "c d"), split("a", "b c"), split("c", "d")}
    assert splits(build("grouped", list("abcd"), groups=groups), "abcd") == expected


def test_a_misspelled_or_repeated_member_of_a_group_is_named():
    with pytest.raises(se.InputError, match=r"'iyy' in the grouping 'high'.*'iy'"):
        build("grouped", PHONES, groups={"high": ["iyy", "uw"]})
    build("grouped", PHONES, groups={"high": ["iyy", "uw"]}, skip_absent=True)
    with pytest.raises(se.InputError, match="twice"):
        build("grouped", PHONES, groups={"high": [["iy"], ["iy", "uw"]]})


@pytest.mark.parametrize(
    "labels", ["iː uː ɑ p b ʃ", "IY1 UW0 AA2 P B SH", "i: u: A p b S", "ĩ ũ ɑ̃ pʰ b tʃ"]
)
def test_phonetic_columns_contrast_features_in_any_alphabet(labels):
    found = splits(build("phonetic", labels.split()), "iuapbS")
    contrasts = [("i u a", "p b S"), ("i u", "a"), ("i", "u a"), ("p S", "b"), ("p b", "S")]
    assert {split(*sides) for sides in contrasts} <= found


def test_hillenbrand_codes_are_not_read_as_arpabet():
    # Here "ah" is a low back vowel; in ARPAbet it is mid and central, and "oa" does not exist.
    labels = ["ah", "iy", "oa", "uh"]
    assert split("ah", "oa uh") in splits(build("phonetic", labels), labels)


@pytest.mark.parametrize(
    "labels", ["aj ow ǝ˥˩ ɓ ⁿd̪ ʈʂʰ spn", "aI @U @\\ b_< J\\ t_s\\ <p:>"], ids=["mfa", "x-sampa"]
)
def test_phonetic_columns_know_glide_diphthongs_and_implosives(labels):
    found = splits(build("phonetic", labels.split()), "aoebdt_")
    contrasts = [("a o e", "b d t"), ("a o", "e"), ("a", "o e"), ("b d", "t"), ("a o e", "_")]
    assert {split(*sides) for sides in contrasts} <= found


def test_every_phone_of_voxangeles_has_features(data):
    corpus = se.make("reader", "textgrid").read(data / "voxangeles")
    labels = sorted({segment.label for segment in corpus.segments if segment.label})
    features = phone_features(labels, None)
    assert {each["kind"] for each in features} == {"vowel", "consonant"}
    assert features[labels.index("ɓ")]["place"] == "labial"


def test_labels_that_are_not_phones_are_listed():
    with pytest.raises(se.InputError, match=r"'seven'.*grouped"):
        build("phonetic", ["iy", "seven"])
