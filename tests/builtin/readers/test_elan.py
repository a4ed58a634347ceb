import pytest

import speechecoc as se
from speechecoc.corpus.opening import open_corpus

SLOTS = {"t0": 0, "t1": 400, "t2": 1000, "t3": 1200, "t4": 2000, "u1": None, "u2": None}


def aligned(key, first, second, text):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{key}" TIME_SLOT_REF1="{first}" '
        f'TIME_SLOT_REF2="{second}"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
    )


def referring(key, parent, text, previous=None):
    link = f' PREVIOUS_ANNOTATION="{previous}"' if previous else ""
    return (
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{key}" ANNOTATION_REF="{parent}"{link}>'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
    )


def tier(name, *items, who=None, parent=None):
    more = (f' PARTICIPANT="{who}"' if who else "") + (f' PARENT_REF="{parent}"' if parent else "")
    return f'<TIER TIER_ID="{name}"{more}>{"".join(items)}</TIER>'


def eaf(*tiers, media=""):
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{key}"' + ("/>" if ms is None else f' TIME_VALUE="{ms}"/>')
        for key, ms in SLOTS.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>'
        f"<HEADER>{media}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}"
        "</ANNOTATION_DOCUMENT>"
    )


PHONES = tier("phones", aligned("p1", "t0", "t1", "h"), aligned("p2", "t1", "t2", "aɪ"), who="ann")


def spans(corpus):
    return [(s.start, s.end, s.label, s.speaker) for s in corpus.segments]


def said(corpus):
    return [(u.start, u.end, u.text, u.speaker) for u in corpus.utterances]


def test_participants_are_speakers_and_reference_tiers_take_their_parent_s_times(write):
    text = eaf(
        tier("tx@A", referring("x1", "r1", "hi &amp; bye"), who="ann", parent="ref@A"),
        tier("ref@A", aligned("r1", "t0", "t2", "001"), who="ann"),
        PHONES,
        tier("phones-cp", aligned("p3", "t3", "t4", "o"), who="ben"),
        tier("default"),
    )
    corpus = open_corpus(write({"a.eaf": text, "a.wav": None, "a.pfsx": "<preferences/>"}))
    assert spans(corpus) == [(0, 0.4, "h", "ann"), (0.4, 1, "aɪ", "ann"), (1.2, 2, "o", "ben")]
    assert said(corpus) == [(0, 1, "hi & bye", "ann")] and not corpus.skipped


UNTIMED = {
    "unaligned slots": [
        aligned("w1", "t0", "u1", "a"),
        aligned("w3", "u2", "t3", "c"),
        aligned("w2", "u1", "u2", "b"),
    ],
    "subdivision": [
        referring("w3", "s", "c", "w2"),
        referring("w1", "s", "a"),
        referring("w2", "s", "b", "w1"),
    ],
}


@pytest.mark.parametrize("form", UNTIMED)
def test_an_even_share_of_time_places_a_word_but_is_never_measured(write, form):
    tiers = [tier("utterance", aligned("s", "t0", "t3", "a b c"))]
    tiers.append(tier("words", *UNTIMED[form], parent="utterance"))
    path = write({"a.eaf": eaf(*tiers, PHONES), "a.wav": None}) / "a.eaf"
    corpus = open_corpus(path)
    assert corpus.tiers[1].intervals == [(0, 0.4, "a"), (0.4, 0.8, "b"), (0.8, 1.2, "c")]
    assert [segment.extra["word"] for segment in corpus.segments] == ["a", "b"]
    words = se.make("reader", "elan", tier="words").read(path)
    assert not words.segments and "3 labels have no times" in words.skipped[0].cause
    assert said(words) == [(0, 1.2, "a b c", None)]


@pytest.mark.parametrize(
    ("link", "audio"),
    [
        ('MEDIA_URL="file:///C:/x/b.wav" RELATIVE_MEDIA_URL="../in/take%202.wav"', "in/take 2.wav"),
        ('MEDIA_URL="file:///C:/gone/other.wav"', "notes/other.wav"),
        ('MEDIA_URL="file:///C:/gone/other.wav"', "notes/a.wav"),
    ],
)
def test_linked_audio_is_found_and_its_origin_shifts_the_times(write, link, audio):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///a.mp4"/>'
    media += f'<MEDIA_DESCRIPTOR {link} TIME_ORIGIN="500"/>'
    corpus = open_corpus(write({"notes/a.eaf": eaf(PHONES, media=media), audio: None}))
    assert [(s.recording.name, s.start) for s in corpus.segments] == [(audio, 0.5), (audio, 0.9)]
    assert not corpus.skipped


def test_a_tier_to_each_participant_gives_their_utterances(write):
    text = eaf(
        tier("one", aligned("a", "t0", "t2", "good morning"), who="ann"),
        tier("two", aligned("b", "t3", "t4", "morning"), who="ben"),
        tier("translation", aligned("c", "t0", "t2", "guten Morgen")),
    )
    corpus = open_corpus(write({"a.eaf": text, "a.wav": None}))
    assert said(corpus) == [(0, 1, "good morning", "ann"), (1.2, 2, "morning", "ben")]


def test_reference_numbers_and_glosses_are_neither_text_nor_labels(write):
    text = eaf(
        tier("A_ref", aligned("r", "t0", "t2", "001"), who="ann"),
        tier("A_phrase-gls-de", referring("g", "r", "guten Tag"), who="ann", parent="A_ref"),
        tier("A_phrase-txt-en", referring("t", "r", "good day"), who="ann", parent="A_ref"),
    )
    assert said(open_corpus(write({"a.eaf": text, "a.wav": None}))) == [(0, 1, "good day", "ann")]


def test_textgrids_beside_the_files_come_first(write, grid):
    folder = write({"a.eaf": eaf(PHONES), "a.TextGrid": grid(("phones", "x")), "a.wav": None})
    assert [segment.label for segment in open_corpus(folder).segments] == ["x"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (eaf(PHONES)[:-30], "line 2"),
        (eaf(tier("phones", aligned("p", "t0", "u1", "a"))), "no time for 'u1'"),
        (eaf(tier("phones", parent="gone")), "'gone' is missing"),
    ],
)
def test_a_damaged_file_gets_its_cause(write, text, cause):
    with pytest.raises(se.InputError, match=f"a.eaf: not a valid ELAN file.*{cause}"):
        open_corpus(write({"a.eaf": text, "a.wav": None}) / "a.eaf")
