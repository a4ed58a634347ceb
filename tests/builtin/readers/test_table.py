import gzip

import numpy as np
import pytest

import speechecoc as se

NAN = np.nan
PLAIN = "label,speaker,F1,place\niy,a,270.5,front\nuw,b,,back\naa,b,730,\n"
ARFF = """% A comment
@RELATION vowels
@attribute 'F1 (Hz)' integer
@attribute\theight\t{3, 1, 2}
@attribute class {iy,'a a'}
@data
270.5,1,iy
% Another
?,3,'a a'
{0 4, 1 2}
1,1,?
"""


@pytest.fixture
def read(tmp_path):
    def run(text, name="table.csv", **options):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return se.make("reader", "table", **options).read(tmp_path / name)

    return run


def rows(**columns):
    columns = {"label": ["iy", "uw"] * 12, "F1": [300 + i * i for i in range(24)]} | columns
    lines = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PLAIN, "a.csv"),
        (PLAIN, "a.csv.gz"),
        (PLAIN.replace(",", "\t"), "a.txt"),
        ("\ufeff" + PLAIN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "a.csv"),
        (PLAIN.replace(",,", ",NA,").replace("label", "Vowel"), "a.csv"),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, tmp_path, text, name):
    table = read(text, name)
    np.testing.assert_array_equal(table.x, [[270.5, 1], [NAN, 0], [730, NAN]])
    assert (table.columns, table.categories) == (["F1", "place"], {"place": ["back", "front"]})
    assert (table.labels, table.speakers) == (["iy", "uw", "aa"], ["a", "b", "b"])
    assert se.make("reader", "table").recognises(tmp_path / name)


def test_arff_keeps_declared_values_sparse_rows_and_fractions(read):
    table = read(ARFF, "a.arff")
    np.testing.assert_array_equal(table.x, [[270.5, 1], [NAN, 0], [4, 2]])
    assert table.categories == {"height": ["3", "1", "2"]}
    assert table.labels == ["iy", "a a", "iy"]
    assert [skipped.cause for skipped in table.skipped] == ["line 11: no label"]


@pytest.mark.parametrize(
    "row", ["1,7,iy", "x,1,iy", "1,1", "1,5%,iy", "1,,iy", "1,1,iy,{2}", "{7 1}"]
)
def test_a_bad_arff_row_is_named(read, row):
    with pytest.raises(se.InputError, match=r"a\.arff, line 12"):
        read(ARFF + row, "a.arff")


@pytest.mark.parametrize(
    "saved",
    [
        ARFF.replace("270.5,1,iy", "270.5,1,iy % the first, 'best' one"),
        ARFF.replace("270.5,1,iy", "270.5, 1, iy,").replace("{3, 1, 2}", "{3, 1, 2,} % rank"),
        ARFF.replace(",", " "),
        ARFF.replace(",", "\t").replace("'", '"'),
        ARFF.replace("integer", "REAL [0, 900]").replace("class {", "class{"),
        ARFF.replace("270.5,1,iy", "'270.5',1,iy,{1}").replace("@data", "@DATA % rows"),
    ],
)
def test_arff_is_cut_into_values_as_weka_cuts_it(read, saved):
    table = read(saved, "a.arff")
    np.testing.assert_array_equal(table.x, [[270.5, 1], [NAN, 0], [4, 2]])
    assert (table.columns, table.labels) == (["F1 (Hz)", "height"], ["iy", "a a", "iy"])


def test_quotes_in_arff_keep_what_they_hold(read):
    labels = ["'5%'", r"'it\'s'", '"{"', "'?'", r"'r\\'"]
    head = f"@relation r\n@attribute x real\n@attribute class {{{','.join(labels)}}}\n@data\n"
    table = read(head + "".join(f"1,{label}\n" for label in labels), "a.arff")
    assert table.labels == ["5%", "it's", "{", "?", "r\\"]


MANY = {"label": ["iy", "uw", "aa"] * 40, "F1": [300 + i * i % 97 + i / 8 for i in range(120)]}


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, 3] * 40,
        [0.25, -7, 1e3] * 40,
        [1, 2, 3] * 39 + [1, 2, 2],
        [1, 2, 3] * 30 + [""] * 30,
        [1, 2, 3, 4, 5, 6] * 20,
        ["i", "u", "a"] * 39 + ["i", "u", "u"],
    ],
)
def test_any_recoding_of_the_label_stops(read, cells):
    with pytest.raises(se.InputError, match=r"'v' gives the label away.*ignore"):
        read(rows(**MANY, v=cells))
    assert read(rows(**MANY, v=cells), ignore=["v"]).columns == ["F1"]
    assert read(rows(**MANY, v=cells), columns=["F1", "v"]).columns == ["F1", "v"]


