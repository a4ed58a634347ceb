import base64
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import speechecoc as se
from speechecoc.host import parallel
from speechecoc.measurement import report, tracks
from speechecoc_builtin.readers.source_filter import synthesise
from speechecoc_builtin.readers.synthetic import VOWELS_HZ

FORMANTS = ["F1", "F2", "F3"]


@pytest.fixture
def corpus(tmp_path):
    return se.make("reader", "synthetic", talkers=3, repeats=2).read(tmp_path / "corpus")


@pytest.fixture
def aligned(tmp_path):
    """The word "bead", whose F2 rises from 1900 to 2300 Hz, as a forced aligner leaves it."""
    glide = [[330, 1900, 2800, 3600], [330, 2300, 2900, 3600]]
    samples = np.pad(synthesise(glide, 120, seconds=0.3, rate=44_100), 4410)
    (folder := tmp_path / "aligned").mkdir()
    soundfile.write(folder / "bead.wav", samples, 44_100)
    (folder / "bead.TextGrid").write_text(
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0 0.5 <exists> 2\n'
        '"IntervalTier" "anna - words" 0 0.5 1 0 0.5 "=bead()"\n'
        '"IntervalTier" "anna - phones" 0 0.5 3 0 0.1 "B" 0.1 0.4 "IY1" 0.4 0.5 "D"\n',
        encoding="utf-8",
    )
    return folder


def test_the_command_measures_the_vowels_of_a_textgrid(cli, aligned, tmp_path):
    out = tmp_path / "out.csv"
    assert cli("measure", aligned, "--out", out, "--at", "25,62.5", "--fold-stress").ok
    table = pd.read_csv(out)
    contract = "audio,start,end,label,speaker,percent,time,duration,F0,F1,F2,F3"
    assert ",".join(table.columns[:12]) == contract
    np.testing.assert_allclose(table[["time", "duration"]], [[0.175, 0.3], [0.2875, 0.3]])
    np.testing.assert_allclose(table[["F0", "F2"]], [[120, 2000], [120, 2150]], rtol=0.015)
    text = ["label", "original_label", "speaker", "word", "previous_phone", "next_phone"]
    assert table.loc[0, text].tolist() == ["IY", "IY1", "anna", "'=bead()", "B", "D"]
    assert "anna" in out.with_suffix(".html").read_text(encoding="utf-8")


def test_whole_tracks_and_a_list_of_labels(cli, aligned, tmp_path):
    out = tmp_path / "out.csv"
    cli("measure", aligned, "--out", out, "--tracks", "--select", "B,IY1", "--no-report")
    table = pd.read_csv(out)
    assert table.label.tolist() == ["B"] * 21 + ["IY1"] * 21
    assert table.percent.tolist() == list(range(0, 101, 5)) * 2
    assert not out.with_suffix(".html").exists()
    silent = table[(table.label == "B") & (table.percent <= 50)]
    assert silent[["F0", *FORMANTS, "F1_bark", "F1_mel"]].isna().all(axis=None)


@pytest.mark.parametrize("existing", ["out.csv", "out.html"])
def test_nothing_is_overwritten_unasked(aligned, tmp_path, existing):
    (tmp_path / existing).write_text("mine", encoding="utf-8")
    with pytest.raises(se.InputError, match="--overwrite"):
        se.measure(aligned, out=tmp_path / "out.csv")
    assert (tmp_path / existing).read_text(encoding="utf-8") == "mine"


def test_the_manifest_is_never_replaced(corpus, tmp_path):
    manifest = tmp_path / "corpus" / "manifest.csv"
    with pytest.raises(se.InputError, match="is an input"):
        se.measure(manifest, out=manifest, overwrite=True)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(("name", "read"), [("out.csv", "bead.wav"), ("out.html", "bead.TextGrid")])
def test_no_input_is_replaced_under_another_name(aligned, tmp_path, name, read, overwrite):
    (tmp_path / name).hardlink_to(aligned / read)
    with pytest.raises(se.InputError, match=f"{name} is an input.*{read}"):
        se.measure(aligned, out=tmp_path / "out.csv", overwrite=overwrite)


