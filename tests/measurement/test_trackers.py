"""``measure`` with other people's formant trackers."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import pytest

import speechecoc as se
from speechecoc.host.registry import registry

PAGE = (Path(__file__).parents[2] / "docs" / "measuring.md").read_text(encoding="utf-8")


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registry.cache_clear()
    yield se.make("reader", "synthetic", talkers=1, repeats=1).read(tmp_path / "corpus")
    registry.cache_clear()


class Proportional(se.FormantTracker):
    """Formants are tenths of the ceiling, and it knows no bandwidths."""

    ceilings_hz: tuple[float, ...] = (4000.0, 5000.0, 6000.0)
    values: int = 8

    def formants(self, xp, audio, segments, rate, percent, ceiling_hz):
        values = ceiling_hz * np.array([0.1, 0.3, 0.5, 0, *[np.nan] * 4])[: self.values]
        return np.tile(values, (len(segments), len(percent), 1))


class Choosy(Proportional):
    required_rate = 12_000

    def candidates(self, xp, audio, segments, rate, percent, ceilings_hz):
        tracks, cost = super().candidates(xp, audio, segments, rate, percent, ceilings_hz)
        return tracks, cost + np.abs(np.array(ceilings_hz) - 5000)

    def prosody(self, xp, audio, segments, rate, percent):
        return np.tile([rate / 100, 0.5, 60], (len(segments), len(percent), 1))


def test_the_documented_tracker_measures_formants_beside_the_usual_f0(cli, corpus):
    section = PAGE.partition("## Another tracker")[2]
    code = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    Path("burg.py").write_text(code, encoding="utf-8")
    result = cli(*shlex.split(re.search(r"^    speechecoc (.*)", section, re.MULTILINE)[1]))
    assert result.ok, result
    theirs, ours = pd.read_csv("burg.csv"), se.measure(corpus).to_pandas()
    sound = parselmouth.Sound("corpus/talker01.wav")
    praat = sound.to_formant_burg(time_step=0.002, maximum_formant=5500)
    expected = [[praat.get_value_at_time(k, time) for k in (1, 2)] for time in theirs.time]
    assert (np.median(np.abs(theirs[["F1", "F2"]].to_numpy() / expected - 1), axis=0) < 0.005).all()
    assert set(theirs.ceiling) == {5500} and (theirs.B1 != ours.B1).all()
    prosody = ["F0", "voicing", "intensity"]
    pd.testing.assert_frame_equal(theirs[prosody], ours[prosody])


@pytest.mark.parametrize(
    ("tracker", "fixed", "ceiling"),
    [(Proportional(), None, 4000), (Choosy(), None, 5000), (Choosy(), 3000, 3000)],
)
def test_the_cheapest_ceiling_wins_unless_one_is_fixed(corpus, tracker, fixed, ceiling):
    table = se.measure(corpus, tracker=tracker, ceiling_hz=fixed).to_pandas()
    assert (table[["ceiling", "F1", "F3"]] == [ceiling, ceiling / 10, ceiling / 2]).all(axis=None)
    assert table[["F4", "B1"]].isna().all(axis=None)
    assert (table.doubt < 0.2).all()


def test_a_tracker_gets_its_rate_and_may_give_the_prosody(corpus):
    table = se.measure(corpus, tracker=Choosy()).to_pandas()
    assert (table[["F0", "voicing", "intensity"]] == [120, 0.5, 60]).all(axis=None)


def test_a_wrong_shape_is_named(corpus):
    with pytest.raises(se.InputError, match=r"Proportional .* \(8, 7, 3, 8\), not \(8, 7, 3, 4\)"):
        se.measure(corpus, tracker=Proportional(values=4))


def test_the_built_in_tracker_takes_options_and_agrees_with_itself(corpus):
    tracker = {"name": "formant_candidates", "ceilings_hz": [5000]}
    table = se.measure(corpus, tracker=tracker).to_pandas()
    pd.testing.assert_series_equal(table.F2, se.measure(corpus, ceiling_hz=5000).to_pandas().F2)
    audio = np.random.default_rng(0).normal(size=8000).astype(np.float32)
    where = (se.NUMPY, audio, np.array([[1000, 7000]]), 16_000, [25, 50])
    built_in = se.make("extractor", "resonances")
    one, (each, _) = built_in.formants(*where, 5000), built_in.candidates(*where, [5000, 6000])
    np.testing.assert_allclose(one, each[:, :, 0], rtol=1e-4)


class Torn(Proportional):
    """It prefers 4000 Hz, but in a segment longer than 0.15 s it prefers 6000 Hz by ``margin``."""

    margin: float

    def candidates(self, xp, audio, segments, rate, percent, ceilings_hz):
        tracks, _ = super().candidates(xp, audio, segments, rate, percent, ceilings_hz)
        return tracks, np.where(np.diff(segments) > 0.15 * rate, [self.margin, 99, 0], [0, 99, 12])


@pytest.mark.parametrize(
    ("margin", "label", "f2"), [(8, "a", 1200), (8, "i", 1800), (80, "a", 1800)]
)
def test_peers_of_the_same_label_settle_only_a_close_choice(corpus, margin, label, f2):
    recording = corpus.segments[0].recording
    peers = [se.Segment(recording, k / 10, (k + 1) / 10, "a", "anna") for k in range(4)]
    tokens = se.Corpus([*peers, se.Segment(recording, 0.5, 0.7, label, "anna")])
    table = se.measure(tokens, tracker=Torn(margin=margin)).tokens()
    assert table.F2.tolist() == [1200] * 4 + [f2]