def test_a_label_s_number_stops_even_a_small_table(read):
    with pytest.raises(se.InputError, match="'vowel_id' gives the label away"):
        read("vowel,vowel_id,F1\ni,1,300\na,2,700\ni,1,310\na,2,720\n")


def test_columns_that_spell_out_the_label_between_them_stop(read):
    high, back = [1, 1, 0] * 40, ["no", "yes", "yes"] * 40
    with pytest.raises(se.InputError, match="'high', 'back' give the label away"):
        read(rows(**MANY, high=high, back=back))
    assert read(rows(**MANY, high=high)).columns == ["F1", "high"]


@pytest.mark.parametrize("count", [6, 24, 120])
def test_a_measurement_may_separate_the_classes(read, count):
    rounded = [(300, 700)[i % 2] + 10 * (i % 3) for i in range(count)]
    assert read(rows(label=["iy", "aa"] * (count // 2), F1=rounded)).columns == ["F1"]


def test_a_speaker_s_number_is_noticed_under_any_name(read):
    who = [i // 12 for i in range(120)]
    with pytest.raises(se.InputError, match="'who' groups the rows as a speaker would"):
        read(rows(**MANY, who=who))
    assert len(set(read(rows(**MANY, who=who), speaker="who").speakers)) == 10


def test_the_public_tables_are_taken_as_they_are(data):
    paths = sorted((data / "tables").glob("*.csv*"))
    assert len(paths) > 8
    for path in paths:
        table = se.make("reader", "table").read(path)
        assert table.tokens is None and len(table.columns) > 1, path


def test_measure_s_table_has_tokens_and_only_measurements(talkers, tmp_path, read):
    measured = se.measure(talkers, out=tmp_path / "m.csv", report=False)
    table = se.make("reader", "table").read(tmp_path / "m.csv")
    assert len(set(table.tokens)) == len(measured.segments) == len(table.x) / 3
    assert table.tokens[0] == table.tokens[2] != table.tokens[3]
    assert table.columns[:3] == ["duration", "F0", "F1"] and table.columns[-1] == "F3_nearey"
    listed = se.make("reader", "table", columns=["F1", "F2"]).read(tmp_path / "m.csv")
    assert listed.tokens == table.tokens
    nameless = read(measured.to_pandas().assign(speaker=None).to_csv(index=False))
    assert (nameless.speakers, nameless.columns) == (None, table.columns)


def test_a_token_s_points_stay_on_one_side(read):
    text = rows(label=["iy"] * 12 + ["uw"] * 12, token=sorted("abcdefgh" * 3), point=[1, 2, 3] * 8)
    assert len(set(read(text, train_rows=6).tokens)) == 8
    with pytest.raises(se.InputError, match=r"line 9: .*another split"):
        read(text, train_rows=7)
    assert len(set(read(text, test_file="table.csv").tokens)) == 16


def test_a_nominal_word_is_one_value_in_any_case_but_a_phone_is_not(read):
    table = read("label,place,next\niy,Front,s\nuw,front,S\naa,front,hid\ner,back,hId\n")
    assert table.categories == {"place": ["back", "front"], "next": ["S", "hId", "hid", "s"]}
    assert table.x[:, 0].tolist() == [1, 1, 1, 0]


def test_a_manifest_is_not_a_table(read, tmp_path):
    with pytest.raises(se.InputError, match="manifest"):
        read("audio,label,F1\na.wav,iy,270\n")
    assert not se.make("reader", "table").recognises(tmp_path / "table.csv")
    assert read("audio,label,F1\na.wav,iy,270\n", columns=["F1"]).x.tolist() == [[270]]


def test_an_unnamed_label_among_numbers_is_not_guessed(read):
    text = "1.5,2.5,1\n2.5,3.5,1\n0.5,1.5,2\n"
    with pytest.raises(se.InputError, match=r"Candidates: label = 3 \(2 values\)"):
        read(text)
    table = read(text, label=-1, ignore=[1], train_rows=2)
    assert (table.labels, table.x.tolist()) == (["1", "1", "2"], [[2.5], [3.5], [1.5]])
    assert table.splits == ["train", "train", "test"]


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [(["i", "u"] * 12, "gives the label away"), (sorted("abc" * 8), "as a speaker would")],
)
def test_a_column_that_may_leak_must_be_named(read, cells, doubt):
    with pytest.raises(se.InputError, match=f"'extra' .*{doubt}"):
        read(rows(extra=cells))
    assert read(rows(extra=cells), ignore=["extra"]).columns == ["F1"]
    assert read(rows(extra=cells), nominal=["extra"]).columns == ["F1", "extra"]


def test_row_numbers_names_and_annotations_are_not_features(read):
    table = read(rows(n=range(24), take=[f"t{i}" for i in range(24)], Sex="mf" * 12))
    assert table.columns == ["F1"]
    assert "not features: n, take, Sex" in table.notes[-1]


def test_a_role_that_is_switched_off_is_no_feature(read):
    table = read(rows(part=["Train", "Test"] * 12, speaker="ab" * 12), split=False, speaker=False)
    assert (table.columns, table.splits, table.speakers) == (["F1"], None, None)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("label,F1\niy,1\nuw,2\naa,3x\n", {}, "line 4: '3x' in the column 'F1'"),
        ("label,class,F1\na,b,1\n", {}, 'label = "label".*label = "class"'),
        ("label,F1,F1\na,1,2\n", {}, "two columns are called 'F1'"),
        ("label,speaker\na,b\n", {}, "no column is left"),
        ("T,2,#DIV/0!,3\nI,5,12,3\nD,4,11,6\n", {}, "option 'header'"),
        (PLAIN, {"ignore": ["plase"]}, "Did you mean 'place'"),
        (PLAIN, {"label": 0}, "count from 1"),
        (PLAIN, {"train_rows": 3}, "leaves none"),
        (PLAIN, {"label": "F1", "columns": ["F1"]}, "cannot also be a feature"),
    ],
)
def test_bad_input_names_its_cause(read, text, options, message):
    with pytest.raises(se.InputError, match=message):
        read(text, **options)


def test_a_test_file_takes_the_training_file_s_order_and_coding(read):
    read("place,F1,speaker,label\nfront,1,c,iy\nmid,2,c,er\n", "test.csv")
    table = read(PLAIN, test_file="test.csv")
    np.testing.assert_array_equal(table.x[3:], [[1, 1], [2, NAN]])
    assert table.splits == ["train"] * 3 + ["test"] * 2
    assert table.speakers[3:] == ["c", "c"]
    assert any("count as missing: mid" in note for note in table.notes)


def test_prediction_reads_in_a_model_s_order_and_keeps_every_row(read):
    model = {"unlabelled": True, "columns": ["F1", "place"], "categories": {"place": ["z", "2"]}}
    table = read("place,note,F1\n2,x,5\n", **model)
    assert (table.x.tolist(), table.labels) == ([[5, 1]], None)
    assert read("place,label,F1\nz,,5\nz,iy,6\n", **model).labels == ["", "iy"]
    assert read("5,z\n6,2\n", **model).x.tolist() == [[5, 0], [6, 1]]
    with pytest.raises(se.InputError, match="no column 'F1'"):
        read("place,F2\nz,5\n", **model)


def test_prediction_reads_a_headerless_file_with_or_without_its_label(read):
    model = {"unlabelled": True, "columns": read("T,2,8\nI,5,12\n").columns, "categories": {}}
    assert read("T,2,8\n", **model).labels == ["T"]
    assert read("2,8\n", **model).x.tolist() == [[2, 8]]


@pytest.mark.parametrize(
    ("original", "options", "tidy"),
    [
        ("vowel.arff", {}, "vowel.csv"),
        ("soybean.arff", {"train_rows": 307}, "soybean.csv"),
        ("pendigits.arff", {"train_rows": 7494}, "pendigits.csv"),
        ("letter-recognition.data", {"train_rows": 16000}, "letter.csv"),
        ("sat.train", {"label": -1, "test_file": "sat.test"}, "satimage.csv"),
    ],
)
def test_files_as_users_find_them_equal_their_tidy_copies(data, original, options, tidy):
    expected = se.make("reader", "table").read(data / "tables" / tidy)
    reader = se.make("reader", "table", categories=expected.categories, **options)
    table = reader.read(data / "tables" / "original" / original)
    np.testing.assert_array_equal(table.x, expected.x)
    assert (table.splits, table.speakers) == (expected.splits, expected.speakers)
    assert len(set(zip(table.labels, expected.labels, strict=True))) == len(set(expected.labels))
