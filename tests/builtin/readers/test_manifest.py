import pytest

import speechecoc as se


@pytest.fixture
def read(write):
    return lambda text, **options: se.make("reader", "manifest", **options).read(
        write({"lists/m.csv": text}) / "lists/m.csv"
    )


def test_a_row_is_a_segment_with_audio_relative_to_the_manifest(read, tmp_path):
    corpus = read("Audio,start,end,LABEL,speaker,fold,split,age\nw\\a.wav,1,2,NA,03,1.0,Test,9\n")
    recording = se.Recording(tmp_path / "lists/w/a.wav", "w/a.wav")
    assert corpus.segments == [se.Segment(recording, 1, 2, "NA", "03", "1", "test", {"age": "9"})]


@pytest.mark.parametrize(
    "text",
    [
        "file;vowel;onset;offset\na.wav;a;61,5;62\n",
        "audio,label,start (ms),end_ms\na.wav,a,61500,62000\n",
        "audio,label,start,end\n,,ms,ms\na.wav,a,61500,62000\n",
        "audio,label,start,duration\na.wav,a,61.5,0.5\n",
        "audio,label,start,end\na.wav,a,1:01.5,00:01:02\n",
    ],
)
def test_times_are_seconds_however_they_are_written(read, text):
    assert [(s.start, s.end, s.label) for s in read(text).segments] == [(61.5, 62, "a")]


def test_bad_rows_are_listed_and_the_rest_is_kept(read):
    corpus = read("audio,start,end,label\na.wav,x,1,a\n,0,1,a\na.wav,1,,a\na.wav,,,\n")
    assert [item.cause for item in corpus.skipped] == [
        "line 2: 'x' is not a time in seconds",
        "line 3: no audio file",
        "line 4: a start but no end",
    ]
    assert [(s.start, s.end, s.label) for s in corpus.segments] == [(0, None, None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sound,label\na.wav,a\n", "column 'audio'; found sound, label"),
        ("audio,vowel,phone\na.wav,a,b\n", "'vowel' or 'phone'"),
        ("audio,start\na.wav,1\n", "no 'end'"),
        ("audio,start_sample,end_sample\na.wav,1,2\n", "in seconds"),
        ("audio,split\na.wav,tset\n", "line 2: the split 'tset'"),
        ("audio,label\n", "no rows"),
    ],
)
def test_what_is_unclear_stops_with_the_cause(read, text, cause):
    with pytest.raises(se.InputError, match=cause):
        read(text)


def test_columns_can_be_named(read):
    corpus = read("sound,vowel,phone\na.wav,a,b\n", columns={"audio": "sound", "label": "phone"})
    assert corpus.segments[0].label == "b"


@pytest.mark.parametrize(("left", "right"), ["01", "12", "AB", "LR"])
def test_speakers_keep_their_channels_and_overlaps_are_flagged(read, left, right):
    segments = read(
        "audio,start,end,speaker,channel\n"
        f"a.wav,0,1,anna,{left}\na.wav,0.8,2,ben,{right}\na.wav,2,3,anna,{left}\n"
    ).segments
    assert [segment.recording.channel for segment in segments] == [0, 1, 0]
    assert [segment.extra for segment in segments] == [{"overlap": "1"}, {"overlap": "1"}, None]
