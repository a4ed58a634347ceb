import unicodedata

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

import speechecoc as se
from speechecoc.corpus.audio import channel_power
from speechecoc_builtin.readers.praat import read_textgrid

FORMS = ["text", "short text", "chronological text", "binary"]


def grid(*tiers):
    """A short TextGrid of two seconds; a tier is its name and labels of equal length."""
    parts = [f'"ooTextFile"\n"TextGrid"\n0 2 <exists> {len(tiers)}']
    for name, *labels in tiers:
        parts.append(f'"IntervalTier" "{name}" 0 2 {len(labels)}')
        step = 2 / len(labels)
        parts += [f'{i * step} {(i + 1) * step} "{label}"' for i, label in enumerate(labels)]
    return "\n".join(parts)


ONE = grid(("phones", "a"))


def read(path, **options):
    return se.make("reader", "textgrid", **options).read(path)


def as_praat_reads(path):
    """The labelled intervals of each interval tier."""
    praat, tiers = parselmouth.read(str(path)), []
    for tier in range(1, call(praat, "Get number of tiers") + 1):
        if call(praat, "Is interval tier", tier):
            queries = ("start time", "end time", "label")
            rows = [
                [call(praat, f"Get {what} of interval", tier, index + 1) for what in queries]
                for index in range(call(praat, "Get number of intervals", tier))
            ]
            rows = [(a, b, unicodedata.normalize("NFC", text.strip())) for a, b, text in rows]
            tiers.append([row for row in rows if row[2]])
    return tiers


def test_every_sample_is_read_as_praat_reads_it(data):
    paths = list((data / "formats/textgrid").rglob("*.TextGrid"))
    assert len(paths) > 20
    for path in paths:
        assert [tier.intervals for tier in read_textgrid(path)] == as_praat_reads(path), path


LABELS = st.text('aɐ\u0303é "\n!=1<[\\😀', max_size=6)


@given(st.lists(LABELS, min_size=1, max_size=5), st.sampled_from(FORMS))
def test_whatever_praat_saves_is_read_back(scratch, labels, form):
    praat = call("Create TextGrid", -1, len(labels) / 7, "tones phones", "tones")
    call(praat, "Insert point", 1, 0.01, "H*")
    for index, label in enumerate(labels):
        if index:
            call(praat, "Insert boundary", 2, index / 7)
        call(praat, "Set interval text", 2, index + 1, label)
    call(praat, f"Save as {form} file", str(scratch / "a.TextGrid"))
    (tier,) = read_textgrid(scratch / "a.TextGrid")
    assert [tier.intervals] == as_praat_reads(scratch / "a.TextGrid")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ONE[:-5], "ends too early"),
        (ONE + '\n2 3 "b"', "line 6: expected the end"),
        (grid(("phones", 'a"b')), "line 5: expected a quote inside a label to be doubled"),
        (ONE.replace("TextGrid", "Pitch"), "holds a Pitch"),
    ],
)
def test_a_damaged_file_is_skipped_with_its_cause(write, text, cause):
    corpus = read(write({"a.TextGrid": text, "a.wav": None, "b.TextGrid": ONE, "b.wav": None}))
    (skipped,) = corpus.skipped
    assert skipped.file == "a.TextGrid" and cause in skipped.cause
    assert len(corpus.segments) == 1


@pytest.mark.parametrize(
    ("phones", "words", "speaker"),
    [
        ("phones", "words", None),
        ("anna - phones", "anna - words", "anna"),
        ("Anna-Lena - phone", "Anna-Lena - word", "Anna-Lena"),
        ("phones@anna", "words@anna", "anna"),
        ("MAU", "ORT-MAU", None),
    ],
)
def test_aligners_tiers_give_phones_words_and_speaker(write, phones, words, speaker):
    text = grid((words, "hi", "oh"), ("KAN-MAU", "x"), (phones, "h", "ai", "", "ou"))
    segments = read(write({"a.TextGrid": text.encode("utf-16"), "a.wav": None})).segments
    assert [(s.label, s.speaker, s.extra) for s in segments] == [
        ("h", speaker, {"previous": "", "next": "ai", "word": "hi"}),
        ("ai", speaker, {"previous": "h", "next": "", "word": "hi"}),
        ("ou", speaker, {"previous": "", "next": "", "word": "oh"}),
    ]


def test_unknown_tiers_are_listed_until_one_is_chosen(write):
    folder = write({"a.TextGrid": grid(("mine", "x"), ("yours", "y")), "a.wav": None})
    assert "'mine', 'yours'" in read(folder).skipped[0].cause
    assert [s.label for s in read(folder, tier="yours").segments] == ["y"]
    assert [s.speaker for s in read(folder, tier=["mine", "yours"]).segments] == ["mine", "yours"]


@pytest.mark.parametrize("role", ["Interviewer", "Speaker 1"])
def test_a_role_is_a_new_person_in_each_recording_unless_mapped(write, role):
    text = grid((f"{role} - phones", "a", ""), ("anna - phones", "", "i"))
    folder = write({"a.TextGrid": text, "a.wav": None, "b.TextGrid": text, "b.wav": None})

    def speakers(**options):
        return [segment.speaker for segment in read(folder, **options).segments]

    assert speakers() == [f"a:{role}", "anna", f"b:{role}", "anna"]
    assert speakers(speakers={role: "eva", f"b:{role}": "ida"}) == ["eva", "anna", "ida", "anna"]


