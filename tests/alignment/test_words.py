import pytest

import speechecoc as se
from speechecoc.alignment.phones import Inventory, classes_for
from speechecoc.alignment.words import Word, open_lexicon, scripts_of


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('"Well," she said... no.', ["Well", "she", "said", "no"]),
        ("it’s well-known—or half/half", ["it's", "well-known", "or", "half", "half"]),
        ("uh, th- the U.S. one,two", ["uh", "th", "the", "U.S.", "one", "two"]),
        (
            "so[laughs a lot] <unk> {NS} (coughs)",
            ["so", "[laughs a lot]", "<unk>", "{NS}", "(coughs)"],
        ),
        ("<s> a <sil> (quite long) aside </s>", ["a", "quite", "long", "aside"]),
        ("1,000 or 3.5, 20% - ?", ["1,000", "or", "3.5", "20", "%"]),
        ("¿Qué? 你好，世界。", ["Qué", "你好", "世界"]),
    ],
)
def test_transcripts_as_people_write_them(tmp_path, text, labels):
    path = tmp_path / "x.dict"
    path.write_text("well-known W\nu.s. Y\nno. N\nno N OW\n", encoding="utf-8")
    assert [word.label for word in scripts_of([text], open_lexicon(path))[0]] == labels


def test_signs_stay_where_they_are_phones():
    (words,) = scripts_of(["{ t } a: ? @ [noise]"], open_lexicon("phones"))
    assert [w.variants for w in words] == [((p,),) for p in ("{", "t", "}", "a:", "?", "@")] + [()]


def test_a_value_after_the_name_is_the_first_option():
    assert open_lexicon("espeak:de").language == "de"
    with pytest.raises(se.InputError, match="takes nothing"):
        open_lexicon("letters:de")


def test_stress_and_rare_marks_share_a_class():
    words = [Word("", (("AA1", "AA0", "ˈa", "kʰ", "tʰ"),))] + [Word("", (("tʰ",),))] * 10
    assert classes_for([words]) == ["AA", "a", "k", "sil", "tʰ"]
    inventory = Inventory(["aa", "k", "sil"])
    assert [inventory.column(p) for p in ("AA1", "kʰ", "ʃ")] == [0, 1, inventory.any_speech]
