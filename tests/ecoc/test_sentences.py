from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

import speechecoc as se


def corpus(speakers=8, sentences=10, rows=6):
    group, text, place = np.indices((speakers, sentences, rows)).reshape(3, -1)
    return se.Examples(np.zeros((len(group), 1)), place % 3, groups=group, texts=text)


def shared(numbers, train, held):
    return set(numbers[train]) & set(numbers[held])


def as_lists(examples):
    return [(list(train), list(held)) for train, held in se.toolkit.inner_splits(examples, 5)]


@pytest.mark.parametrize(("speakers", "sentences"), [(8, 10), (2, 10), (8, 2), (2, 2), (3, 4)])
def test_held_rows_share_neither_speaker_nor_sentence_with_training(speakers, sentences):
    examples = corpus(speakers, sentences)
    splits = list(se.toolkit.inner_splits(examples, 5))
    assert len(splits) == min(5, max(speakers, sentences))
    for train, held in splits:
        new_speaker = ~np.isin(examples.groups, examples.groups[held])
        new_sentence = ~np.isin(examples.texts, examples.texts[held])
        np.testing.assert_array_equal(train, np.flatnonzero(new_speaker & new_sentence))
    held = np.concatenate([held for _, held in splits])
    assert len(set(held)) == len(held)
    assert len(set(examples.groups[held])) == speakers
    assert len(set(examples.texts[held])) == sentences


def test_a_sentence_that_one_speaker_says_is_held_with_that_speaker():
    examples = corpus()
    own = examples.texts >= 2
    examples = replace(examples, texts=examples.texts + 100 * examples.groups * own)
    splits = list(se.toolkit.inner_splits(examples, 5))
    assert set(np.flatnonzero(own)) <= set(np.concatenate([held for _, held in splits]))
    assert not any(shared(examples.texts, *split) for split in splits)


@pytest.mark.parametrize("groups", [None, np.zeros(60, int)])
def test_with_one_voice_sentences_alone_are_held_out(groups):
    examples = replace(corpus(1), groups=groups)
    splits = list(se.toolkit.inner_splits(examples, 5))
    assert [(len(train), len(held)) for train, held in splits] == [(48, 12)] * 5
    assert not any(shared(examples.texts, *split) for split in splits)


def test_one_sentence_or_a_word_for_each_class_leaves_the_splits_by_speaker():
    examples = corpus()
    by_speaker = as_lists(replace(examples, texts=None))
    assert as_lists(replace(examples, texts=examples.texts * 0)) == by_speaker
    assert as_lists(replace(examples, texts=examples.y)) == by_speaker


@pytest.mark.parametrize("decoder", ["hinge", "coupling", {"name": "stacked", "steps": 200}])
def test_a_class_of_one_sentence_is_still_predicted(decoder):
    examples = corpus()
    y = np.where((examples.texts == 4) & (examples.y == 0), 3, examples.y)
    x = 4 * np.eye(4)[y] + np.random.default_rng(0).normal(0, 0.5, (len(y), 4))
    model = se.ECOCClassifier(decoder=decoder, calibrate=True)
    model.fit(x, y, groups=examples.groups, texts=examples.texts)
    assert np.isfinite(model.predict_log_proba(x)).all()
    assert model.score(x, y) == 1


@pytest.mark.parametrize("decoder", ["logistic", "coupling"])
def test_probabilities_are_calibrated_for_new_sentences(decoder):
    # Each place in a sentence sounds the same from every speaker, so a learner can memorise it.
    random = np.random.default_rng(0)
    group, text, place = np.indices((6, 40, 30)).reshape(3, -1)
    y = place % 3
    x = np.eye(3, 6)[y] + random.normal(size=(40, 30, 6))[text, place]
    x += random.normal(0, 0.05, x.shape)
    heard = text < 20

    def overconfidence(**held_out):
        learner = ExtraTreesClassifier(20, random_state=0)
        model = se.ECOCClassifier(learner, decoder=decoder, calibrate=True)
        model.fit(x[heard], y[heard], groups=group[heard], **held_out)
        sureness = model.predict_proba(x[~heard]).max(axis=1).mean()
        return sureness - model.score(x[~heard], y[~heard])

    assert overconfidence() > 0.15
    assert abs(overconfidence(texts=text[heard])) < 0.06
