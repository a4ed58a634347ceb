"""Extractors with context: the host's windows, against one call on the whole audio."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se
from speechecoc.features import batches, frames, pooled, store
from speechecoc.features.windows import Windowed
from speechecoc.tasks.frames import graph

RATE = 16000


class Bands(se.UtteranceExtractor):
    """Log band energies every 20 ms, with those of 100 ms earlier beside them."""

    longest: int | None = 12000

    def timing(self, rate):
        return se.Timing(hop=320, offset=200, context=1800, longest=self.longest)

    def utterance(self, xp, audio, rate):
        count = (xp.length(audio) + 319) // 320
        both = [xp.frame(audio, start, count, 400, 320) for start in (0, -1600)]
        power = [xp.power_spectrum(each, np.hanning(400), 512, 96) for each in both]
        return xp.log(1e-4 + xp.sum(xp.reshape(xp.concat(power, axis=1), (-1, 32, 6)), axis=2))


class Level(Bands):
    """Every frame is the mean of all that it hears."""

    def utterance(self, xp, audio, rate):
        return np.full((len(audio) // 320 + 1, 1), audio.mean())


def noise(samples):
    return np.random.default_rng(samples).normal(0, 0.1, samples).astype(np.float32)


def whole_at(audio, places):
    whole = Bands().utterance(se.NUMPY, audio, RATE)[: max(len(audio) - 201, 0) // 320 + 1]
    return np.stack([np.interp(places, np.arange(len(whole)), each) for each in whole.T], axis=1)


@given(st.integers(1, 60000), st.floats(0, 1), st.floats(0, 1))
def test_any_range_of_frames_equals_that_of_one_call(samples, a, b):
    audio = noise(samples)
    low, high = np.sort([a, b]) * (samples / 320 + 4) - 2
    places = np.arange(low, high + 0.5, 0.5)
    found = Windowed.of(Bands(), RATE).at(se.NUMPY, audio, places)
    np.testing.assert_allclose(found, whole_at(audio, places), atol=1e-4)


def test_windows_that_disagree_are_blended_and_not_stepped():
    ramp = np.linspace(0, 1, 100_000, dtype=np.float32)
    windowed = Windowed.of(Level(), RATE)
    steps = np.diff(windowed.at(se.NUMPY, ramp, np.arange(310.0))[:, 0])
    assert steps.min() >= 0 and 0 < steps.max() < 0.3 * windowed.period / len(ramp)


def test_a_segment_is_the_mean_of_its_frames_whatever_else_is_asked(monkeypatch):
    monkeypatch.setattr(pooled, "STRETCH_SECONDS", 1)
    audio, extractor = noise(50_000), se.toolkit.Pooled(extractor=Bands(), points=2)
    segments = np.array([[40_040, 41_320], [360, 1000], [20_200, 33_000], [49_900, 50_000]])
    whole = Bands().utterance(se.NUMPY, audio, RATE)
    for rows in se.testing.both_ways(
        lambda xp, s, x: extractor.segments(xp, x, s, RATE), segments, audio
    ):
        halves = np.r_[whole[125:127].mean(axis=0), whole[127:129].mean(axis=0)]
        np.testing.assert_allclose(rows[0], halves, atol=1e-3)
        for row, segment in zip(rows, segments, strict=True):
            alone = extractor.segments(se.NUMPY, audio, segment[None], RATE)
            np.testing.assert_allclose(row, alone[0], atol=1e-3)


@pytest.fixture
def short_chunks(monkeypatch):
    for module in (frames, graph):
        monkeypatch.setattr(module, "CHUNK_FRAMES", 130)
    for module in (batches, pooled):
        monkeypatch.setattr(module, "STRETCH_SECONDS", 2)


def test_a_frame_model_with_context_is_one_model_in_training_the_graph_and_predict(
    talkers, tmp_path, short_chunks
):
    settings = {"features.bands": Bands(), "learner": "linear", "augment": {"speeds": [1.1]}}
    settings["evaluation.test_speakers"] = "talker02"
    result = se.run("phone-frames-streaming", talkers, settings=settings, out=tmp_path)
    model, path = se.Model(result.model), talkers.parent / "talker02.wav"
    assert (model.metadata["format"], model.metadata["streams"]) == (2, False)
    assert result.metrics["error"] < 0.35
    whole = model.classify_frames(*soundfile.read(path))["probabilities"]
    np.testing.assert_allclose(whole.max(axis=1), result.predictions.probability, atol=1e-3)
    se.predict(tmp_path / "model.onnx", [path], tmp_path / "out.csv")
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out.csv").filter(like="p_"), whole, atol=1e-3
    )
    assert len(model.run({"audio": np.zeros(0, np.float32)})["label"]) == 0


def test_a_segment_model_with_context_is_one_model_in_training_the_graph_and_predict(
    quick_recipe, talkers, tmp_path, short_chunks
):
    settings = {"features.bands": Bands(), "augment": {"speeds": [1.1]}}
    settings |= {"evaluation.test_speakers": "talker02", "transforms.speaker_normalize": {}}
    result = se.run(quick_recipe, talkers, settings=settings, out=tmp_path)
    expected = result.predictions.filter(like="p_")
    se.predict(tmp_path / "model.onnx", [talkers], tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv").query("speaker == 'talker02'")
    np.testing.assert_allclose(found.filter(like="p_"), expected, atol=2e-3)
    model = se.Model(result.model)
    recording = (*soundfile.read(talkers.parent / "talker02.wav"), found[["start", "end"]])
    outputs = model.classify_segments(*recording, model.speaker_statistics([recording]))
    np.testing.assert_allclose(outputs["probabilities"], expected, atol=2e-3)


@pytest.mark.parametrize("recipe", ["phone-frames-streaming", "vowels"])
def test_features_that_outgrow_memory_give_the_same_result_from_disk(recipe, talkers, monkeypatch):
    settings = {
        "learner": "linear",
        "augment": {"speeds": [1.1]},
        "evaluation.test_speakers": "talker02",
    }
    held = se.run(recipe, talkers, settings=settings)
    monkeypatch.setattr(store, "MOST_BYTES_IN_MEMORY", 20_000)
    spilled = se.run(recipe, talkers, settings=settings)
    assert spilled.dataset.on_disk and not held.dataset.on_disk
    pd.testing.assert_frame_equal(spilled.predictions, held.predictions, atol=1e-3)
    assert spilled.model
