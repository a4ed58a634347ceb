import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

import speechecoc as se
from speechecoc.corpus.opening import open_corpus, recognise

GRID = '"ooTextFile"\n"TextGrid"\n0 1 <exists> 1 "IntervalTier" "phones" 0 1 1 0 1 "a"\n'
LAYOUTS = {
    "audacity": ("a.txt", "0.1\t0.5\ta\n"),
    "ctm": ("all.ctm", "a 1 0.1 0.4 a\n"),
    "htk": ("a.lab", "1000000 5000000 a\n"),
    "kaldi": ("wav.scp", "a a.wav\n"),
    "mlf": ("all.mlf", '#!MLF!#\n"*/a.lab"\n0 5000000 a\n.\n'),
    "textgrid": ("a.TextGrid", GRID),
    "timit": ("a.PHN", "0 800 a\n"),
    "xlabel": ("a.lab", "#\n0.5 125 a\n"),
}


@pytest.fixture
def folder(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(16000), 16000)
    return tmp_path


@pytest.mark.parametrize("reader", LAYOUTS)
def test_a_layout_is_known_by_its_folder_and_by_its_file(folder, reader):
    name, text = LAYOUTS[reader]
    (folder / name).write_text(text, "utf-8")
    for path in (folder, folder / name):
        assert recognise(path).name == reader
        assert [segment.recording.name for segment in open_corpus(path).segments] == ["a.wav"]


def test_transcripts_without_times_leave_the_audio_unlabelled(folder):
    (folder / "a.lab").write_text("just some words", "utf-8")
    assert open_corpus(folder).segments == [se.Segment(se.Recording(folder / "a.wav", "a.wav"))]


@pytest.mark.parametrize(
    ("text", "reader"),
    [
        ("audio,label\na.wav,x\n", "manifest"),
        ("File;Vowel\na.wav;x\n", "manifest"),
        ("label,F1,F2\nx,300,2200\n", "table"),
    ],
)
def test_a_csv_is_a_manifest_if_it_names_audio(folder, text, reader):
    (folder / "t.csv").write_text(text, "utf-8")
    assert recognise(folder / "t.csv").name == reader


def test_two_layouts_in_one_folder_stop_with_both_names(folder):
    for name, text in (LAYOUTS["htk"], LAYOUTS["textgrid"]):
        (folder / name).write_text(text, "utf-8")
    with pytest.raises(se.InputError, match="'htk' or 'textgrid'"):
        open_corpus(folder)
    assert open_corpus(folder, se.make("reader", "htk")).segments[0].start == 0.1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.csv", None, "no such file"),
        ("empty.csv", b"", "empty"),
        ("book.xlsx", b"PK\3\4\0\0", "save the sheet as CSV"),
        ("lonely.TextGrid", GRID.encode(), "no audio of the same name"),
    ],
)
def test_what_cannot_be_opened_gets_its_cause(folder, name, content, cause):
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(se.InputError, match=f"(?s){name}.*{cause}"):
        open_corpus(folder / name)


def test_other_distributions_are_asked_before_a_last_resort_and_only_then(folder, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "other-1.dist-info").mkdir()
    for name, text in {
        "other-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: other\nVersion: 1\n",
        "other-1.dist-info/entry_points.txt": "[speechecoc]\nother = other\n",
        "other.py": (
            "import speechecoc as se\n"
            "class Odd(se.Reader):\n"
            "    recognises = classmethod(lambda cls, path: path.stem == 'odd')\n"
            "    def read(self, path): ...\n"
            "@se.hookimpl\n"
            "def register_readers(register): register('odd', Odd)\n"
        ),
    }.items():
        (site / name).write_text(text, "utf-8")
    for name in ("a.csv", "odd.csv"):
        (folder / name).write_text("label,F1\nx,300\n", "utf-8")
    for name in ("b.csv", "odd.tsv"):
        (folder / name).write_text("file,label\na.wav,x\n", "utf-8")
    for name in ("timed", "odd"):
        (folder / name).mkdir()
        shutil.copy(folder / "a.wav", folder / name)
    (folder / "timed/a.TextGrid").write_text(GRID, "utf-8")
    script = """
import sys, pathlib
from speechecoc.corpus.opening import open_corpus, recognise
here = pathlib.Path()
open_corpus("a.wav")
assert not {"other", "pydantic", "ftfy", "scipy", "pandas"} & set(sys.modules)
open_corpus("timed")
assert not {"other", "scipy", "pandas", "sklearn"} & set(sys.modules)
assert [recognise(here / name).name for name in ("a.csv", "b.csv")] == ["table", "manifest"]
assert [recognise(here / name).name for name in ("odd.csv", "odd.tsv", "odd")] == ["odd"] * 3
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, check=True)


@pytest.mark.parametrize("padding", ["", "x"])
def test_a_long_manifest_is_recognised_wherever_its_start_is_cut(folder, padding):
    rows = f"a.wav,{'ɪ' * 500} \n" * 100
    (folder / "m.tsv").write_text(f"audio,label{padding}\n{rows}", "utf-8-sig")
    assert recognise(folder / "m.tsv").name == "manifest"


@pytest.mark.parametrize(
    "reader", ["htk", {"name": "htk", "channel": 1}, {"channel": 1}, se.make("reader", "htk")]
)
def test_a_reader_is_a_name_a_table_or_an_object(folder, reader):
    (folder / "a.lab").write_text(LAYOUTS["htk"][1], "utf-8")
    (segment,) = open_corpus(str(folder), reader).segments
    assert (segment.start, segment.recording.channel) == (
        0.1,
        0 if isinstance(reader, dict) else None,
    )


def test_the_files_that_were_read_are_known_also_on_threads(folder):
    read = {"wav.scp": "a ../a.wav", "utt2spk": "a x", "ctm": "a 1 0 1 1", "phones.txt": "i 1"}
    parts = [folder / f"part{number}" for number in range(8)]
    for part in parts:
        part.mkdir()
        for name, text in (read | {"earlier.csv": "x"}).items():
            (part / name).write_text(text, "utf-8")
    with ThreadPoolExecutor(4) as pool:
        for part, corpus in zip(parts, pool.map(open_corpus, parts), strict=True):
            assert set(corpus.files) == {part / name for name in read}
    assert open_corpus(folder, "audio").files == open_corpus(folder / "a.wav").files == []


def test_a_table_s_files_include_its_test_file(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("label,F1\nx,300\ny,500\n", "utf-8")
    table = open_corpus(tmp_path / "a.csv", {"test_file": "b.csv"})
    assert table.files == [tmp_path / "a.csv", tmp_path / "b.csv"]


def test_a_reader_that_notes_nothing_may_have_read_any_file(folder):
    class Own(se.Reader):
        def read(self, path):
            return se.Corpus([se.Segment(se.Recording(path / "a.wav", "a.wav"))])

    (folder / "inner").mkdir()
    (folder / "inner/labels.odd").touch()
    assert open_corpus(folder, Own()).files == [folder / "inner/labels.odd"]
