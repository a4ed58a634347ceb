from pathlib import Path

import pytest

import speechecoc as se
from speechecoc.corpus.context import stresses
from speechecoc.corpus.labels import Labels
from speechecoc.corpus.selection import Selection

ROWS = [
    ("IH1", "pin", "P", "N", 0.10, "03"),
    ("IH1", "pit", "P", "T", 0.12, "03"),
    ("IH0", "In", "", "N", 0.04, "Anna"),
    ("AH0", "THE", "DH", "IY1", 0.05, "Anna"),
    ("N", "pin", "IH1", "", 0.08, "ben"),
]
SEGMENTS = [
    se.Segment(
        se.Recording(Path("a.wav"), "a.wav"),
        *(1.0, 1.0 + seconds, label, speaker),
        extra={"word": word, "previous": before, "next": after},
    )
    for label, word, before, after, seconds, speaker in ROWS
]


def classes(**options):
    selection = Selection.of(Labels.from_options({"select": "vowels"} | options), SEGMENTS)
    return [selection.class_of(segment) for segment in SEGMENTS[:4]]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"not_word": ["the", "in"]}, [0, 1]),
        ({"word": "pi."}, [0, 1]),
        ({"next": ["N", "M"]}, [0, 2]),
        ({"next_phone": "IY"}, [3]),
        ({"previous": ""}, [2]),
        ({"stress": 0}, [2, 3]),
        ({"stress": [1, 2], "not_next": "N"}, [1]),
        ({"min_duration": 0.05, "max_duration": "0.1"}, [0, 3]),
        ({"speaker": "anna"}, [2, 3]),
    ],
)
def test_conditions_keep_their_tokens(where, kept):
    assert [index for index, name in enumerate(classes(where=where)) if name] == kept


def test_the_first_class_that_fits_is_taken():
    rules = {"IN": {"label": "IH", "next": ["N", "M"]}, "weak": {"stress": 0}}
    assert classes(fold_stress=True, classes=rules) == ["IN", "IH", "IN", "weak"]


def test_what_conditions_leave_out_is_counted():
    selection = Selection.of(Labels(select="vowels", where={"next": "N"}), SEGMENTS)
    assert selection.left_out == {"AH0": 1, "IH1": 1, "N": 1}
    assert "Not meeting the conditions: 2 segments labelled AH0 (1) IH1 (1)." in selection.notes()


def test_a_table_of_speakers_is_joined_as_a_spreadsheet_saves_it(tmp_path):
    text = "Our people\n\nSpeaker;Age;town\n3;61,5;Köln\n;;\nANNA ;20;Bonn\n"
    (path := tmp_path / "people.csv").write_text(text, "cp1252")
    assert classes(speakers=str(path), classes={"old": {"min_age": 60}})[1:3] == ["old", "IH0"]
    selection = Selection.of(Labels(speakers=str(path)), SEGMENTS)
    towns = [segment.extra.get("town") for segment in selection.apply(SEGMENTS)]
    assert towns == ["Köln", "Köln", "Bonn", "Bonn", None]
    assert "people.csv has no row for ben." in selection.notes()
    path.write_text("speaker,age\nanna,1\nAnna,2", "utf-8")
    with pytest.raises(se.InputError, match="line 3: Anna has two rows"):
        classes(speakers=str(path))


def test_a_model_does_without_a_column_that_its_input_lacks():
    rules = Labels(where={"town": "Bonn", "next": "N"}).resolved(["IH1"])
    selection = Selection.as_trained(rules, ["IH1"], SEGMENTS)
    assert len(selection.apply(SEGMENTS)) == 2
    assert "condition town is not applied" in selection.notes()[-1]


def test_labels_alone_cannot_meet_conditions():
    with pytest.raises(se.InputError, match="choose among segments"):
        Selection.of(Labels(where={"word": "a"}), ["a", "b"])


@pytest.mark.parametrize(
    ("alphabet", "expected"),
    [
        ("arpabet", {"AA0": "0", "AA1": "1", "AA2": "2", "N": ""}),
        ("ipa", {"ˈa": "1", "ˌa": "2", "a": "0"}),
        ("ipa", {"a": "", "i": ""}),
        ("sampa", {'"a:': "1", "%E": "2", "@": "0"}),
        ("pinyin", {"a1": ""}),
    ],
)
def test_stress_is_read_from_the_label(alphabet, expected):
    assert stresses(Labels(alphabet=alphabet), expected) == expected