def test_an_unwritable_place_is_found_before_the_corpus_is_read(aligned):
    with pytest.raises(se.InputError, match=r"bead\.wav is not a folder"):
        se.measure(aligned / "absent", out=aligned / "bead.wav" / "out.csv")


def test_a_new_table_never_lies_beside_an_old_report(aligned, tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(28, "No space left on device")

    def contents():
        files = (path for path in out.parent.rglob("*") if path.is_file())
        return {path.name: path.read_bytes() for path in files}

    se.measure(aligned, out=(out := tmp_path / "out" / "x.csv"))
    old = contents()
    monkeypatch.setattr(report, "write_page", fail)
    with pytest.raises(OSError, match="No space"):
        se.measure(aligned, at=[50], out=out, overwrite=True)
    assert contents() == old
    se.measure(aligned, at=[50], out=out, overwrite=True, report=False)
    assert set(contents()) == {"x.csv", "x-tokens.csv", "x-summary.csv"}
    out.with_suffix(".html").write_bytes(b"mine")
    se.measure(aligned, out=out, overwrite=True, report=False)
    assert (contents()["x.csv"], contents()["x.html"]) == (old["x.csv"], b"mine")


def test_latin_1_names_reach_the_table_and_the_report(cli, corpus, tmp_path):
    (folder := tmp_path / "bare").mkdir()
    corpus.segments[0].recording.path.rename(folder / "caf\udce9.wav")
    result = cli("measure", folder, "--out", out := tmp_path / "\udce9.csv")
    assert result.ok and "%E9.csv" in result.out
    assert set(pd.read_csv(out).audio) == {"caf%E9.wav"}
    assert "caf%E9.wav" in out.with_suffix(".html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": [120]}, "from 0 to 100"),
        ({"at": [float("nan")]}, "from 0 to 100"),
        ({"at": [0.2, 0.5]}, "not fractions"),
        ({"at": np.linspace(0, 100, 500)}, "1 to 101"),
        ({"ceiling_hz": 5.5}, "2500 to 10000"),
        ({"pitch_floor_hz": 700}, "floor must lie below"),
        ({"where": {"stess": 1}}, "needs 'stess'.*stress"),
        ({"where": {"word": "("}}, "not a regular expression"),
        ({"where": {"word": "bad"}}, "no selected token meets"),
        ({"corrections": "absent.csv"}, "absent.csv: No such file"),
        ({"select": "ZH"}, "B, D, IY1"),
        ({"tracker": "pitch"}, "not a FormantTracker. Choose from: formant_candidates"),
        ({"alphabet": "klingon"}, "arpabet"),
        ({"out": "table.xlsx"}, r"\.csv"),
    ],
)
def test_bad_options_name_their_cause(aligned, options, message):
    with pytest.raises(se.InputError, match=message):
        se.measure(aligned, **options)


def test_what_cannot_be_measured_is_listed(corpus, tmp_path):
    (tmp_path / "corpus" / "talker02.wav").write_bytes(b"not audio")
    soundfile.write(tmp_path / "long.wav", np.zeros(61 * 8000), 8000)
    corpus.segments[0] = replace(corpus.segments[0], end=99.0)
    corpus.segments.append(se.Segment(se.Recording(tmp_path / "long.wav", "long.wav")))
    measured = se.measure(corpus)
    assert (len(measured.segments), len(measured.skipped)) == (31, 18)
    assert {item.file for item in measured.skipped} == {"talker01.wav", "talker02.wav", "long.wav"}


def test_scales_and_normalisations_follow_their_definitions(corpus):
    table = se.measure(corpus, at=range(20, 81, 10)).to_pandas()
    hz, logs, cells = table[FORMANTS], np.log(table[FORMANTS]), [table.speaker, table.label]
    speakers = hz.groupby(cells).mean().groupby("speaker")
    mean, deviation = (x.loc[table.speaker].to_numpy() for x in (speakers.mean(), speakers.std()))
    expected = {
        "bark": 26.81 / (1 + 1960 / hz) - 0.53,
        "mel": 2595 * np.log10(1 + hz / 700),
        "lobanov": (hz - mean) / deviation,
        "nearey": logs.sub(logs.mean(axis=1).groupby(table.speaker).transform("mean"), axis=0),
    }
    for scale, values in expected.items():
        found = table[[f"{name}_{scale}" for name in FORMANTS]]
        np.testing.assert_allclose(found, values, atol=0.002, rtol=5e-4)


