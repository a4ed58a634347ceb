import numpy as np
import onnx
import pandas as pd
import pytest
import soundfile
import soxr

import speechecoc as se


@pytest.fixture(scope="module")
def model(frame_run):
    return se.Model(frame_run / "model.onnx", threads=1)


@pytest.fixture(scope="module")
def audio(talkers):
    return soundfile.read(talkers.parent / "talker03.wav", dtype="float32")[0]


@pytest.mark.parametrize("rate", [16000, 44100])
def test_a_stream_in_any_chunks_equals_the_whole_file(model, audio, rate):
    samples = audio if rate == 16000 else soxr.resample(audio, 16000, rate)
    stream, rng = model.stream(rate), np.random.default_rng(0)
    for length in (len(samples), 100, 1500):
        cuts = np.sort([0, 1, 1, *rng.integers(0, length, 60)])
        parts = [*map(stream.feed, np.split(samples[:length], cuts)), stream.flush()]
        whole = model.classify_frames(samples[:length], rate)
        for name in ("probabilities", "log_likelihood"):
            np.testing.assert_allclose(
                np.concatenate([p[name] for p in parts]), whole[name], atol=2e-3
            )


def test_a_frame_comes_as_soon_as_its_look_ahead_has(model, audio):
    facts, stream = model.metadata, model.stream(16000)
    needed = round(facts["look_ahead_seconds"] * 16000) + facts["window_samples"] // 2
    assert facts["look_ahead_seconds"] <= 0.1
    assert len(stream.feed(audio[: needed - 1])["label"]) == 0
    assert len(stream.feed(audio[needed - 1 : needed])["label"]) == 1


@pytest.mark.parametrize(
    ("samples", "frames"),
    [
        (np.zeros(1600), 8),
        (np.sign(np.sin(np.arange(1600))), 8),
        (np.ones(160), 1),
        (np.zeros(0), 0),
    ],
)
def test_odd_audio_gives_finite_output_of_the_right_shape(model, samples, frames):
    outputs = model.classify_frames(samples, 16000)
    assert outputs["log_likelihood"].shape == (frames, len(model.labels))
    assert np.isfinite(outputs["log_likelihood"]).all()
    np.testing.assert_allclose(outputs["probabilities"].sum(axis=1), 1, atol=1e-5)


def test_likelihoods_are_probabilities_over_priors(model, audio):
    outputs = model.classify_frames(audio, 16000)
    scaled = np.exp(outputs["log_likelihood"]) * model.metadata["priors"]
    np.testing.assert_allclose(scaled, outputs["probabilities"], atol=1e-5)


def test_int16_is_scaled_but_floats_on_its_scale_and_nan_are_refused(model, audio):
    integers = np.round(audio * 32768).astype(np.int16)
    np.testing.assert_array_equal(
        *(model.classify_frames(a, 16000)["probabilities"] for a in (audio, integers))
    )
    with pytest.raises(se.ModelError, match="divide by 32768"):
        model.stream(16000).feed(integers.astype(float))
    with pytest.raises(se.ModelError, match="NaN"):
        model.classify_frames(np.array([0, np.nan]), 16000)


def test_a_whole_utterance_model_refuses_to_stream(talkers):
    result = se.run("phone-frames", talkers, settings={"learner": "linear", "augment": {}})
    with pytest.raises(se.ModelError, match="whole utterance"):
        se.Model(result.model).stream(16000)


def test_a_segment_scores_the_same_alone_and_none_give_no_rows(segment_run, audio):
    model = se.Model(segment_run / "model.onnx")
    segments = np.array([[0.06, 0.08], [0.3, 0.45], [0.0, 0.001]] * 30)
    together = model.classify_segments(audio, 16000, segments)["probabilities"]
    alone = model.classify_segments(audio, 16000, segments[1:2])["probabilities"]
    np.testing.assert_allclose(alone[0], together[88], atol=1e-5)
    assert model.classify_segments(audio[:0], 16000, [])["probabilities"].shape == (0, 8)
    with pytest.raises(se.ModelError, match="in seconds"):
        model.classify_segments(audio, 16000, [[800, 1600]])


def test_models_hold_standard_operators_and_no_local_path(segment_run, frame_run, talkers):
    for run in (segment_run, frame_run):
        stored = onnx.load(run / "model.onnx")
        assert [(each.domain, each.version) for each in stored.opset_import] == [("", 21)]
        assert talkers.parent.name not in stored.metadata_props[0].value


def test_the_front_end_is_not_computed_again_for_each_block_of_frames(frame_run):
    loops = [
        node for node in onnx.load(frame_run / "model.onnx").graph.node if node.op_type == "Loop"
    ]
    inner = {node.op_type for loop in loops for node in loop.attribute[0].g.node}
    assert len(loops) > 1 and "Loop" not in inner


def test_speaker_statistics_come_from_the_graph_alone(quick_recipe, talkers, audio, tmp_path):
    result = se.run(
        quick_recipe, talkers, settings={"transforms.speaker_normalize": {}}, out=tmp_path
    )
    assert "own other recordings" in result.metrics["caveats"][0]
    se.predict(tmp_path / "model.onnx", [talkers], tmp_path / "out.csv")
    own = pd.read_csv(tmp_path / "out.csv").query("audio == 'talker03.wav'")
    model, segments = se.Model(tmp_path / "model.onnx"), own[["start", "end"]].to_numpy()
    speaker = model.speaker_statistics([(audio, 16000, segments[:5]), (audio, 16000, segments[5:])])
    outputs = model.classify_segments(audio, 16000, segments, speaker)
    np.testing.assert_allclose(outputs["probabilities"], own.filter(like="p_"), atol=1e-3)
    with pytest.raises(se.ModelError, match="too few"):
        model.speaker_statistics([(audio, 16000, segments[:2])])
    with pytest.raises(se.ModelError, match="needs speaker statistics"):
        model.classify_segments(audio, 16000, segments)
