import numpy as np
import pytest

import speechecoc as se
from speechecoc.pipeline import speaker_statistics

CLASSES, WIDTH = 10, 8
MEANS = np.random.default_rng(0).normal(0, 4, (CLASSES, WIDTH)) + 100
EVERY = np.arange(CLASSES)


def tokens(classes, random, shift=None):
    shift = random.normal(0, 1.5, WIDTH) if shift is None else shift
    noise = random.normal(0, 0.4, (len(classes), WIDTH))
    return (MEANS[classes] + shift + noise).astype(np.float32)


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(1)
    y = random.integers(CLASSES, size=(40, 30))
    x = np.concatenate([tokens(own, random) for own in y])
    examples = se.Examples(x, y.ravel(), voices=np.repeat(np.arange(40), 30))
    return se.make("transform", "speaker_normalize").fit(examples)


def normalised(model, x):
    return model.apply(se.NUMPY, x, speaker_statistics(model, x))


@pytest.mark.parametrize(
    "mix",
    [EVERY, np.r_[EVERY, [0] * 40], np.tile(np.argsort(MEANS[:, 0])[:4], 3)],
    ids=["even", "mostly one class", "one end of the space"],
)
def test_a_shifted_speaker_with_any_mix_lands_on_the_average_speaker(model, mix):
    random = np.random.default_rng(2)
    average = normalised(model, MEANS.astype(np.float32))[mix]
    # Standardised, a shift is about 0.35 and noise 0.1.
    misses = [normalised(model, tokens(mix, random)) - average for _ in range(20)]
    assert np.sqrt(np.mean(np.square(misses))) < 0.17


def test_a_wider_vowel_space_is_scaled_back(model):
    wide = (1.2 * (MEANS - MEANS.mean(axis=0)) + MEANS.mean(axis=0)).astype(np.float32)
    spreads = [normalised(model, x).std(axis=0) for x in (wide, MEANS.astype(np.float32))]
    np.testing.assert_allclose(*spreads, rtol=0.06)


@pytest.mark.parametrize(
    ("mix", "enough"),
    [
        (EVERY[:6], [True, True]),
        (EVERY[:5], [False, True]),
        ([3] * 50, [True, False]),
        ([3, 4] * 25, [True, False]),
    ],
)
def test_too_few_tokens_or_too_narrow_a_mix_is_insufficient(model, mix, enough):
    statistics = speaker_statistics(model, tokens(mix, np.random.default_rng(3)))
    assert (model.sufficiency(se.NUMPY, statistics) >= 1).tolist() == enough


def test_no_statistics_are_insufficient_but_give_finite_rows(model):
    nothing = np.zeros(model.size, np.float32)
    assert np.isfinite(model.apply(se.NUMPY, np.zeros((2, WIDTH), np.float32), nothing)).all()
    assert (model.sufficiency(se.NUMPY, nothing) == 0).all()


def test_terms_add_up_over_separate_recordings(model):
    x = tokens(EVERY, np.random.default_rng(4))
    statistics = speaker_statistics(model, x)
    apart = sum(model.terms(se.NUMPY, part, statistics).sum(axis=0) for part in (x[:3], x[3:]))
    np.testing.assert_allclose(apart, model.terms(se.NUMPY, x, statistics).sum(axis=0), atol=1e-5)


@pytest.mark.parametrize("voices", [None, np.zeros(CLASSES, int)])
def test_training_needs_two_speakers(voices):
    with pytest.raises(se.InputError, match="two known training speakers"):
        se.make("transform", "speaker_normalize").fit(se.Examples(MEANS, EVERY, voices=voices))


def test_the_graph_agrees_with_numpy(model):
    def everything(xp, x, speaker):
        parts = [model.terms(xp, x, speaker), model.apply(xp, x, speaker)]
        return xp.concat([*(xp.reshape(p, (-1,)) for p in parts), model.sufficiency(xp, speaker)])

    x = tokens(EVERY, np.random.default_rng(5))
    se.testing.assert_parity(everything, x, speaker_statistics(model, x))


def test_without_standardizing_the_features_keep_their_scales():
    random = np.random.default_rng(3)
    scales = np.geomspace(1, 100, WIDTH, dtype=np.float32)
    x = np.concatenate([tokens(EVERY, random) for _ in range(40)]) * scales
    examples = se.Examples(x, np.tile(EVERY, 40), voices=np.repeat(np.arange(40), CLASSES))
    model = se.make("transform", "speaker_normalize", standardize=False).fit(examples)
    found = normalised(model, tokens(EVERY, random) * scales) / scales
    np.testing.assert_allclose(found, MEANS - MEANS.mean(axis=0), atol=1.5)
