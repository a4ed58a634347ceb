import numpy as np
import parselmouth
import pytest

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc_builtin.readers.source_filter import synthesise


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_praat_hears_the_formants_and_pitch_that_were_asked_for(rate):
    hz = [640, 1190, 2390, 3400]
    sound = parselmouth.Sound(synthesise(hz, 105, seconds=0.3, rate=rate).astype(float), rate)
    formants = sound.to_formant_burg(maximum_formant=5000)
    found = [formants.get_value_at_time(number, 0.15) for number in (1, 2, 3, 4)]
    np.testing.assert_allclose(found, hz, rtol=0.02)
    assert sound.to_pitch().get_value_at_time(0.15) == pytest.approx(105, abs=0.2)


def test_the_folder_is_the_corpus_and_says_that_it_is_synthetic(tmp_path):
    corpus = se.make("reader", "synthetic", talkers=3, repeats=2).read(tmp_path)
    assert "synthetic" in corpus.notes[0]
    assert len(corpus.segments) == 3 * 2 * 8

    def described(segments):
        return [(s.recording.name, s.start, s.end, s.label, s.speaker) for s in segments]

    assert described(open_corpus(tmp_path / "manifest.csv").segments) == described(corpus.segments)


def test_the_seed_decides_the_audio(tmp_path):
    def audio(folder, seed):
        se.make("reader", "synthetic", talkers=1, seed=seed).read(tmp_path / folder)
        return (tmp_path / folder / "talker01.wav").read_bytes()

    assert audio("a", 1) == audio("b", 1) != audio("c", 2)
