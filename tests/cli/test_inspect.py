import json

import numpy as np
import pytest
import soundfile
import typer
from typer.testing import CliRunner

from speechecoc.cli.inspect import inspect
from speechecoc.corpus.summary import summarise


def run(*arguments):
    app = typer.Typer()
    app.command()(inspect)
    return CliRunner().invoke(app, [str(word) for word in arguments], catch_exceptions=False)


@pytest.fixture
def manifest(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000)
    soundfile.write(tmp_path / "b.wav", np.full((32000, 2), np.nan), 16000, "FLOAT")
    (tmp_path / "m.csv").write_text(
        "audio,start,end,label,speaker,split\n"
        "a.wav,0,0.25,[bold]x[/bold],anna,train\n"
        "b.wav,0,0.75,\x1b[2Jy,anna,test\n"
        "a.wav,3,4,z,ben,test\n"
        "gone.wav,0,1,z,ben,test\n",
        "utf-8",
    )
    return tmp_path / "m.csv"


def test_json_has_counts_durations_rates_and_every_problem(manifest):
    summary = json.loads(run(manifest, "--json").stdout)
    assert (summary["segments"], summary["usable"], summary["audio_seconds"]) == (4, 2, 3)
    assert summary["speakers"] == {"anna": 2, "ben": 2}
    assert summary["rates"] == {"8000": 1, "16000": 1}
    assert summary["durations"] == {"total": 1, "shortest": 0.25, "median": 0.5, "longest": 0.75}
    assert [(p["file"], p["start"]) for p in summary["problems"]] == [("a.wav", 3), ("gone.wav", 0)]
    assert summary["notes"] == ["Speakers in more than one split: anna."]


def test_labels_are_printed_as_text(manifest):
    shown = run(manifest).stdout
    assert "[bold]x[/bold] (1)" in shown and "\\x1b[2Jy (1)" in shown
    assert "gone.wav 0.000-1.000 s: no such file" in shown


def test_decoding_finds_damage_behind_a_sound_header(manifest):
    summary = json.loads(run(manifest, "--json", "--decode").stdout)
    assert summary["usable"] == 1 and "NaN" in summary["problems"][-1]["cause"]


def test_a_reader_and_its_options_can_be_given(manifest):
    result = run(manifest.parent, "--reader", "names", "--set", "pattern={label}", "--json")
    assert json.loads(result.stdout)["labels"] == {"a": 1, "b": 1}
    result = run(manifest, "--set", "columns.label=split", "--json")
    assert json.loads(result.stdout)["labels"] == {"test": 3, "train": 1}


def test_a_corpus_with_nothing_usable_fails(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"RIFF")
    result = run(tmp_path / "a.wav")
    assert result.exit_code == 1 and "unreadable audio" in result.output


def test_a_bare_label_file_counts_all_its_tiers(tmp_path):
    (tmp_path / "a.TextGrid").write_text(
        '"ooTextFile" "TextGrid" 0 1 <exists> 3 "IntervalTier" "words" 0 1 1 0 1 "hi" '
        '"IntervalTier" "phones" 0 1 3 0 0.2 "" 0.2 0.5 "h" 0.5 1 "ai" '
        '"TextTier" "tones" 0 1 1 0.5 "H*"',
        "utf-8",
    )
    result = run(tmp_path / "a.TextGrid")
    assert result.exit_code == 0 and "words (1), phones (2)" in result.stdout
    assert summarise(tmp_path / "a.TextGrid")["segments"] == 3


def test_a_table_shows_its_rows_and_columns(tmp_path):
    (tmp_path / "t.csv").write_text("label,F1,F2\na,1,\nb,3,4\n", "utf-8")
    summary = summarise(tmp_path / "t.csv")
    assert (summary["rows"], summary["columns"], summary["missing"]) == (2, ["F1", "F2"], 1)
    assert "F1, F2" in run(tmp_path / "t.csv").stdout
