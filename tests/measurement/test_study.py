"""From recordings to a study: hard tokens, F0, verdicts, the other tables and corrections."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import soundfile
from matplotlib.patches import Ellipse
from scipy.fft import dct

import speechecoc as se
from speechecoc.measurement.figures import Chart, chart_figure
from speechecoc_builtin.readers.source_filter import synthesise

RATE = 16_000
FRONT, BACK = [300, 2300, 2900, 3600], [320, 800, 2400, 3400]


@pytest.fixture
def corpus(tmp_path):
    return se.make("reader", "synthetic", talkers=2, repeats=3).read(tmp_path / "corpus")


def vowel(hz, f0_hz=110):
    return synthesise([hz, hz], f0_hz, seconds=0.2, rate=RATE)


def recorded(folder, sounds, label="i"):
    """The sounds as one speaker's tokens."""
    soundfile.write(folder / "a.wav", np.concatenate(sounds), RATE, subtype="FLOAT")
    recording = se.Recording(folder / "a.wav", "a.wav")
    return se.Corpus(
        [se.Segment(recording, k / 5, (k + 1) / 5, label, "anna") for k in range(len(sounds))]
    )


def test_close_front_vowels_of_field_recordings_have_a_high_f2(data):
    table = se.measure(data / "voxangeles" / "ffm", select="iː?", jobs=1).tokens()
    assert len(table) >= 15 and (table.F2 >= 1500).mean() >= 0.8


def test_a_clear_token_keeps_its_formants_among_unlike_peers(tmp_path):
    table = se.measure(recorded(tmp_path, [vowel(FRONT)] * 8 + [vowel(BACK)])).tokens()
    np.testing.assert_allclose(table.F2, [2300] * 8 + [800], rtol=0.05)


def test_the_names_of_labels_play_no_part(corpus):
    before = se.measure(corpus).tokens()
    names = sorted(set(before.label))
    other = dict(zip(names, names[::-1], strict=True))
    corpus.segments = [replace(s, label=other[s.label]) for s in corpus.segments]
    columns = ["token", "F1", "F2", "F3", "doubt"]
    pd.testing.assert_frame_equal(se.measure(corpus).tokens()[columns], before[columns])


def test_hum_in_a_pause_has_no_f0(tmp_path):
    hum = vowel(BACK, 100) / 300
    table = se.measure(recorded(tmp_path, [vowel(FRONT), hum, vowel(FRONT)])).tokens()
    np.testing.assert_allclose(table.F0, [110, np.nan, 110], rtol=0.02)


def test_the_pitch_floor_follows_a_deep_voice(tmp_path):
    f0_hz = [72, 75, 70, 78, 74, 56]
    table = se.measure(recorded(tmp_path, [vowel(FRONT, hz) for hz in f0_hz])).tokens()
    np.testing.assert_allclose(table.F0, f0_hz, rtol=0.03)


@pytest.mark.parametrize(
    ("f0_hz", "limit"), [(45, {"pitch_floor_hz": 35}), (750, {"pitch_ceiling_hz": 1000})]
)
def test_pitch_limits_can_be_set_for_creak_and_falsetto(tmp_path, f0_hz, limit):
    tokens = recorded(tmp_path, [vowel([750, 1300, 2600, 3600], f0_hz)])
    assert se.measure(tokens, **limit).tokens().F0[0] == pytest.approx(f0_hz, rel=0.03)


def test_a_clean_corpus_has_no_warning_and_a_noisy_one_has(corpus):
    clean = se.measure(corpus)
    assert not clean.warnings and clean.flag.mean() < 0.05
    for path in {segment.recording.path for segment in corpus.segments}:
        samples, rate = soundfile.read(path)
        noise = samples.std() * np.random.default_rng(0).standard_normal(len(samples))
        soundfile.write(path, (samples + noise) / 2, rate)
    noisy = se.measure(corpus)
    assert "unreliable as a whole" in noisy.warnings[0] and noisy.flag.mean() > 0.5


def test_labels_of_other_sounds_are_said_not_to_line_up(corpus):
    labels = np.random.default_rng(0).permutation([s.label for s in corpus.segments]).tolist()
    corpus.segments = [replace(s, label=x) for s, x in zip(corpus.segments, labels, strict=True)]
    assert "may not line up" in se.measure(corpus).warnings[-1]


