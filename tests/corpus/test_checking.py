import numpy as np
import pytest
import soundfile

import speechecoc as se
from speechecoc.corpus.checking import check_segments


@pytest.fixture
def second(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), 8000)
    return se.Recording(tmp_path / "a.wav", "a.wav")


@pytest.mark.parametrize(
    ("given", "kept"),
    [((0, None), (0, 1)), ((0.5, 1.02), (0.5, 1)), ((-0.001, 0.2), (0, 0.2)), ((0.1, 0.12),) * 2],
)
def test_ends_are_filled_in_and_rounding_is_forgiven(second, given, kept):
    (segment,) = check_segments(se.Corpus([se.Segment(second, *given)])).segments
    assert (segment.start, segment.end) == kept


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        (0.5, 1.2, "past the end"),
        (1.0, 1.01, "past the end"),
        (2.0, None, "past the end"),
        (0.5, 0.4, "ends before it starts"),
        (0.5, 0.5, "no duration"),
        (-0.5, 0.4, "starts before"),
        (0.1, np.inf, "not a number"),
    ],
)
def test_impossible_times_are_listed_with_file_and_time(second, start, end, cause):
    corpus = check_segments(se.Corpus([se.Segment(second, start, end), se.Segment(second)]))
    (skipped,) = corpus.skipped
    assert (skipped.file, skipped.start, skipped.end) == ("a.wav", start, end)
    assert cause in skipped.cause and len(corpus.segments) == 1


def test_bad_audio_costs_only_its_own_segments(second, tmp_path):
    (tmp_path / "text.wav").write_bytes(b"not audio at all")
    bad = [se.Recording(tmp_path / name, name) for name in ("gone.wav", "text.wav", "text.wav")]
    recordings = [*bad, se.Recording(second.path, "a.wav", 1), second]
    corpus = check_segments(se.Corpus([se.Segment(recording) for recording in recordings]))
    assert [segment.recording for segment in corpus.segments] == [second]
    causes = ["no such file", "unreadable audio", "unreadable audio", "there is no channel 2"]
    assert [s.cause[: len(c)] for s, c in zip(corpus.skipped, causes, strict=True)] == causes


def test_utterances_are_checked_and_listed_once(second):
    whole, late = se.Segment(second), se.Segment(second, 3, 4)
    named = [se.Utterance(second, id="u1"), se.Utterance(second, 3, 4, id="u2")]
    corpus = check_segments(se.Corpus([whole, late], utterances=named))
    assert {utterance.id: utterance.end for utterance in corpus.utterances} == {"u1": 1}
    assert len(corpus.skipped) == 1
