import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc.corpus.checking import check_segments
from speechecoc.corpus.opening import open_corpus
from speechecoc_builtin.readers.wav_scp import audio_entry

FOLDER = {
    "audio/r.wav": None,
    "data/train/wav.scp": "r audio/r.wav\n",
    "data/train/segments": "u1 r 0 1\nu2 r 1 -1\n",
    "data/train/utt2spk": "u1 anna\nu2 ben\n",
    "data/train/text": "u1 yes\nu2 no\n",
}


@pytest.mark.parametrize(
    "files",
    [
        {"phones.ctm": "u1 1 0.25 0.5 a_B\nu2 1 0.25 0.5 i_S\n", "words.ctm": "u1 1 0 1 yes\n"},
        {"ctm": "r 1 0.25 0.5 a\nr 1 1.25 0.5 i\n"},
        {"ctm": "f A 0.25 0.5 a\nf A 1.25 0.5 i\n", "reco2file_and_channel": "r f A\n"},
        {"ali.ctm": "u1 1 0.25 0.5 1\nu2 1 0.25 0.5 2\n", "phones.txt": "<eps> 0\na_E 1\ni_I 2\n"},
    ],
)
def test_a_ctm_counts_from_its_utterance_or_recording(write, files):
    root = write(FOLDER | {f"data/train/{name}": text for name, text in files.items()})
    corpus = check_segments(open_corpus(root / "data/train"))
    found = [(s.start, s.end, s.label, s.speaker) for s in corpus.segments]
    assert found == [(0.25, 0.75, "a", "anna"), (1.25, 1.75, "i", "ben")]
    assert {u.id: (u.start, u.end) for u in corpus.utterances} == {
        "u1": (0, 1),
        "u2": (1, 2),
    }


def test_train_and_test_folders_are_one_corpus_labelled_by_text(write):
    root = write(FOLDER | {"data/test/wav.scp": "t audio/r.wav", "data/test/text": "t maybe so"})
    found = [(s.label, s.split) for s in open_corpus(root / "data").segments]
    assert found == [("maybe so", "test"), ("yes", "train"), ("no", "train")]


@pytest.mark.parametrize(
    ("command", "channel"),
    [
        ("/opt/kaldi/tools/sph2pipe -f wav -p -c 2 {} |", 1),
        ("sph2pipe -f wav {}|", None),
        ("flac -c -d -s {} |", None),
        ("sox {} -t wav -r 16000 -b 16 -c 1 - |", None),
        ("sox -t flac {} -t wav - remix 1 rate 16k |", 0),
        ("sox -c 1 -t wavpcm -e signed-integer {} -t wavpcm - |", None),
    ],
)
@given(name=st.text("aé' _.1", max_size=6).map(lambda text: f"x{text}.wav"))
def test_plain_decodes_are_read_directly(scratch, command, channel, name):
    recording = audio_entry(command.format(shlex.quote(name)), scratch)
    assert recording == se.Recording(scratch / name, name, channel)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("touch ran |", "'touch'"),
        ("sox r.wav -t wav - speed 0.9 |", "'sox'"),
        ("sox r.wav other.wav -t wav - |", "'sox'"),
        ("sox -r 8000 r.wav -t wav - |", "'sox'"),
        ("sph2pipe -t 1:2 r.wav |", "'sph2pipe'"),
        ("flac -cd r.flac | sox - -t wav - |", "'flac'"),
        ("all.ark:17", "archive"),
    ],
)
def test_other_commands_are_refused_by_name_and_never_run(write, monkeypatch, entry, cause):
    folder = write({"wav.scp": f"good r.wav\nbad {entry}\n", "r.wav": None})
    monkeypatch.chdir(folder)
    corpus = open_corpus(folder)
    assert [u.id for u in corpus.utterances] == ["good"] and cause in corpus.skipped[0].cause
    assert not (folder / "ran").exists()


def test_other_projects_folders(data):
    corpus = check_segments(open_corpus(data / "formats/kaldi/audiomate"))
    found = [(s.end, s.label, s.speaker) for s in corpus.segments]
    assert found[-1] == (pytest.approx(4.19), "who is she", "speaker-3")
    assert [(item.start, item.end) for item in corpus.skipped] == [(0, 15), (15, 25)]
    with pytest.raises(se.InputError, match=r"'sox' in wav\.scp is not run"):
        open_corpus(data / "formats/kaldi/lhotse_mini_librispeech2")


@pytest.mark.parametrize(
    ("files", "speakers"),
    [
        ({"wav.scp": "r r.wav"}, ["r:A", "r:B"]),
        ({"wav.scp": "r r.wav", "segments": "x r 0 2\ny r 0.4 1.1"}, ["anna", "ben"]),
        ({"wav.scp": "r r.wav", "segments": "x r 0 2 0\ny r 0 2 1"}, ["anna", "ben"]),
        ({"wav.scp": "x r.wav\ny r.wav", "reco2file_and_channel": "x r A\ny r B"}, ["anna", "ben"]),
    ],
)
def test_a_ctm_s_channels_are_those_of_a_stereo_file(write, files, speakers):
    common = {"r.wav": np.zeros((32000, 2)), "utt2spk": "x anna\ny ben"}
    ctm = "r A 0 0.6 a\nr A 0.6 0.3 e\nr A 0.9 1.1 i\nr B 0.5 0.5 o\n"
    corpus = open_corpus(write(files | common | {"ctm": ctm}))
    found = [(s.label, s.recording.channel, s.speaker) for s in corpus.segments]
    assert found == [*((label, 0, speakers[0]) for label in "aei"), ("o", 1, speakers[1])]
    assert [(u.recording.channel, u.speaker) for u in corpus.utterances] == [*enumerate(speakers)]


def test_a_segment_up_to_half_a_second_too_long_is_cut(write):
    root = write(FOLDER | {"data/train/segments": "u1 r 0 2.5\nu2 r 1 2.6\n"})
    corpus = check_segments(open_corpus(root / "data/train"))
    assert [(u.id, u.end, u.text) for u in corpus.utterances] == [("u1", 2, "yes")]
    assert [item.end for item in corpus.skipped] == [2.6]
