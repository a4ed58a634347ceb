import numpy as np
import pytest
import soundfile

import speechecoc as se
from speechecoc.corpus.opening import open_corpus
from speechecoc.corpus.preparing import prepare_corpus
from speechecoc.corpus.sentences import sentence_numbers

PHONES = [f"p{number}" for number in range(35)]


@pytest.fixture
def spoken(tmp_path):
    """A prepared corpus with a recording for each list of labels. ``None`` is a pause."""

    def corpus(readings):
        segments = []
        for number, labels in enumerate(readings):
            recording = se.Recording(tmp_path / f"{number}.wav", str(number))
            soundfile.write(recording.path, np.zeros(500 * len(labels)), 1000)
            own = [(i / 2, label) for i, label in enumerate(labels) if label]
            segments += [se.Segment(recording, t, t + 0.5, label) for t, label in own]
        return prepare_corpus(se.Corpus(segments))

    return corpus


def varied(labels, rng):
    """With two labels dropped and two changed."""
    changed = np.array(labels)
    changed[rng.choice(len(labels), 2)] = rng.choice(PHONES, 2)
    return np.delete(changed, rng.choice(len(labels), 2)).tolist()


def test_nearly_equal_readings_are_one_sentence_and_others_are_not(spoken):
    rng = np.random.default_rng(0)
    texts = [rng.choice(PHONES, 30) for _ in range(40)]
    corpus = spoken([varied(text, rng) for text in texts * 3])
    said = [int(segment.recording.name) % 40 for segment in corpus.segments]
    assert sentence_numbers(corpus).tolist() == said


def test_random_orders_of_a_few_vowels_are_not_one_sentence(spoken):
    rng = np.random.default_rng(0)
    assert (
        sentence_numbers(spoken([rng.permutation(PHONES[:8] * 3) for _ in range(15)])).max() == 14
    )


def test_a_long_passage_is_cut_at_the_same_places_for_every_reader(spoken):
    passage = np.random.default_rng(0).choice(PHONES, 400).tolist()
    numbers = sentence_numbers(spoken([passage, passage[:30] + passage[45:]]))
    assert len(set(numbers)) == 8
    np.testing.assert_array_equal(numbers[400 + 30 :], numbers[45:400])


def test_sentences_in_another_order_are_found_between_the_pauses(spoken):
    rng = np.random.default_rng(0)
    texts = [[*rng.choice(PHONES, 30), None] for _ in range(8)]
    readings = [[label for text in order for label in text] for order in (texts, texts[::-1])]
    first, second = sentence_numbers(spoken(readings)).reshape(2, 8, 30)
    assert len(set(first.flat)) == 8 and (first == second[::-1]).all()


def test_emodbs_ten_sentences_are_found_from_its_phones(data):
    corpus = prepare_corpus(open_corpus(data / "emodb"))
    named = [segment.recording.path.stem[2:5] for segment in corpus.segments]
    assert len(set(zip(named, sentence_numbers(corpus), strict=True))) == len(set(named)) == 10
    assert sentence_numbers(corpus).max() == 9


def test_segments_join_the_utterance_of_their_speaker(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(4000), 1000)
    recording = se.Recording(tmp_path / "a.wav", "a.wav")
    said = [se.Utterance(recording, 0, 2, f"s{n}", f"text {n}") for n in range(30)]
    segments = [
        se.Segment(recording, t, t + 1, "a", f"s{n}") for n, t in ((0, 0), (29, 1), (29, 3))
    ]
    found = prepare_corpus(se.Corpus(segments, utterances=said)).utterances
    assert [(u.text, u.segments) for u in found if u.segments] == [
        ("text 0", (segments[0],)),
        ("text 29", (segments[1],)),
        (None, (segments[2],)),
    ]