def test_a_speaker_with_two_vowels_is_not_normalised(corpus):
    corpus.segments = [s for s in corpus.segments if s.speaker != "talker01" or s.label in "ie"]
    measured = se.measure(corpus)
    table = measured.to_pandas()
    assert table.F1_lobanov.isna().equals(table.speaker == "talker01")
    assert "talker01" in measured.notes[-1]


def test_values_depend_on_neither_the_points_nor_the_batches(corpus, monkeypatch):
    corpus.segments.sort(key=lambda segment: segment.start)
    alone = se.measure(corpus, at=[50], jobs=1).to_pandas()
    assert alone.start.tolist() == [round(segment.start, 6) for segment in corpus.segments]
    monkeypatch.setattr(tracks, "BATCH_BYTES", 160_000)
    among = se.measure(corpus, at=[5, 50, 97], jobs=2).to_pandas().query("percent == 50")
    columns = ["F0", *FORMANTS, "ceiling", "doubt", "F1_lobanov", "F2_nearey"]
    np.testing.assert_allclose(among[columns], alone[columns], rtol=1e-3, atol=0.002)


def test_a_speaker_larger_than_a_batch_is_measured_whole(corpus, monkeypatch):
    corpus.segments = corpus.segments[:16]
    monkeypatch.setattr(tracks, "BATCH_BYTES", 20_000)
    table = se.measure(corpus, at=[50]).to_pandas()
    np.testing.assert_allclose(table.F2, [VOWELS_HZ[label][1] for label in table.label], rtol=0.2)


def test_ceilings_rise_as_tracts_shorten_unless_one_is_fixed(corpus):
    ceilings = se.measure(corpus).to_pandas().groupby("speaker").ceiling.median()
    assert (np.diff(ceilings) > 0).all()
    assert set(se.measure(corpus, ceiling_hz=8000).to_pandas().ceiling) == {8000}


def test_damaged_tokens_are_flagged_and_few_others(corpus):
    path, (noisy, silent) = corpus.segments[0].recording.path, corpus.segments[3:5]
    samples, rate = soundfile.read(path)
    for segment, level in ((noisy, 0.1), (silent, 0.0)):
        span = samples[round(segment.start * rate) : round(segment.end * rate)]
        span[:] = level * np.random.default_rng(0).standard_normal(len(span))
    soundfile.write(path, samples, rate)
    measured = se.measure(corpus)
    assert measured.flag[[3, 4]].all()
    assert measured.flag.sum() < 4


def test_wrong_tokens_are_flagged_however_many_of_however_few_they_are(corpus):
    corpus.segments = corpus.segments[:4]
    path = corpus.segments[0].recording.path
    samples, rate = soundfile.read(path)
    samples[round(corpus.segments[1].end * rate) :] = 0
    soundfile.write(path, samples, rate)
    assert se.measure(corpus).flag.tolist() == [False, False, True, True]


@pytest.mark.parametrize("gains", [(0.5, -0.5), (16.0,)], ids=["antiphase", "over full scale"])
def test_awkward_audio_gives_the_true_f1(tmp_path, gains):
    vowels = [(300, 2300), (750, 1200), (330, 800), (520, 1850)]
    sounds = [synthesise([[*hz, 2800, 3600]] * 2, 100, seconds=0.3, rate=16_000) for hz in vowels]
    samples = np.concatenate(sounds)
    channels = samples[:, None] / np.abs(samples).max() * gains
    soundfile.write(tmp_path / "a.wav", channels, 16_000, subtype="FLOAT")
    rows = [f"a.wav,{0.3 * k:.1f},{0.3 * k + 0.3:.1f},{label}\n" for k, label in enumerate("iaue")]
    (tmp_path / "a.csv").write_text("audio,start,end,label\n" + "".join(rows), encoding="utf-8")
    table = se.measure(tmp_path / "a.csv", at=[50]).to_pandas()
    np.testing.assert_allclose(table.F1, [300, 750, 330, 520], atol=25)


