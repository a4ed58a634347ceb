import csv

import pytest

from speechecoc.outputs import atomic, write_csv


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="kept") as caught, atomic(path) as temporary:
        temporary.write_bytes(b"half")
        raise OSError(28, "No space left on device")
    assert caught.value.filename == str(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("kept.txt", b"old")]


def test_formulas_are_quoted_but_phonetic_symbols_and_numbers_are_not(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =cmd|x"]
    plain = ["@", "@U", "-", "-1.5", "aː", 'say "ah"', "two\nlines"]
    write_csv(tmp_path / "x.csv", ["=x"], [[text] for text in formulas + plain])
    with (tmp_path / "x.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == [f"'{text}" for text in ["=x", *formulas]] + plain
