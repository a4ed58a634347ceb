"""The text of utterances, wherever a corpus keeps it."""

import json

import numpy as np
import pytest

import speechecoc as se
from speechecoc.corpus.opening import open_corpus, recognise


def said(corpus):
    return [(u.start, u.end, u.speaker, u.text) for u in corpus.utterances]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("{}/a.lab", "just some\r\nwords \n", "just some words"),
        ("{}/A.TXT", "Grüß Gott.".encode("utf-16"), "Grüß Gott."),
        ("{}/a.lab", "1 2 3 4", "1 2 3 4"),
        ("{}/a.txt", "1 2 3 4", "1 2 3 4"),
        ("{}/a.txt", "0 32000 She had it.\n", "She had it."),
        ("txt/{}/a.txt", "In another folder", "In another folder"),
        ("{}/a.normalized.txt", "Number one", "Number one"),
    ],
)
def test_plain_words_are_a_transcript(write, name, content, text):
    files = {name.format(who): content for who in ("ann", "ben")}
    folder = write(files | {"ann/a.wav": None, "ben/a.wav": None, "README.txt": "Read me"})
    corpus = open_corpus(folder)
    assert said(corpus) == [(0, None, "ann", text), (0, None, "ben", text)]
    assert not corpus.skipped and not any(segment.label for segment in corpus.segments)


def test_audio_without_a_transcript_stays_in_the_corpus(write):
    folder = write({"a.lab": "some words", "a.wav": None, "b.wav": None})
    assert [u.text for u in open_corpus(folder).utterances] == ["some words", None]
    assert said(open_corpus(folder / "a.lab")) == [(0, None, None, "some words")]


def test_an_empty_transcript_is_listed_and_its_audio_kept(write):
    corpus = open_corpus(write({"a.lab": "\r\n", "a.wav": None, "b.lab": "hi", "b.wav": None}))
    assert {(u.recording.name, u.text) for u in corpus.utterances} == {
        ("a.wav", None),
        ("b.wav", "hi"),
    }
    assert corpus.skipped == [se.Skipped("a.lab", "the file is empty")]


def test_librispeech_has_speakers_and_text(data):
    corpus = open_corpus(data / "librispeech")
    listed = {
        line.split()[0]: line.split(None, 1)[1]
        for file in (data / "librispeech").rglob("*.trans.txt")
        for line in file.read_text().splitlines()
    }
    assert {u.recording.path.stem: u.text for u in corpus.utterances} == listed
    assert all(u.recording.path.name.startswith(f"{u.speaker}-") for u in corpus.utterances)
    assert len({u.speaker for u in corpus.utterances}) == 24 and not corpus.skipped


def test_librispeech_s_subsets_are_its_split_and_its_chapters_are_not_speakers(write):
    files = {}
    for part, who, chapter in [
        ("train-clean-5", 19, 1),
        ("train-clean-5", 19, 2),
        ("test-other", 7, 3),
    ]:
        stem = f"{part}/{who}/{chapter}/{who}-{chapter}"
        files |= {f"{stem}.trans.txt": f"{who}-{chapter}-0000 A B\n", f"{stem}-0000.flac": None}
    found = {(u.speaker, u.split) for u in open_corpus(write(files)).utterances}
    assert found == {("19", "train"), ("7", "test")}


def test_lj_speech_s_spelled_out_text_is_used(write):
    folder = write({"metadata.csv": 'LJ001-01|"In 12|"In twelve\n', "wavs/LJ001-01.wav": None})
    assert said(open_corpus(folder)) == [(0, None, None, '"In twelve')]


def test_real_timit_has_speakers_words_and_text(data):
    corpus = open_corpus(data / "timit-sample", {"sa_sentences": True})
    assert len(corpus.utterances) == 120 and not corpus.skipped
    assert {s.speaker for s in corpus.segments} == {f.name for f in data.glob("timit-sample/dr*")}
    for utterance in corpus.utterances:
        written = utterance.recording.path.with_suffix(".txt").read_text()
        assert utterance.text.split() == written.split()[2:]
    own = [s for s in corpus.segments if s.recording.name == "dr1-fvmh0/sa1.flac"]
    rows = [
        line.split() for line in own[0].recording.path.with_suffix(".phn").read_text().splitlines()
    ]
    assert [(s.start, s.end, s.label) for s in own] == [
        (int(start) / 16000, int(end) / 16000, label) for start, end, label in rows
    ]
    assert [segment.extra["word"] for segment in own[:4]] == ["", "she", "she", "had"]


