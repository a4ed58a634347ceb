import csv

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from speechecoc.base.columns import data_frame, write_csv


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_formulas_are_quoted_but_phonetic_symbols_and_numbers_are_not(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd|x"]
    plain = ["@", "@U", "-", "-1.5", "aː", 'say "ah"', "two\nlines", "a,b", "null", "],["]
    write_csv(tmp_path / "x.csv", ["=x"], [[formulas + plain]])
    cells = [row[0] for row in read(tmp_path / "x.csv")]
    assert cells == [f"'{text}" for text in ["=x", *formulas]] + plain


@given(arrays(float, (3, 2), elements=st.floats(allow_infinity=False)))
def test_numbers_read_back_exactly_and_nan_is_an_empty_cell(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    write_csv(path, ["a", "b", "c"], [[values.T[0], values]])
    cells = np.array(read(path)[1:])
    expected = values[:, [0, 0, 1]]
    np.testing.assert_array_equal(cells == "", np.isnan(expected))
    np.testing.assert_array_equal(np.where(cells == "", "nan", cells).astype(float), expected)


def test_the_data_frame_equals_the_file_over_several_blocks(tmp_path):
    header = ["name", "count", "x", "y"]
    blocks = [
        [["a", "b"], np.array([1, 2]), np.array([[0.5, np.nan], [1e-6, 3]])],
        [[], np.zeros(0, int), np.zeros((0, 2))],
        [["c"], np.array([3]), np.array([[-1.0, 2]])],
    ]
    write_csv(tmp_path / "x.csv", header, blocks)
    pd.testing.assert_frame_equal(data_frame(header, blocks), pd.read_csv(tmp_path / "x.csv"))
