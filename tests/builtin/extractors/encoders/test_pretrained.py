import pickle

import numpy as np
import pytest
from scipy.stats import zscore

import speechecoc as se

both = pytest.mark.parametrize("name", ["whisper", "wav2vec2"])


def untrained(name, **options):
    return se.make("extractor", name, model="untrained", **{"layers": [1, 2]} | options)


def encode(extractor, audio):
    return extractor.utterance(se.NUMPY, audio.astype(np.float32), 16000)


@both
@pytest.mark.parametrize("gain", [1e-4, 30])
def test_the_level_does_not_matter(name, gain, speech):
    extractor = untrained(name)
    np.testing.assert_allclose(
        encode(extractor, gain * speech), encode(extractor, speech), atol=2e-3
    )


@both
def test_digital_silence_leaves_the_front_end_as_it_was(name, speech):
    extractor = untrained(name, layers=0)
    alone = encode(extractor, speech)[:-10]
    followed = encode(extractor, np.pad(speech, (0, 5 * len(speech))))
    np.testing.assert_allclose(followed[: len(alone)], alone, atol=0.02)


@both
@pytest.mark.parametrize("audio", [np.zeros(5000), np.ones(1), np.full(5000, 0.5)], ids=len)
def test_odd_audio_gives_finite_frames_in_numpy_and_in_a_graph(name, audio):
    extractor = untrained(name)
    for frames in se.testing.both_ways(
        lambda xp, x: extractor.utterance(xp, x, 16000), audio.astype(np.float32)
    ):
        assert len(frames) >= 1 and frames.shape[1] == 32 and np.isfinite(frames).all()


@both
def test_a_graph_gives_the_same_frames(name, speech):
    extractor = untrained(name)
    se.testing.assert_parity(lambda xp, x: extractor.utterance(xp, x, 16000), speech)


@both
def test_the_frame_that_a_click_changes_most_is_the_one_at_its_time(name):
    extractor = untrained(name, layers=0)
    hop, offset, _, _ = extractor.timing(16000)
    audio = np.random.default_rng(0).normal(0, 0.1, 64_000)
    clicked = audio.copy()
    clicked[int(offset) + 70 * hop + np.arange(-20, 20)] *= -1
    change = np.linalg.norm(encode(extractor, clicked) - encode(extractor, audio), axis=1)
    assert change.argmax() == 70


@both
def test_layers_lie_side_by_side_in_the_order_given(name, speech):
    parts = [encode(untrained(name, layers=layer), speech) for layer in (3, 1)]
    joined = encode(untrained(name, layers=[3, 1]), speech)
    np.testing.assert_allclose(joined, np.hstack(parts), atol=1e-4)


@both
def test_each_layer_is_normalised_on_its_own(name, speech):
    expected = [zscore(part, axis=1) for part in np.hsplit(encode(untrained(name), speech), 2)]
    normal = encode(untrained(name, normalize=True), speech)
    np.testing.assert_allclose(normal, np.hstack(expected), atol=1e-3)


def test_the_longest_window_fits_whispers_positions():
    extractor = untrained("whisper", window_seconds=29)
    assert len(encode(extractor, np.ones(extractor.timing(16000).longest))) == 29 * 50 + 1


@both
def test_an_extractor_that_has_run_pickles_as_its_options(name, speech):
    extractor = untrained(name)
    encode(extractor, speech)
    assert pickle.dumps(extractor) == pickle.dumps(untrained(name))


def test_a_window_must_be_longer_than_its_contexts():
    with pytest.raises(se.InputError, match="four times context_seconds"):
        untrained("whisper", window_seconds=3, context_seconds=1)