def test_a_manifest_s_text_is_that_of_a_row_or_of_the_rows_that_repeat_it(write):
    phones = (
        "audio,start,end,label,text\na.wav,0,1,h,hi you\na.wav,1,1.5,ai,hi you\na.wav,1.5,2,o,oh\n"
    )
    nemo = json.dumps({"audio_filepath": "a.wav", "offset": 0.5, "duration": 1, "text": "hi you"})
    folder = write({"phones.csv": phones, "nemo.json": nemo, "text.csv": "audio,text\na.wav,hi\n"})
    corpus = open_corpus(folder / "phones.csv")
    assert said(corpus) == [(0, 1.5, None, "hi you"), (1.5, 2, None, "oh")]
    assert [segment.label for segment in corpus.segments] == ["h", "ai", "o"]
    assert said(open_corpus(folder / "nemo.json")) == [(0.5, 1.5, None, "hi you")]
    corpus = open_corpus(folder / "text.csv", {"columns": {"label": "text"}})
    assert corpus.segments[0].label == corpus.utterances[0].text == "hi"


def test_the_text_is_a_tier_of_utterances_else_a_transcript_else_the_words(write, grid):
    tiers = [("phones", "h", "ai", "sil", "o"), ("words", "hi", "hi", "sp", "oh")]
    folder = write({"a.TextGrid": grid(*tiers), "a.wav": None})
    assert said(open_corpus(folder)) == [(0, None, None, "hi hi oh")]
    write({"a.lab": "Hi, hi. Oh!"})
    assert said(open_corpus(folder)) == [(0, None, None, "Hi, hi. Oh!")]
    write({"a.TextGrid": grid(*tiers, ("utterances", "Hi hi", "Oh"))})
    corpus = open_corpus(folder)
    assert said(corpus) == [(0, 1, None, "Hi hi"), (1, 2, None, "Oh")]
    assert [segment.label for segment in corpus.segments] == ["h", "ai", "sil", "o"]


def test_the_words_of_a_long_recording_are_cut_at_pauses(write, grid):
    text = grid(("words", "one", "two", "", "three"), seconds=40)
    corpus = open_corpus(write({"a.TextGrid": text, "a.wav": np.zeros(40 * 16000)}))
    assert said(corpus) == [(0, 25, None, "one two"), (25, None, None, "three")]


def test_tiers_of_sentences_are_speakers_only_if_they_take_turns(write, grid):
    text = grid(("anna", "good morning", ""), ("ben", "", "hello there"))
    folder = write({"a.TextGrid": text, "a.wav": None})
    assert said(open_corpus(folder)) == [
        (0, 1, "anna", "good morning"),
        (1, 2, "ben", "hello there"),
    ]
    write({"a.TextGrid": grid(("english", "good morning"), ("german", "guten Morgen"))})
    with pytest.raises(se.InputError, match="option 'tier'"):
        open_corpus(folder)


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.par", "LHD: Partitur 1.3\nMAU:\t0\t3199\t0\ti:\n", "BAS Partitur"),
        ("labels/a.trs", "<Trans/>", "Transcriber"),
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nhi\n", "SubRip"),
        ("a.docx", b"PK\3\4\0", "word processor"),
        ("a.json", '{"text": "hi", "segments": []}', "JSON"),
        ("a.csv", "from,to,sound\n0,1,a\n", "table"),
        ("a.lab", b"some\0words", "binary"),
        ("a.txt", "0 100 a\n100 250 b\n", r"\.txt file"),
        ("a.seg", "a from 0 to 1\n", r"\.seg file"),
        ("a.txt", "[00:00:01] hi\n[00:00:02] you\n", r"\.txt file"),
    ],
)
def test_any_other_file_of_the_audio_s_name_stops_with_its_format(write, name, content, what):
    folder = write({name: content, "a.wav": None})
    with pytest.raises(se.InputError, match=f"{name} is .*{what}.*the reader 'audio'"):
        open_corpus(folder)
    assert len(open_corpus(folder, "audio").segments) == 1


def test_harmless_companions_are_passed_over(write):
    files = {
        "a.npy": b"\x93NUMPY\1\0",
        "a.CREDITS": "Recorded by the library",
        "a.f0": "time f0\n0.01 110.5\n0.02 nan\n",
        "a.Pitch": 'File type = "ooTextFile"\nObject class = "Pitch 1"\n\nxmin = 0',
        "a.json": '{"device": "H4n"}',
        "a.csv": "audio,start,end,predicted\na.wav,0,1,x\n",
        "notes.docx": b"PK\3\4\0",
    }
    assert recognise(write(files | {"a.wav": None})).name == "audio"
