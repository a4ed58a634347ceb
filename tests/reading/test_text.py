import pytest

import speechecoc as se


@pytest.mark.parametrize(
    "text",
    ["Grüße, süß", "informação é", "hääyö", "þýða", "«déjà» à l'été – 5 ± 1 °C, ½ m³", "¿Él? ma¹"],
)
def test_western_european_text_needs_no_utf_8(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "cp1252")
    assert se.reading.read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("привет", "cp1251"),
        ("да он", "koi8-r"),
        ("καλημέρα", "cp1253"),
        ("あ", "shift_jis"),
        ("你好", "gbk"),
        ("안녕", "euc-kr"),
        ("był mały", "cp1250"),
    ],
)
def test_other_old_encodings_stop_instead_of_giving_other_letters(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(f"0 1 a\n1 2 {text}\n", encoding)
    with pytest.raises(se.InputError, match=r"a\.txt, line 2: .*save it as UTF-8"):
        se.reading.read_text(tmp_path / "a.txt")