def test_transcripts_without_times_are_refused_with_that_cause(corpus, tmp_path):
    manifest = tmp_path / "corpus" / "spoken.csv"
    manifest.write_text("audio,text\ntalker01.wav,she had your dark suit\n", encoding="utf-8")
    with pytest.raises(se.InputError, match=r"spoken\.csv: it has transcripts, but no labels with"):
        se.measure(manifest)


def test_every_label_that_is_left_out_is_printed_and_in_the_report(cli, corpus, tmp_path):
    others = [f"other{number}" for number in range(200)]
    rows = [f"talker01.wav,0.1,0.2,{label}\n" for label in ["a", *others]]
    manifest, out = tmp_path / "corpus" / "many.csv", tmp_path / "out.csv"
    manifest.write_text("audio,start,end,label\n" + "".join(rows), encoding="utf-8")
    result = cli("measure", manifest, "--select", "a", "--out", out)
    for text in (result.err, out.with_suffix(".html").read_text(encoding="utf-8")):
        assert set(re.findall(r"(other\d+) \(1\)", text)) == set(others)


def test_two_spellings_of_a_name_are_one_speaker(corpus):
    corpus.segments[0] = replace(corpus.segments[0], speaker="Talker01")
    assert set(se.measure(corpus).to_pandas().speaker) == {"talker01", "talker02", "talker03"}


def test_overlap_is_1_or_0(corpus, tmp_path):
    corpus.segments[1] = replace(corpus.segments[1], extra={"overlap": "1"})
    corpus.segments = corpus.segments[:3]
    se.measure(corpus, at=[50], out=tmp_path / "out.csv", report=False)
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).overlap.tolist() == ["0", "1", "0"]


def test_a_corpus_column_cannot_hide_a_measurement(corpus):
    corpus.segments = [replace(corpus.segments[0], extra={"F1": "theirs"})]
    row = se.measure(corpus).to_pandas().iloc[0]
    assert row.F1 > 0
    assert row.corpus_F1 == "theirs"


def test_hillenbrands_measurements_are_reproduced(data):
    table = se.measure(data / "hillenbrand" / "segments.csv", at=range(20, 81, 10)).to_pandas()
    published = pd.read_csv(data / "hillenbrand" / "formants.csv")
    both = published.merge(table, on=["audio", "percent"], suffixes=("_true", ""))
    truth = both[[f"{name}_true" for name in FORMANTS]].to_numpy()
    error = np.abs(both[FORMANTS].to_numpy() - truth)
    off = np.isfinite(truth) & ~(error <= 0.2 * truth)
    assert len(both) == len(published)
    assert off.sum() <= 0.006 * np.isfinite(truth).sum()
    assert (np.nanmean(error, axis=0) <= [17, 45, 60]).all()
    tokens = both.assign(off=off.any(axis=1)).groupby("audio")[["off", "flag"]].max()
    assert tokens.flag.mean() <= 0.1
    assert tokens.flag[tokens.off].mean() >= 0.6


def test_worker_processes_draw_the_same_report(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "repays_processes", lambda *work: True)
    monkeypatch.setattr(report, "PANELS", 2)
    monkeypatch.setattr(parallel, "SLOW_READING_SECONDS", 0)
    pages = []
    for jobs in (1, 2):
        se.measure(corpus, out=tmp_path / f"{jobs}.csv", jobs=jobs)
        page = (tmp_path / f"{jobs}.html").read_text(encoding="utf-8")
        images = [base64.b64decode(text) for text in re.findall(r'base64,([^"]+)', page)]
        # Matplotlib gives its shapes random ids.
        pages.append([re.sub(rb'[#"][a-z]\w*[0-9a-f]{10}', b"", image) for image in images])
    assert len(pages[0]) == 11
    assert pages[0] == pages[1]
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()
