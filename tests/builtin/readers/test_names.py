import pytest
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.reading.patterns import match_name


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{label}_{speaker}_{take}", "more/ae_m01_3.wav"),
        ("{speaker}/{label}/*.wav", "m01/ae/x.y.WAV"),
        ("{speaker:3}{label}", "m01ae.wav"),
    ],
)
def test_the_pattern_gives_label_and_speaker(write, pattern, name):
    corpus = se.make("reader", "names", pattern=pattern).read(write({name: None, "x.wav": None}))
    assert [(s.label, s.speaker, s.recording.name) for s in corpus.segments] == [
        ("ae", "m01", name)
    ]
    assert [item.file for item in corpus.skipped] == ["x.wav"]


@pytest.mark.parametrize("name", ["7_theo_12.wav", "7/0a7c2a8d_nohash_0.wav"])
def test_published_patterns_are_recognised(write, name):
    assert open_corpus(write({name: None})).segments[0].label == "7"


def test_other_names_are_not_guessed_at(write):
    folder = write({"anna/yes_loud_1.wav": None, "ben/yes_loud_1.wav": None})
    found = [(s.label, s.speaker) for s in open_corpus(folder).segments]
    assert found == [(None, "anna"), (None, "ben")]


@pytest.mark.parametrize("pattern", [None, "{speaker}", "{label}{label}", "{label"])
def test_an_unusable_pattern_is_refused(write, pattern):
    with pytest.raises(se.InputError, match="pattern"):
        se.make("reader", "names", pattern=pattern).read(write({"a.wav": None}))


FIELD = st.text("aɪ1 (+", min_size=1, max_size=5)


@given(FIELD, FIELD, st.sampled_from(["_", "-", ".", "/", "$["]))
def test_fields_come_back_from_a_formatted_name(label, speaker, joint):
    fields, pattern = {"label": label, "speaker": speaker}, f"{{label}}{joint}{{speaker}}"
    assert match_name(pattern, f"top/{pattern.format(**fields)}.flac") == fields


def test_a_pattern_keeps_the_split_of_the_folders(write):
    folder = write({"train/yes_anna.wav": None, "test/yes_ben.wav": None})
    corpus = open_corpus(folder, {"name": "names", "pattern": "{label}_{speaker}"})
    assert {(s.speaker, s.split) for s in corpus.segments} == {("anna", "train"), ("ben", "test")}


def test_a_pattern_gives_the_speakers_of_bare_audio(write):
    corpus = open_corpus(write({"anna_1.wav": None}), {"pattern": "{speaker}_*"})
    assert corpus.segments[0].speaker == "anna"
