import json
import re
import shlex
import tomllib
import unicodedata

import pytest

import speechecoc as se
from speechecoc.corpus.labels import Labels
from speechecoc.corpus.opening import open_corpus
from speechecoc.corpus.trigraphs import from_trigraphs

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
        ("a i u ɛ ay", "y w ʔ ŋ k t", "americanist"),
        ("a y ø ɛ", "j ʁ t k l m my", "ipa"),
        (HILLENBRAND, "sil", "hillenbrand"),
        ("hid hId hEd hAd hYd had hOd hod hUd hud hed", "", "keywords"),
        ("FLEECE KIT DRESS TRAP r", "", "keywords"),
        ("heed hid head heard who'd hoed hawed", "", "keywords"),
        ("/i/ /a/ /ɛ/", "/t/", "ipa"),
        ("a_long a_short i u", "", "sampa"),
        ("AA1_B IY0_E", "T_I Y_B sil_S", "arpabet"),
        ("aa aen ihn er ern", "tq nx dx en y VOCNOISE IVER {B_TRANS} <EXCLUDE-name>", "arpabet"),
        ("a1 a4 a5 ai3 er2 v4 ve4 iii1 ang5 iong2 ix4", "b zh ch x q y w ii vv [SIL]", "pinyin"),
        ("ā ǎ ǜ áng iào", "b zh x y", "pinyin"),
        ("aa1 aai6 oe4 eoi5 yu3 ik1 am2", "gw ng z c j m4 ng5", "jyutping"),
        ("a1 a4 a6 i5 O4 @5 a_H", "t N S m4", "sampa"),
        ("a55 ə˧˥ ɤ⁵¹ ɿ ʅ˥ ᴀ y˥", "ʈʂʰ tɕ ɥ z̩˥ ŋ", "ipa"),
        ("aa ee ii vv xx xi ya yv wa", "c0 cc ch hh k0 kk ll mm ng nn nf s0", "korean"),
        ("a eo eu ae ui ya yeo wa", "g kk ng j jj ch l", "roman"),
        ("a i u e o a: I U", "y ky ry w N q cl sh ch ts j silB silE", "romaji"),
        ("a aH i u e oH", "y w N Q sj cj F hy k", "romaji"),
        ("a e i o u", "y j ny ng ch sh mb l w", "roman"),
        ("a aa e@ @ @@ uh ii ou", "y w dh jh ng th p t", "roman"),
        ("A E I O U", "B D K L M N P R S T V", "roman"),
        ("I E { Q @ i # $ u 1 2 4 5 7", "p t N T J _ H P j", "disc"),
        ("a: a E 6 OY aI y: Y 2: @", "Q C x N pf ts j", "german-sampa"),
        ("Q { V @U 3: eI I", "T D tS r j", "sampa"),
        ("a aI_^ @\\ 1 M e_o", "i_^ u_^ r\\ J\\ t_S ts\\ ts\\_h 4 5 b_< ?\\", "sampa"),
        ("a e E O", "tt ddz ttS LL JJ rr", "sampa"),
        ("ǝ а ε aj ɔj əw i̯a", "ʃ ɓ ɡ ⁿd ŋ͡m kʼ ǃ ɐ̯ ȗ̯", "ipa"),
        ("ә a", "ʃ t", "ipa"),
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


@pytest.mark.parametrize(
    ("inventory", "cause"),
    [
        ("zero one two three", "no known alphabet"),
        ("a I the cat sat on it had", "no known alphabet"),
        ("a an in on eu i ou b ch d f v z", "no known alphabet"),
        ("ni3 hao3 ma5 a1 wo3", "no known alphabet"),
        ("а о у и б в г д ж", "no known alphabet"),
        ("あ い か さ", "no known alphabet"),
        ("a i u ʃ t k p m n s l r an aŋ in", "no known alphabet"),
        (" ".join(map(str, range(1, 42))), "phones.txt"),
        ("sil 1 2 3 6 8 9", "phones.txt"),
        ("a e i o u y j p t k", "'y' may be"),
        ("a i u y w ʔ ʃ k t", "'y' may be"),
        ("a e ı ü ö y j ş t k", "'y' may be"),
        ("a e i o u y j zh sh ch v l", "'y' may be"),
        ("a i Q t k S", "'Q' may be"),
    ],
)
def test_vowels_in_doubt_stop_with_the_labels_and_a_selection(inventory, cause):
    with pytest.raises(se.InputError, match=f"(?s){cause}.*--select") as stop:
        Labels(select="vowels").resolved(inventory.split())
    assert set(inventory.split()) - {"sil"} <= set(re.split(r"[,\s]+", str(stop.value)))
    assert classes(Labels().resolved(inventory.split()), inventory) == inventory.split()


def test_the_selection_shown_is_one_shell_word():
    with pytest.raises(se.InputError) as stop:
        Labels(select="vowels").resolved(["'a", "i", "y", "t", "k"])
    shown = re.search(r"--select (\S+)", str(stop.value))[1]
    assert shlex.split(shown) == ["'a,i,y"]


