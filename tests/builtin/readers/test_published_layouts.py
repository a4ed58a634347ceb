"""MFA's exports, Common Voice, audio folders and Lhotse."""

import gzip
import json

import numpy as np
import pytest

import speechecoc as se
from speechecoc.corpus.opening import open_corpus, recognise


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


MFA = {
    "u.csv": "Begin,End,Label,Type,Speaker\n0,1,hi,words,ann\n0,0.4,HH,phones,ann\n"
    "0.4,1,AY1,Phones,ANN\n1,2,oh,words,ben\n1,2,OW1,phones,ben\n",
    "u.json": json.dumps(
        {
            "start": 0,
            "end": 2,
            "tiers": {
                "ann - words": {"type": "interval", "entries": [[0, 1, "hi"]]},
                "ann - phones": {"type": "interval", "entries": [[0, 0.4, "HH"], [0.4, 1, "AY1"]]},
                "ben - words": {"type": "interval", "entries": [[1, 2, "oh"]]},
                "ben - phones": {"type": "interval", "entries": [[1, 2, "OW1"]]},
            },
        },
        indent=4,
    ),
}


@pytest.mark.parametrize("name", MFA)
def test_mfa_s_exports_give_phones_words_speakers_and_text(write, name):
    other = {"alignment_analysis.csv": "file,begin,end,speaker\nu,0,2,ann\n"}
    folder = write({name: MFA[name], "u.wav": None, "u.lab": "hi oh"} | other)
    for corpus in map(open_corpus, (folder, folder / name)):
        assert [(s.start, s.end, s.label, s.speaker, s.extra["word"]) for s in corpus.segments] == [
            (0, 0.4, "HH", "ann", "hi"),
            (0.4, 1, "AY1", "ann", "hi"),
            (1, 2, "OW1", "ben", "oh"),
        ]
        assert [(u.speaker, u.text) for u in corpus.utterances] == [("ann", "hi"), ("ben", "oh")]
        assert corpus.files == [folder / name] and not corpus.skipped


def voice(*rows):
    head = "client_id\tpath\tsentence\tup_votes\tgender\n"
    return head + "".join(f"{who}\t{clip}\t{text}\t2\t\n" for who, clip, text in rows)


def test_common_voice_keeps_its_split_and_its_stray_quotes(write):
    texts = ['"maybe so', "yes", 'it is"', '"No," she said']
    rows = [(f"p{n}", f"c{n}.mp3", text) for n, text in enumerate(texts)]
    tables = {"train": rows[:2], "dev": rows[2:3], "test": rows[3:], "validated": rows}
    files = {f"en/{name}.tsv": voice(*own) for name, own in tables.items()}
    folder = write(files | {f"en/clips/{clip}": None for _, clip, _ in rows})
    for path in (folder, folder / "en"):
        found = [(u.speaker, u.text, u.split) for u in open_corpus(path).utterances]
        assert found == [(who, text, "test" if who == "p3" else "train") for who, _, text in rows]
    corpus = open_corpus(folder / "en/validated.tsv")
    assert [(u.text, u.split) for u in corpus.utterances] == [(text, None) for text in texts]
    assert all(s.label is None and s.recording.path.is_file() for s in corpus.segments)


def test_single_words_that_recur_are_labels(write):
    rows = [(f"p{n // 2}", f"c{n}.mp3", ("yes", "no")[n % 2]) for n in range(4)]
    files = {"validated.tsv": voice(*rows), "train.tsv": voice(), "test.tsv": voice()}
    corpus = open_corpus(write(files | {f"clips/{clip}": None for _, clip, _ in rows}))
    assert [segment.label for segment in corpus.segments] == ["yes", "no", "yes", "no"]


CLIPS = {"train/a.wav": None, "validation/b.wav": None, "test/a.wav": None, "test/odd.wav": None}
ROWS = [("train", "a", 0, "ann"), ("validation", "b", 1, "ben"), ("test", "a", 1, "cy")]


