"""HTK, xlabel, Audacity, CTM, TIMIT and Hillenbrand."""

import contextlib

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.corpus.summary import summarise


def spans(corpus):
    return [(s.start, s.end, s.label) for s in corpus.segments]


def read(name, path, **options):
    return se.make("reader", name, **options).read(path)


# The file's name, its header, and a line from a start and an end in milliseconds.
WRITERS = {
    "htk": ("a.lab", "", lambda a, b, label: f"{a * 10000} {b * 10000} {label} -12.5"),
    "mlf": ("a.mlf", '#!MLF!#\n"*/a.lab"\n', lambda a, b, label: f"{a}0000 {b}0000 {label}"),
    "xlabel": ("a.lab", "signal a\n#\n", lambda a, b, label: f"  {b / 1000} 125 {label}"),
    "audacity": ("a.txt", "", lambda a, b, label: f"{a / 1000}\t{b / 1000}\t{label}"),
    "ctm": ("a.ctm", ";; x\n", lambda a, b, label: f"a 1 {a / 1000} {(b - a) / 1000} {label} 1"),
    "timit": ("a.phn", "", lambda a, b, label: f"{a * 16} {b * 16} {label}"),
}
LABELS = st.text("aɪː@#:\\19{", min_size=1, max_size=3).filter(
    lambda label: "\\\\" not in label  # To HTK, two backslashes are one.
)


