import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc.reading.text import read_text
from speechecoc_builtin.readers.delimited import read_delimited
from speechecoc_builtin.readers.numerals import parse_number

PLAIN = "label,F1,F2\nä,300.5,2200\nb,-1,1250.25\nc,7,8\n"
SAVED = {
    "plain": PLAIN,
    "bom and crlf": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "utf-16 and tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows-1252": PLAIN.encode("cp1252"),
    "decomposed": PLAIN.replace("ä", "a\u0308"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "sep line": "sep=|\n" + PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "   "),
    "padding": PLAIN.replace(",", " , ").replace("\n", ",\n"),
    "titles": "Vowels,,\nExported,2020-01-01,\n,,\n" + PLAIN,
    "comments": "# made by a script, twice\n" + PLAIN + "# the end\n",
    "margin": "," + PLAIN.replace("\n", "\n,"),
    "thousands": PLAIN.replace("1250.25", '"1,250.25"').replace("-1", "−1"),
    "header again": PLAIN.replace("c,", "\nlabel,F1,F2\nc,"),
    "units and totals": PLAIN.replace("F2\n", "F2\n,Hz,Hz\n") + "Total,306.5,3458.25\n",
    "kept as text": PLAIN.replace("b,", '"=""b""",'),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_table_gives_the_same_cells(write, form):
    sheet = read_delimited(write({"t.csv": SAVED[form]}) / "t.csv")
    assert sheet.header == ["label", "F1", "F2"] and sheet.text(0) == ["ä", "b", "c"]
    values, is_text = sheet.numbers([1, 2])
    assert values.tolist() == [[300.5, 2200], [-1, 1250.25], [7, 8]] and not is_text.any()


def test_a_gzipped_table_without_a_header_keeps_its_first_row(write):
    sheet = read_delimited(write({"t.gz": gzip.compress(b"T,1,?\nI,3,inf\n")}) / "t.gz")
    values, is_text = sheet.numbers([0, 1, 2])
    assert sheet.header is None
    np.testing.assert_array_equal(values, [[np.nan, 1, np.nan], [np.nan, 3, np.nan]])
    assert is_text.tolist() == [[True, False, False], [True, False, True]]


def test_a_doubtful_comma_stops_until_the_option_settles_it(write):
    path = write({"t.csv": "a;b\nx;1,234\ny;980\n"}) / "t.csv"
    with pytest.raises(se.InputError, match=r"line 2: '1,234'.*decimal"):
        read_delimited(path).numbers([1])
    assert read_delimited(path, decimal=",").numbers([1])[0][0] == 1.234
    assert read_delimited(path, decimal=".").numbers([1])[0][0] == 1234


def test_a_row_that_does_not_fit_is_listed_with_its_line(write):
    sheet = read_delimited(write({"t.csv": PLAIN + "\nd,1,5,2\n"}) / "t.csv")
    assert len(sheet) == 3 and sheet.skipped[0].cause.startswith("line 6: 4 cells")


@pytest.mark.parametrize("rows", ['1,"a:\n2,"e:\n3,i\n', '1,"a:\n2,e\n', '1,"a:'])
def test_a_stray_quote_swallows_no_rows(write, rows):
    with pytest.raises(se.InputError, match=r"quote is not closed.*line 2"):
        read_delimited(write({"t.csv": "n,label\n" + rows}) / "t.csv")


@pytest.mark.parametrize("name", ["big.txt", "big.gz"])
def test_a_file_past_the_limit_is_refused(write, name):
    content = b"a" * 2**21
    folder = write({"big.txt": content, "big.gz": gzip.compress(content)})
    with pytest.raises(se.InputError, match="limit of 1 MB"):
        read_text(folder / name, 2**20)


CELLS = st.text('aɪ ,;"\n\t|#', min_size=1, max_size=6).filter(lambda cell: cell == cell.strip())
NUMBERS = st.floats(-1e9, 1e9)


@given(st.lists(st.tuples(NUMBERS, CELLS, NUMBERS), min_size=1), st.sampled_from(",;\t"))
@example([(0.0, ";\n;", 0.0)], ",")
def test_what_the_csv_module_writes_is_read_back(scratch, rows, delimiter):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([("x", "label", "y"), *rows])
    (scratch / "t.csv").write_bytes(text.getvalue().encode())
    sheet = read_delimited(scratch / "t.csv", decimal=".")
    assert sheet.text(1) == [row[1] for row in rows]
    assert sheet.numbers([0, 2])[0].tolist() == [[row[0], row[2]] for row in rows]


@given(NUMBERS, st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_grouped_digits_are_read_back(value, marks):
    written = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_number(written, marks[1]) == round(value, 2)


@pytest.mark.parametrize(
    "cells", [['"a', "b", 'c"'], ['"a:', '"e:', "i"], ['"No" he said', "a", '"b']]
)
def test_stray_quotes_between_tabs_are_text(write, cells):
    text = "n\tlabel\tm\n" + "".join(f"1\t{cell}\t2\n" for cell in cells)
    assert read_delimited(write({"t.tsv": text}) / "t.tsv").text(1) == cells


def test_quotes_that_would_join_whole_rows_stop_but_a_cell_may_have_lines(write):
    with pytest.raises(se.InputError, match=r"quote is not closed.*line 2"):
        read_delimited(write({"t.csv": 'n,label\n1,"a\n2,b\n3,c"\n'}) / "t.csv")
    for mark in ",\t":
        path = write({"t.csv": 'n,label\n1,"a\nb"\n2,c\n'.replace(",", mark)}) / "t.csv"
        assert read_delimited(path).text(1) == ["a\nb", "c"]