@pytest.mark.parametrize(
    "tables",
    [
        {
            f"{part}/metadata.csv": f"file_name,label,speaker_id,text\n{n}.wav,{k},{who},by {who}\n"
            for part, n, k, who in ROWS
        },
        {
            "metadata.jsonl": lines(
                *(
                    {"file_name": f"{part}/{n}.wav", "category": k, "speaker": who}
                    | {"transcription": f"by {who}"}
                    for part, n, k, who in ROWS
                )
            )
        },
    ],
)
def test_an_audio_folder_has_labels_text_and_splits(write, tables):
    corpus = open_corpus(write(CLIPS | tables))
    assert {(s.recording.name, s.label, s.speaker, s.split) for s in corpus.segments} == {
        ("train/a.wav", "0", "ann", "train"),
        ("validation/b.wav", "1", "ben", "train"),
        ("test/a.wav", "1", "cy", "test"),
    }
    assert {(u.text, u.split) for u in corpus.utterances} >= {("by cy", "test")}
    assert [item.file for item in corpus.skipped] == ["test/odd.wav"]


def test_metadata_about_speakers_is_no_audio_folder(write):
    folder = write({"metadata.csv": "speaker,age\nann,31\n", "ann/a.wav": None})
    assert recognise(folder).name == "audio"


@pytest.mark.parametrize("name", ["metadata.csv", "metadata.jsonl", "validated.tsv", "cuts.jsonl"])
def test_a_damaged_table_does_not_leave_the_audio_unlabelled(write, name):
    with pytest.raises(se.InputError, match=f"{name}: not a text file"):
        open_corpus(write({name: b"a\0b", "a.wav": None}))


RECORDING = {
    "id": "r",
    "sources": [{"type": "file", "channels": [0, 1], "source": "audio/r.wav"}],
    "sampling_rate": 16000,
    "num_samples": 32000,
    "duration": 2.0,
}
SUPERVISION = {
    "id": "u1",
    "recording_id": "r",
    "start": 1.0,
    "duration": 0.75,
    "channel": 1,
    "text": "Hi.",
    "speaker": "ann",
    "alignment": {
        "word": [["", 1.0, 0.25, None], ["hi", 1.25, 0.5, None]],
        "phone": [["h", 1.25, 0.25, 0.9], {"symbol": "ai", "start": 1.5, "duration": 0.25}],
    },
}
# In a cut the supervision counts from the cut, and its alignment still from the recording.
CUT = {
    "id": "c",
    "start": 0.5,
    "duration": 1.5,
    "channel": 1,
    "supervisions": [SUPERVISION | {"start": 0.5}],
    "recording": RECORDING,
    "type": "MonoCut",
}
STEREO = {"audio/r.wav": np.zeros((32000, 2))}


@pytest.mark.parametrize(
    "manifests",
    [{"recordings": [RECORDING], "supervisions": [SUPERVISION]}, {"cuts": [CUT, CUT]}],
)
def test_lhotse_gives_utterances_with_their_alignments(write, manifests):
    files = {
        f"data/x_{kind}.jsonl.gz": gzip.compress(lines(*items).encode())
        for kind, items in manifests.items()
    }
    root = write(files | STEREO)
    for path in (root / "data", *(root / name for name in files)):
        corpus = open_corpus(path)
        recording = se.Recording(root / "audio/r.wav", "audio/r.wav", 1)
        assert corpus.utterances == [se.Utterance(recording, 1, 1.75, "ann", "Hi.", id="u1")]
        found = [(s.start, s.end, s.label, s.extra["word"]) for s in corpus.segments]
        assert found == [(1.25, 1.5, "h", "hi"), (1.5, 1.75, "ai", "hi")] and not corpus.skipped
    words = open_corpus(root / "data", {"alignment": "word"})
    assert [segment.label for segment in words.segments] == ["hi"]


def test_lhotse_s_file_names_give_the_split_and_what_is_not_read_is_listed(write):
    sped = RECORDING | {"id": "sp", "transforms": [{"name": "Speed", "kwargs": {"factor": 1.1}}]}
    relative = {"word": [["hi", 0, 0.5]]}
    files = {
        "recordings_train.jsonl": lines(RECORDING, sped),
        "supervisions_train.jsonl": lines(
            SUPERVISION,
            SUPERVISION | {"id": "u2", "recording_id": "sp"},
            SUPERVISION | {"id": "u3", "alignment": relative},
            {"id": "u4", "recording_id": "r"},
        ),
        "supervisions_test-clean.jsonl": lines(SUPERVISION | {"id": "t", "channel": 0}),
    }
    corpus = open_corpus(write(files | STEREO))
    assert {(u.id, u.split) for u in corpus.utterances} == {("u1", "train"), ("t", "test")}
    for item, cause in zip(corpus.skipped, ("Speed", "lies outside", "no 'start'"), strict=True):
        assert cause in item.cause
