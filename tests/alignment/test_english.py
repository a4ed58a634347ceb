import csv
from pathlib import Path

import numpy as np

import speechecoc as se
from speechecoc.tasks.sessions import model_file, open_model


def test_it_is_small_and_streams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = Path("english")
    assert model_file(name).stat().st_size < 5e6
    assert open_model(name).metadata["streams"]
    name.write_bytes(b"the user's own")
    assert model_file(name) == name


def test_it_finds_the_words_of_a_timit_sentence(data):
    folder, lexicon = data / "timit-sample" / "dr1-fvmh0", data / "lexicons" / "cmudict.dict"
    (aligned,) = se.align(
        folder / "si836.flac", model="english", lexicon=lexicon, jobs=1
    ).utterances
    lines = (folder / "si836.wrd").read_text(encoding="utf-8").splitlines()
    true = np.array([int(line.split()[0]) / 16_000 for line in lines])
    assert np.median(np.abs([word.start for word in aligned.words] - true)) < 0.02
    assert not aligned.problems


def test_it_hears_the_sibilants_of_a_timit_sentence(data, tmp_path):
    file = data / "timit-sample" / "dr1-fvmh0" / "sa1.flac"
    se.predict("english", [file], tmp_path / "a.csv", jobs=1)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as table:
        heard = [row["predicted"] for row in csv.DictReader(table)]
    lines = map(str.split, file.with_suffix(".phn").read_text(encoding="utf-8").splitlines())
    true = {(int(a) + int(b)) // 320: phone for a, b, phone in lines if phone in ("s", "sh")}
    assert [heard[frame] in ("S", "SH") for frame in true] == [True] * 4
    assert heard[5] == "sil"