def test_the_tables_of_tokens_and_means_agree_with_the_table_of_points(corpus, tmp_path):
    se.measure(corpus, at=range(20, 81, 10), out=tmp_path / "v.csv", report=False)
    points, tokens, summary = (
        pd.read_csv(tmp_path / f"v{ending}.csv") for ending in ("", "-tokens", "-summary")
    )
    middle = points.query("percent == 50").reset_index()
    same = ["token", "label", "F0", "F1", "F2_lobanov", "F3_nearey", "doubt"]
    pd.testing.assert_frame_equal(tokens[same], middle[same], atol=2e-4)
    tracks = points.F2.to_numpy().reshape(-1, 7)
    np.testing.assert_allclose(tokens.F2_30, tracks[:, 1])
    expected = dct(tracks)[:, :3] / [14, 7, 7]
    np.testing.assert_allclose(tokens[["F2_dct0", "F2_dct1", "F2_dct2"]], expected, atol=0.15)
    cells = middle.groupby(["speaker", "label"]).F1.agg(["size", "mean", "std"])
    np.testing.assert_allclose(summary[["tokens", "F1_mean", "F1_sd"]], cells, atol=1e-3)


def test_an_id_does_not_depend_on_what_else_is_measured(corpus):
    whole = se.measure(corpus).tokens()
    assert whole.token.is_unique
    part = se.measure(corpus, select="a", at=[50]).tokens()
    assert part.token.tolist() == whole.token[whole.label == "a"].tolist()


@pytest.mark.parametrize(
    "form", ["token,choice\n{},{}\n{},{}", "Mine\n\nToken;Choice\n{};{}\n;\n{};{}"]
)
def test_corrections_change_their_tokens_and_no_other(corpus, tmp_path, form):
    before = se.measure(corpus).tokens()
    text = form.format(before.token[0], "7500", before.token[1], "Reject")
    (path := tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    measured = se.measure(corpus, corrections=path)
    after = measured.tokens()
    plain = se.measure(corpus, ceiling_hz=7500, tracker="formant_candidates").tokens()
    assert after.F3[0] == pytest.approx(plain.F3[0], abs=0.11) and after.F3[0] != before.F3[0]
    assert after.loc[1, ["F0", "F1", "F2_dct0", "F1_lobanov"]].isna().all()
    assert after.correction[:2].tolist() == ["7500", "reject"]
    assert after.F2[2:].equals(before.F2[2:])
    assert measured.summary()[["tokens", "rejected"]].sum().tolist() == [len(before) - 1, 1]


def test_corrections_that_do_not_fit_are_named(corpus, tmp_path):
    (path := tmp_path / "mine.csv").write_text(f"token,choice\nt{'0' * 14},reject", "utf-8")
    assert any("1 corrections were not" in n for n in se.measure(corpus, corrections=path).notes)
    with pytest.raises(se.InputError, match="is an input"):
        se.measure(corpus, corrections=path, out=path, overwrite=True)
    path.write_text(f"token,choice\nt{'0' * 14},maybe", "utf-8")
    with pytest.raises(se.InputError, match="line 2: the choice must be 'reject' or"):
        se.measure(corpus, corrections=path)


def test_the_command_selects_by_context_and_writes_charts(cli, corpus, tmp_path):
    (table := tmp_path / "people.csv").write_text("speaker,age\ntalker01,30\ntalker02,70", "utf-8")
    options = ["--speakers", table, "--where", "min_age=50", "--class", "high label=i,u"]
    assert cli(
        "measure", tmp_path / "corpus" / "manifest.csv", "--out", tmp_path / "v.csv", *options
    ).ok
    tokens = pd.read_csv(tmp_path / "v-tokens.csv")
    assert set(tokens.speaker) == {"talker02"} and set(tokens.age) == {70}
    assert set(tokens.original_label[tokens.label == "high"]) == {"i", "u"}
    pdf = (tmp_path / "v-charts" / "vowels-lobanov.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    assert "<svg" in (tmp_path / "v-charts" / "trajectories-hz.svg").read_text("utf-8")


def test_names_do_not_collide_and_an_ellipse_holds_68_percent(tmp_path):
    cloud = np.random.default_rng(0).multivariate_normal(
        [500, 1500], [[900, 2e3], [2e3, 1e4]], 9000
    )
    names = ["FLEECE", "KIT", "a", "ɛ", "AA1", "$x$"]
    values = np.repeat(cloud[:, None], 7, axis=1)
    (axes,) = chart_figure(Chart(tmp_path, "Hz", values, np.tile(names, 1500), names)).axes
    for (a, a_size), (b, b_size) in combinations(zip(*axes.artists[0].boxes(), strict=True), 2):
        assert (np.abs(a - b) >= (a_size + b_size) / 2).any()
    ellipse = axes.findobj(Ellipse)[0]
    inside = ellipse.contains_points(axes.transData.transform(cloud[:, ::-1]), radius=0)
    assert inside.mean() == pytest.approx(0.68, abs=0.03)
