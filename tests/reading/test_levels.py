import pytest

import speechecoc as se


def speakers(folders, **more):
    notes = []
    found = se.reading.folder_speakers([f"{each}/x.wav" for each in folders.split()], notes, **more)
    assert all(name in notes[0] for name in found if name)
    return " ".join(name or "-" for name in found)


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ("day1/theo day1/ida day2/theo day2/ida", "theo ida theo ida"),
        ("theo/day1 theo/day2 ida/day1", "theo theo ida"),
        ("2026-03-01/theo 2026-03-02/theo 2026-03-02/ida", "theo theo ida"),
        ("siteA/theo siteA/ida site_york/cy", "theo ida cy"),
        ("london/spk1 london/spk2 york/spk3", "spk1 spk2 spk3"),
        ("id10001/xq id10001/zr id10002/yy", "id10001 id10001 id10002"),
        ("TRAIN/DR1/FCJF0 TRAIN/DR1/MDAB0 TEST/DR2/FAKS0", "FCJF0 MDAB0 FAKS0"),
        ("male/theo female/ida female/eva", "theo ida eva"),
        ("theo/interview theo/wordlist ida/interview", "theo theo ida"),
        ("study/theo/abc study/ida/xyz", "theo ida"),
        ("theo theo/old ida cy", "theo theo ida cy"),
        ("Dev Val SETH DRB", "Dev Val SETH DRB"),
        ("theo theo/old theo/new", "- - -"),
        ("day1 day2", "- -"),
    ],
)
def test_the_level_that_names_people_is_found(folders, expected):
    assert speakers(folders) == expected


def test_an_open_layout_stops_with_a_pattern_for_each_level():
    folders = "london/theo london/ida york/cy"
    choices = r'"\{speaker\}/\*/\*" for london, york, or to "\{speaker\}/\*" for cy, ida, theo'
    with pytest.raises(se.InputError, match=choices):
        speakers(folders)
    assert speakers(folders, known=["ida"]) == "theo ida cy"
    assert speakers(folders, guess=True) == "london london york"


def test_one_number_at_two_sites_may_be_two_people():
    with pytest.raises(se.InputError, match=r'"\{speaker\}/\{speaker\}/\*" if they are two'):
        speakers("site1/s01 site1/s02 site2/s01")
    (fields,) = se.reading.path_fields(["site1/s01/x.wav"], "{speaker}/{speaker}/*")
    assert fields == {"speaker": "site1/s01"}