def test_each_speaker_is_read_from_their_channel_and_overlaps_are_flagged(write):
    text = grid(("anna - phones", "a", "e", "sil", ""), ("ben - phones", "", "i", "o", "u"))
    noise, time = np.random.default_rng(0).normal(0, 0.1, 32000), np.arange(32000) / 16000
    anna, ben = noise * (time < 1), noise * (time > 0.5)
    # Ben's channel is first, and so quiet that it holds less of him than Anna's does.
    audio = np.stack([0.05 * (ben + 0.1 * anna), anna + 0.1 * ben], axis=1)
    folder = write({"a.TextGrid": text, "a.wav": audio})
    segments = read(folder).segments
    assert {(s.speaker, s.recording.channel) for s in segments} == {("anna", 1), ("ben", 0)}
    assert [s.label for s in segments if "overlap" in s.extra] == ["e", "i"]
    assert read(folder, channel={"anna": 1}).segments[0].recording.channel == 0
    write({"a.wav": np.stack([anna + ben] * 2, axis=1)})
    assert {segment.recording.channel for segment in read(folder).segments} == {None}


@pytest.mark.parametrize(
    ("labels", "audio"),
    [
        ("{}/s1.TextGrid", "{}/S1.WAV"),
        ("{}/s1_aligned.TextGrid", "{}/s1.wav"),
        ("aligned/{}/s1.TextGrid", "sounds/{}/s1.wav"),
        ("{}/textgrids/s1.textgrid", "{}/wav/s1.wav"),
    ],
)
def test_one_stem_under_two_speakers_stays_apart(write, labels, audio):
    people = ["anna", "ben"]
    files = {labels.format(who): grid(("phones", who)) for who in people}
    corpus = read(write(files | {audio.format(who): None for who in people}))
    found = [(s.label, s.speaker, s.recording.name) for s in corpus.segments]
    assert found == [(who, who, audio.format(who)) for who in people] and not corpus.skipped


def test_nobody_is_given_another_speaker_s_audio(write):
    files = {"tg/anna/s1.TextGrid": ONE, "tg/ben/s1.TextGrid": ONE, "wav/ben/s1.wav": None}
    corpus = read(write(files | {"wav/ben/s2.wav": None, "tg/ben/._s1.TextGrid": b"\0"}))
    assert [segment.recording.name for segment in corpus.segments] == ["wav/ben/s1.wav"]
    assert [item.file for item in corpus.skipped] == ["tg/anna/s1.TextGrid", "wav/ben/s2.wav"]


def test_audio_may_lie_elsewhere_and_names_may_give_the_speaker(write):
    folder = write({"out/f01_a.TextGrid": ONE, "elsewhere/f01_a.wav": None})
    (segment,) = read(folder / "out", audio="../elsewhere", pattern="{speaker}_*").segments
    assert (segment.recording.name, segment.speaker) == ("f01_a.wav", "f01")


def test_train_and_test_folders_are_a_split_and_not_speakers(write):
    names = ["train/anna/day1/a", "train/anna/day2/b", "test/ben/day1/c"]
    files = {f"{n}.TextGrid": ONE for n in names} | {f"{n}.wav": None for n in names}
    found = {(segment.speaker, segment.split) for segment in read(write(files)).segments}
    assert found == {("anna", "train"), ("ben", "test")}


def test_two_tiers_that_could_each_be_the_labels_are_both_named(write):
    folder = write({"a.TextGrid": grid(("Phoneme", "x"), ("Phonetic", "y")), "a.wav": None})
    assert "'tier' whether to use 'Phoneme' or 'Phonetic'" in read(folder).skipped[0].cause
    assert [s.label for s in read(folder, tier="Phonetic").segments] == ["y"]


def test_open_folders_stop_unless_tiers_or_a_pattern_name_the_speakers(write):
    names = ["train/york/anna/a", "train/york/ben/a", "dev/york/eva/a", "test/hull/cy/a"]
    folder = write({f"{n}.TextGrid": ONE for n in names} | {f"{n}.wav": None for n in names})
    with pytest.raises(se.InputError, match="more than one level"):
        read(folder)
    expected = {("anna", "train"), ("ben", "train"), ("eva", "train"), ("cy", "test")}
    assert {(s.speaker, s.split) for s in read(folder, pattern="{speaker}/*").segments} == expected
    write({f"{n}.TextGrid": grid((f"{n.split('/')[2]} - phones", "a")) for n in names})
    assert {(s.speaker, s.split) for s in read(folder).segments} == expected


def test_many_speakers_find_their_channels_from_a_bounded_share_of_the_audio(write, monkeypatch):
    turns = np.arange(2000) % 100
    text = grid(*((f"name{n} - phones", *np.where(turns == n, "a", "")) for n in range(100)))
    noise, side = np.random.default_rng(0).normal(0, 0.1, 32000), np.repeat(turns % 2, 16)
    folder = write({"a.TextGrid": text, "a.wav": np.stack([noise * (1 - side), noise * side], 1)})
    spans = []
    monkeypatch.setattr(
        "speechecoc.reading.voices.channel_power",
        lambda path, own: spans.extend(own) or channel_power(path, own),
    )
    found = {segment.speaker: segment.recording.channel for segment in read(folder).segments}
    assert found == {f"name{n}": n % 2 for n in range(100)} and len(spans) <= 400
