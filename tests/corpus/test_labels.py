import json

import pytest

import speechecoc as se
from speechecoc.corpus.labels import Labels

TIMIT = """aa ae ah ao aw ax ax-h axr ay b bcl ch d dcl dh dx eh el em en eng epi er ey f g gcl h#
hh hv ih ix iy jh k kcl l m n ng nx ow oy p pau pcl q r s sh t tcl th uh uw ux v w y z zh"""
HILLENBRAND = "ae ah aw eh ei er ih iy oa oo uh uw"


def classes(labels, inventory):
    return [name for label in inventory.split() if (name := labels.classify(label))]


@pytest.mark.parametrize(
    ("vowels", "others", "alphabet"),
    [
        ("AA1 IY0 ER2 OY1", "Y V M N NG HH sp spn {NS}", "arpabet"),
        ("aa ax-h axr ux", "y el h# q pcl", "arpabet"),
        ('Y y a: aI OY @ 6 i6 2: 9 { "e: a~ 3`', "j N S C ? ts M\\ n= <p:> <usb> cl sil", "sampa"),
        ("aː ɐ̃ ə aj ˈoʊ ɚ y aɪ̯ a˥˩ ø", "j w ɹ n̩ tʃ ʔ i̯ ç spn", "ipa"),
        ("\\sw \\ef\\:f a", "t \\sh n", "ipa"),
        (HILLENBRAND, "sil", "arpabet"),
        ("hid hId hEd hAd hYd had hOd hod hUd hud hed", "", "sampa"),
        ("FLEECE KIT DRESS TRAP r", "", "sampa"),
    ],
)
def test_vowels_are_picked_in_each_alphabet(vowels, others, alphabet):
    inventory = f"{vowels} {others}"
    labels = Labels(select="vowels").resolved(inventory.split())
    assert labels.alphabet == alphabet
    assert classes(labels, inventory) == vowels.split()


def test_a_model_makes_the_same_selection_from_its_json():
    trained = Labels(select="vowels").resolved(["Y", "a", "i:", "n", "t"])
    stored = Labels.from_options(json.loads(json.dumps(trained.get_params())))
    assert classes(stored.reapplied(["Y", "n", "OY"]), "Y n OY") == ["Y", "OY"]


@pytest.mark.parametrize(
    ("inventory", "vowels"),
    [("Y a OY n S sil", "Y a OY"), ("ɪ ə n ʃ", "ɪ ə"), ("Y AA1 N", "AA1"), ("oa", "oa")],
)
def test_a_model_picks_the_vowels_of_another_alphabet(inventory, vowels):
    trained = Labels(select="vowels").resolved(HILLENBRAND.split())
    assert classes(trained.reapplied(inventory.split()), inventory) == vowels.split()


def test_labels_are_whole_until_stress_is_folded():
    assert classes(Labels(), 'AA1 aː "a two\\nlines') == ["AA1", "aː", '"a', "two\\nlines"]
    for inventory, folded in [("AA1 AA0 T", "AA AA T"), ("ˈɑ ˌɑː", "ɑ ɑː"), ('"a i6 2', "a i6 2")]:
        labels = Labels(fold_stress=True).resolved(inventory.split())
        assert classes(labels, inventory) == folded.split()


def test_composed_and_decomposed_are_one_class():
    labels = Labels(select=["a\u0303"], map={"e\u0301": "\u00e3"})
    assert classes(labels, "a\u0303 \u00e3 \u00e9 a") == ["\u00e3"] * 3


@pytest.mark.parametrize(("name", "count"), [("timit48", 48), ("timit39", 39)])
def test_timit_folds_to_its_standard_sets(name, count):
    labels = Labels(map=name).resolved(TIMIT.split())
    assert len(TIMIT.split()) == 61 and len(set(classes(labels, TIMIT))) == count
    assert labels.classify("q") is None
    assert labels.silence_label(TIMIT.split()) == "sil"


def test_a_pattern_matches_whole_labels():
    assert classes(Labels(select="A.1"), "AA1 AA0 AE1 XAA1") == ["AA1", "AE1"]
    with pytest.raises(se.InputError, match="regular expression"):
        Labels.from_options({"select": "(a"})


@pytest.mark.parametrize("select", ["x.*", ["x"], "vowels"])
def test_a_selection_of_nothing_lists_the_labels(select):
    with pytest.raises(se.InputError, match="labels found are: n, s, t"):
        Labels(select=select).resolved(["t", "s", "n", "t"])


def test_a_word_tier_is_not_taken_for_vowels():
    with pytest.raises(se.InputError, match="not phones"):
        Labels(select="vowels").resolved(f"word{n}" for n in range(200))


def test_the_silence_label_is_the_corpus_s_own():
    assert Labels().silence_label(["a", "sp", "SIL"]) == "SIL"
    assert Labels().silence_label(["a", "spn"]) is None
    assert Labels(silence="quiet").silence_label(["quiet", "sil"]) == "quiet"