def test_a_given_alphabet_settles_a_doubt_but_does_not_make_words_phones():
    assert classes(Labels(select="vowels", alphabet="ipa").resolved(["a", "y", "t"]), "a y t") == [
        "a",
        "y",
    ]
    with pytest.raises(se.InputError, match="phone tier"):
        Labels(select="vowels", alphabet="sampa").resolved(["a", "cat", "sat", "down"])


def test_the_notes_name_the_alphabet_and_its_strays():
    inventory = ["AA1", "IY0", "B", "DH", "L", "PT"]
    assert Labels(select="vowels").resolved(inventory).notes(inventory) == [
        "The labels are read as ARPAbet.",
        "Not in that alphabet, so not taken as vowels: PT.",
    ]
    assert Labels().resolved(inventory).notes(inventory) == []


def test_each_language_of_voxangeles_has_its_vowels(data):
    for language in sorted((data / "voxangeles").glob("*/")):
        found = {segment.label for segment in open_corpus(language, None).segments} - {None}
        labels = Labels(select="vowels").resolved(found)
        letters = {label: unicodedata.normalize("NFD", label)[0] for label in found}
        vowels = {label for label in found if letters[label] in "aeiouyæøɑɒɔəɛɤɨɪɯʉʊʌʏ"}
        if language.name == "sbc":  # It has no j, and writes the end of "raray" with y.
            vowels.remove("y")
        assert set(filter(labels.classify, found)) == vowels, language


def test_trigraphs_are_converted_as_praat_does():
    from parselmouth.praat import call

    signs = [chr(code) for code in range(33, 127)]
    text = "x".join(f"\\{first}{second}" for first in signs for second in signs)
    grid = call("Create TextGrid", 0, 1, "phones", "")
    call(grid, "Set interval text", 1, 1, text)
    call(grid, "Convert to Unicode")
    assert from_trigraphs(text) == call(grid, "Get label of interval", 1, 1)


def test_a_trigraph_and_its_letter_are_one_class():
    inventory = "\\ef ɛ e\\~^ \\i-\\:f \\sh t"
    labels = Labels(select="vowels").resolved(inventory.split())
    assert classes(labels, inventory) == ["ɛ", "ɛ", "\u1ebd", "ɨː"]
    assert "\\ef as ɛ" in labels.notes(inventory.split())[0]
    chosen = Labels(select=["\\ef", "ʃ"], map={"\\sh": "\\zh"}).resolved(inventory.split())
    assert classes(chosen, inventory) == ["ɛ", "ɛ", "ʒ"]


def test_x_sampa_keeps_its_backslashes():
    inventory = "r\\ ts\\an s\\i- a"
    assert classes(Labels().resolved(inventory.split()), inventory) == inventory.split()


def test_lookalike_letters_are_one_class():
    inventory = "ə \u01dd \u04d9 ˈ\u01dd aː a: ʃ"
    labels = Labels(select="vowels", fold_stress=True).resolved(inventory.split())
    assert classes(labels, inventory) == ["ə"] * 4 + ["aː"] * 2
    assert "\u01dd as ə" in labels.notes(inventory.split())[0]


@pytest.mark.parametrize(
    ("stored", "inventory", "selected"),
    [
        ({"alphabet": "ipa", "own_vowels": []}, "\\ef ɛ t y", "\\ef ɛ y"),
        ({"alphabet": "arpabet", "own_vowels": ["ei", "oa", "oo"]}, "ae oa ei sil", "ae oa ei"),
        ({"alphabet": "sampa", "own_vowels": ["Back", "back"]}, "Back back a", "Back back a"),
    ],
)
def test_the_rules_of_a_format_1_model_select_as_they_did(stored, inventory, selected):
    labels = Labels(select="vowels", fold_stress=False, **stored)
    assert classes(labels, inventory) == selected.split()
    assert classes(labels.reapplied(inventory.split()), inventory) == selected.split()


def test_a_model_finds_the_glottal_stop_of_another_german_corpus():
    trained = Labels(select="vowels").resolved(["a:", "6", "OY", "C", "t"])
    assert classes(trained.reapplied(["Q", "a:", "6", "x"]), "Q a: 6 x") == ["a:", "6"]


@pytest.mark.parametrize("inventory", ["Zero zero one", "AA1 aa1 T", "Hid hid hEd", "É é ʃ"])
def test_labels_that_differ_in_case_alone_stop(inventory):
    first, second, _ = found = inventory.split()
    with pytest.raises(se.InputError, match=f"'{first}' and '{second}'.*keep_case") as stop:
        Labels().resolved(found)
    advice = tomllib.loads(re.search(r"map = \{.*\}", str(stop.value))[0])
    assert len(set(classes(Labels(**advice).resolved(found), inventory))) == 2
    assert classes(Labels(keep_case=True).resolved(found), inventory) == found


@pytest.mark.parametrize("inventory", ["hid hId hod hOd", "e E s S n N t", "u U n N ky sh"])
def test_an_alphabet_may_tell_case_apart(inventory):
    assert classes(Labels().resolved(inventory.split()), inventory) == inventory.split()


def test_the_silence_label_is_the_corpus_s_own():
    assert Labels().silence_label(["a", "sp", "SIL"]) == "SIL"
    assert Labels().silence_label(["a", "spn"]) is None
    assert Labels(silence="quiet").silence_label(["quiet", "sil"]) == "quiet"