@pytest.mark.parametrize("name", WRITERS)
@given(
    rows=st.lists(st.tuples(st.integers(5, 900), LABELS), min_size=1, max_size=8),
    newline=st.sampled_from(["\n", "\r\n", " \n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_intervals_are_read_back(scratch, name, rows, newline, encoding):
    file, header, line = WRITERS[name]
    edges = [0, *np.cumsum([length for length, _ in rows]).tolist()]
    wanted = [(*edges[i : i + 2], label) for i, (_, label) in enumerate(rows)]
    text = header + "\n".join(line(*row) for row in wanted)
    (scratch / file).write_bytes(text.replace("\n", newline).encode(encoding))
    (tier,) = read(name, scratch / file).tiers
    assert [(round(a * 1000, 6), round(b * 1000, 6), c) for a, b, c in tier.intervals] == wanted


SOUND = {
    name: (file, header + line(0, 50, "a[2]") + "\n" + line(50, 90, "b-c+d"))
    for name, (file, header, line) in WRITERS.items()
} | {
    "textgrid": ("a.TextGrid", '"ooTextFile" "TextGrid" 0 1 <exists> 1 "IntervalTier" "a" 0 1 0'),
    "manifest": ("a.csv", 'audio,start,end,label,channel\n"a.wav",0,1,a,1\nb.wav,1:02,70,b,2'),
    "hillenbrand": ("timedata.dat", "File Start End\nm01ae 177.3 500.4\n"),
    "kaldi": ("wav.scp", "a sox a.wav -t wav - remix 1 |\nb b.wav"),
}
DEBRIS = st.lists(st.sampled_from([*'"\n ,;.#[]/*|\\-0²', "1e999", "///", "\0", "s2"]), max_size=4)


@pytest.mark.parametrize("name", SOUND)
@settings(max_examples=80)
@given(where=st.floats(0, 1), cut=st.integers(0, 12), debris=DEBRIS)
def test_damage_gives_a_message_and_never_a_crash(scratch, name, where, cut, debris):
    file, text = SOUND[name]
    at, path = round(where * len(text)), scratch / name / file
    path.parent.mkdir(exist_ok=True)
    path.write_text(text[:at] + "".join(debris) + text[at + cut :], "utf-8")
    with contextlib.suppress(se.InputError):
        assert summarise(path, name)["reader"] == name


@pytest.mark.parametrize(
    ("file", "count", "index", "interval"),
    [
        ("audacity/audacity_labels_de.txt", 2, 0, (43352.824046, 43525.837661, "music")),
        ("audacity/audacity_labels_en.txt", 2, 0, (43352.824046, 43525.837661, "music")),
        ("audacity/audacity_labels_empty_value.txt", 2, 1, (7, 9, "speech_male")),
        ("ctm/basic.ctm", 28, 0, (1, 1.2, "JAVA")),
        ("ctm/lvc_hypm.ctm", 65, 1, (1.02, 1.31, "PRIDE")),
        ("ctm/supervision.ctm", 5, 1, (0.18, 0.2, "of")),
        ("ctm/supervision_with_scores.ctm", 5, 1, (0.18, 0.2, "of")),
        ("ctm/test.cantonese.ctm", 43, 0, (11.24, 11.647, "食")),
        ("htk/BASIC5000_0001.lab", 43, 1, (0.3125, 0.3525, "m")),
        ("htk/BASIC5000_0619_head_sec.lab", 1, 0, (0, 0.3125, "sil")),
        ("htk/arctic_a0009_phone.lab", 40, 1, (0.13, 0.205, "hh")),
        ("htk/arctic_a0009_state.lab", 200, 5, (0.13, 0.16, "hh")),
        ("htk/p225_001.lab", 15, 2, (0.285, 0.36, "p")),
        ("xlabel/bdl_arctic_a0001.lab", 35, 1, (0.04, 0.2, "ao")),
        ("xlabel/kdt_001.il", 12, 1, (0.403097, 0.870842, "c")),
        ("xlabel/key.lab", 6, 1, (0.173428, 0.245849, "x")),
    ],
)
def test_other_projects_files_are_recognised_and_read(data, file, count, index, interval):
    summary = summarise(data / "formats" / file)
    assert summary["segments"] == count
    assert read(summary["reader"], data / "formats" / file).tiers[0].intervals[index] == interval


def test_hts_states_join_into_the_phones_of_the_phone_file(data, write):
    files = {
        f"{level}/a.lab": (data / f"formats/htk/arctic_a0009_{level}.lab").read_bytes()
        for level in ("state", "phone")
    }
    folder = write(files | {"state/a.wav": None, "phone/a.wav": None})
    assert spans(open_corpus(folder / "state")) == spans(open_corpus(folder / "phone"))


@pytest.mark.parametrize(
    "lines",
    [
        "0 2000000 h+\\303\\251 -1.5 HE\n2000000 3000000 h-\\303\\251+sil -2\n///\n0 9 x",
        "0 1000000 s2 -1 h -3 HE\n1000000 2000000 s3 -2\n2000000 3000000 s2 -1 é -1",
    ],
)
def test_an_mlf_gives_phones_words_and_speakers(write, lines):
    mlf = f'#!MLF!#\n"*/a.rec"\n{lines}\n.\n"/old/ben/b.lab"\n{lines}\n.\n"*/c.lab"\nh\ne\n.\n'
    corpus = open_corpus(write({"all.mlf": mlf, "anna/a.wav": None, "ben/b.wav": None}) / "all.mlf")
    assert spans(corpus) == [(0, 0.2, "h"), (0.2, 0.3, "é")] * 2
    assert [(s.speaker, s.extra["word"]) for s in corpus.segments[1:3]] == [
        ("anna", "HE"),
        ("ben", "HE"),
    ]
    assert [item.file for item in corpus.skipped] == ["*/c.lab"]


def test_htk_times_in_another_unit_are_not_guessed(write):
    path = write({"a.lab": "0 1600 ax-h\n1600 4000 b", "a.wav": None}) / "a.lab"
    with pytest.raises(se.InputError, match="units_per_second"):
        read("htk", path)
    assert spans(read("htk", path, units_per_second=16000))[0] == (0, 0.1, "ax-h")


def test_audacity_keeps_spaces_and_passes_over_frequency_lines(write):
    text = '0,5\t1,0\t"two" words\n\\\t100.0\t900.0\n"1.0"\t"1.5"\t"a ""b"""\n'
    corpus = open_corpus(write({"a.txt": text, "a.wav": None, "README.txt": "Read me"}))
    assert spans(corpus) == [(0.5, 1, '"two" words'), (1, 1.5, 'a "b"')] and not corpus.skipped


def test_a_ctm_s_channels_are_its_speakers(write):
    text = "a A 0 1 x\na A * * <ALT_BEGIN>\na A 1 1 y\na A * * <ALT>\na A 1 1 z\n"
    text += "a A * * <ALT_END>\na B 0.5 0.2 w\na B oops\n"
    corpus = open_corpus(write({"all.ctm": text, "sph/a.sph": np.zeros((32000, 2))}))
    found = [(s.label, s.recording.channel, "overlap" in s.extra) for s in corpus.segments]
    assert found == [("x", 0, True), ("y", 0, False), ("w", 1, True)]
    assert len({segment.speaker for segment in corpus.segments}) == 2
    assert [item.cause[:6] for item in corpus.skipped] == ["line 5", "line 8"]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_timit_has_its_splits_and_test_sets_in_either_case(write, case):
    files = {}
    for speaker in ("train/dr1/fcjf0", "test/dr1/mdab0", "test/dr1/faks0", "test/dr2/mabw0"):
        for sentence in ("sa1", "sx37"):
            stem = f"timit/{speaker}/{sentence}"
            files[case(f"{stem}.phn")] = "0 8000 h#\n8000 32000 iy\n"
            files[case(f"{stem}.wrd")] = "8000 32000 e\n"
            files[case(f"{stem}.txt")] = "0 32000 E.\n"
            files[case(f"{stem}.wav")] = None
    folder = write(files)

    def tested(**options):
        segments = read("timit", folder, **options).segments
        return {segment.speaker.lower() for segment in segments if segment.split == "test"}

    corpus = open_corpus(folder)
    assert spans(corpus) == [(0, 0.5, "h#"), (0.5, 2, "iy")] * 4 and not corpus.skipped
    assert corpus.segments[1].extra["word"] == "e" and "4 SA sentences" in corpus.notes[0]
    assert tested() == {"mdab0", "faks0", "mabw0"}
    assert (tested(test_set="core"), tested(test_set="dev")) == ({"mdab0"}, {"faks0"})
    assert len(read("timit", folder, sa_sentences=True).segments) == 16


def test_hillenbrand_as_published_lists_what_is_missing(write):
    table = "Start = of the vowel\n\nFile Start End\nm01ae 100.5 500\nw02iy 0 0\nb03oa 1 2\n"
    folder = write({"timedata.dat": table, "men/m01ae.wav": None, "kids/g04er.wav": None})
    corpus = open_corpus(folder)
    assert spans(corpus) == [(0.1005, 0.5, "ae")] and corpus.segments[0].speaker == "m01"
    assert [item.file for item in corpus.skipped] == ["w02iy", "b03oa", "kids/g04er.wav"]


def test_hillenbrand_s_table_agrees_with_its_manifest(data):
    published, listed = (
        {s.recording.name: (round(s.start, 4), round(s.end, 4), s.label, s.speaker) for s in found}
        for path in (data / "hillenbrand", data / "hillenbrand/segments.csv")
        for found in [open_corpus(path).segments]
    )
    assert published == listed and len(listed) == 1260


@pytest.mark.parametrize(
    "text",
    [
        "Anna, 3 May 2026\n\nstart\tend\tlabel\n0.5\t0.75\ta, b\n1\t1.5\ti\n",
        '0.5,0.75,"a, b"\n,,\n1,1.5,i\n',
        "Labels;;\n0,5;0,75;a, b;\n1;1,5;i;\n",
        '"0.5","0.75","a, b"\n"1","1.5","i"\n',
        "0,5 0,75 a, b\n1,0 1,5 i\n",
    ],
)
def test_audacity_labels_survive_a_spreadsheet(write, text):
    folder = write({"a.txt": text, "a.wav": None})
    assert spans(open_corpus(folder / "a.txt")) == [(0.5, 0.75, "a, b"), (1, 1.5, "i")]


def test_a_damaged_first_audacity_label_is_not_taken_for_a_title(write):
    folder = write({"a.txt": "0.x5\t0.75\ta\n1\t1.5\ti\n2\t2.5\tu\n"})
    with pytest.raises(se.InputError, match=r"a\.txt, line 1"):
        summarise(folder / "a.txt")


def test_a_table_of_two_formants_is_not_taken_for_audacity_labels(write):
    folder = write({"a.txt": "F1\tF2\tvowel\n700.5\t1200.1\ta\n300.2\t2200.7\ti\n"})
    assert summarise(folder / "a.txt")["reader"] == "table"


@pytest.mark.parametrize(
    ("labels", "phones"),
    [
        (["ih[2] -1.5 IT", "ih[3] -2", "t[2] -1", "t[3] -1"], ["ih", "t"]),
        (["ih[2] -1.5 ih -3.5 IT", "ih[3] -2", "t[2] -1 t -2", "t[3] -1"], ["ih", "t"]),
        (["sil-ih+t[2] -1.5 IT", "ih-t+sil[2] -1"], ["ih", "t"]),
        (["sil-ax-h+k 0 IT", "ax-h-k+ae", "k-ae+sil"], ["ax-h", "k", "ae"]),
        (["ax-h-k+ae 0 IT"], ["k"]),
        (["ih+t 0 IT", "t+s", "s"], ["ih", "t", "s"]),
        (["ih 0 IT", "ih-t", "t-s"], ["ih", "t", "s"]),
        (["ax 0 IT", "ax-h", "well-known"], ["ax", "ax-h", "well-known"]),
        ([r'"\"Q" 0 IT', r"\"Q", "'\"Q'", r"\042Q"], ['"Q'] * 4),
        (
            ["'a b' 0 'IT'", r"a\ b", r"\'em", r"r\\", r"r\ -1.5"],
            ["a b", "a b", "'em", "r\\", "r\\"],
        ),
    ],
)
def test_htk_s_states_contexts_and_escapes(write, labels, phones):
    text = "".join(f"{n}000000 {n + 1}000000 {label}\n" for n, label in enumerate(labels))
    corpus = open_corpus(write({"a.rec": text, "a.wav": None}))
    assert [(s.label, s.extra["word"]) for s in corpus.segments] == [(p, "IT") for p in phones]


@pytest.mark.parametrize(
    ("audio", "rate", "labels", "end"),
    [
        ("wav/a.wav", 8000, "0 4000 a\n4000 16000 h#", 2),
        ("wav/a.wav", 8000, "0 4000 a\n4000 8000 i", 1),
        ("phn/a.wav", 44100, "0 22050 a\n22050 44100 i", 1),
        # Resampled copies of TIMIT, with its labels.
        ("phn/a.wav", 44100, "0 8000 a\n8000 31200 h#", 1.95),
        ("wav/a.wav", 8000, "0 8000 a\n8000 24000 i", 1.5),
    ],
)
def test_phn_files_count_the_samples_of_their_own_audio(write, audio, rate, labels, end):
    folder = write({"phn/a.phn": labels, audio: None})
    soundfile.write(folder / audio, np.zeros(2 * rate), rate)
    assert [(s.start, s.end) for s in open_corpus(folder).segments] == [(0, 0.5), (0.5, end)]
    assert open_corpus(folder / "phn/a.phn").tiers[0].intervals[1].end == end


@pytest.mark.parametrize("more", [{}, {"wav.scp": "a a.wav"}])
def test_an_alignment_that_ends_long_before_the_speech_is_a_problem(write, more):
    ctm = "a 1 0 0.2 x\na 1 0.2 0.2 y\na 1 0.4 0.2 z\n"
    noise = np.random.default_rng(0).normal(0, 0.1, 32000)
    folder = write({"all.ctm": ctm, "a.wav": noise} | more)
    (problem,) = summarise(folder)["problems"]
    assert (problem["start"], problem["end"]) == (0.6, 2) and "speech goes on" in problem["cause"]
    write({"a.wav": noise * np.where(np.arange(32000) < 9600, 1, 0.05)})
    assert not summarise(folder)["problems"]
