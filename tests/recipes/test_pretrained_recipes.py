"""The recipes with an encoder: their plumbing on an untrained one, and their error on speech."""

import json
import os
import subprocess

import numpy as np
import onnx
import pytest

import speechecoc as se
from speechecoc.testing import toy

TIMIT = {
    "labels.map": "timit39",
    "evaluation.test_speakers": ["dr2-faem0", "dr4-maeb0", "dr6-fapb0", "dr8-mbcg0"],
}
ONE_SPLIT = {"evaluation.cross_validate": False}
UNTRAINED = ONE_SPLIT | {"features.whisper.model": "untrained"}
BARE_RUN = """
import numpy, onnxruntime
session = onnxruntime.InferenceSession("model.onnx")
numpy.save("outputs.npy", session.run(["probabilities"], dict(numpy.load("inputs.npz")))[0])
"""
RECIPES = [
    "vowels-pretrained",
    "vowels-pretrained-normalized",
    "words-pretrained",
    "phone-frames-pretrained",
]


@pytest.fixture
def downloaded(needs):
    def check(size):
        try:
            se.make("extractor", "whisper", model=f"openai/whisper-{size}").provenance()
        except se.InputError as error:
            needs(None, f"Whisper's weights: {error}")

    return check


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_exported_file_holds_the_encoder_once_and_names_it(talkers, recipe):
    experiment = se.run(recipe, talkers, settings=UNTRAINED)
    model = onnx.load_from_string(experiment.model)
    assert experiment.metrics["export_difference"] < 1e-4
    assert [tuple(each.dims) for each in model.graph.initializer].count((1500, 16)) == 1
    plugins = se.Model(experiment.model).metadata["plugins"]
    assert [each["uses"] for each in plugins if "uses" in each] == [{"model": "untrained"}]


def test_a_token_does_not_depend_on_the_others_in_its_batch(talkers):
    model = se.Model(se.run("words-pretrained", talkers, settings=UNTRAINED).model)
    audio = np.resize(toy.vowels(16000)[0], 20 * 16000)
    segments = np.array([[0.1, 0.3], [5.9, 6.2], [18.0, 19.5]])
    together = model.classify_segments(audio, 16000, segments)["probabilities"]
    for segment, expected in zip(segments, together, strict=True):
        alone = model.classify_segments(audio, 16000, [segment])["probabilities"]
        np.testing.assert_allclose(alone[0], expected, atol=1e-5)


def test_a_search_chooses_among_layers(talkers):
    settings = UNTRAINED | {"search": {"features.whisper.layers": [[0], [1, 2]]}}
    assert '"features.whisper.layers"' in json.dumps(
        se.run("words-pretrained", talkers, settings=settings).metrics
    )


def test_a_new_model_builds_on_a_stored_one(talkers, frame_run):
    features = {"onnx": {"path": str(frame_run / "model.onnx"), "pool": "parts"}}
    settings = {"features": features, "labels.select": "vowels"}
    experiment = se.run("words-pretrained", talkers, settings=settings)
    assert experiment.metrics["error"] < 0.2
    assert experiment.model and experiment.metrics["export_difference"] < 1e-4


def test_a_stored_model_with_an_encoder_serves_and_passes_on_its_name(talkers, tmp_path):
    settings = UNTRAINED | {"learner": "discriminant"}
    path = tmp_path / "model.onnx"
    path.write_bytes(se.run("phone-frames-pretrained", talkers, settings=settings).model)
    extractor, audio = se.make("extractor", "onnx", path=path), toy.vowels(16000)[0]
    assert json.loads(extractor.provenance()["contains"]) == [{"model": "untrained"}]
    expected = se.Model(path).classify_frames(audio, 16000)["log_likelihood"]
    for frames in se.testing.both_ways(lambda xp, x: extractor.utterance(xp, x, 16000), audio):
        np.testing.assert_allclose(frames, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["whisper", "wav2vec2"])
def test_the_oldest_onnxruntime_runs_an_encoder(needs, talkers, tmp_path, name):
    python = needs(os.environ.get("SPEECHECOC_BARE_PYTHON"), "SPEECHECOC_BARE_PYTHON")
    features = {name: {"model": "untrained", "layers": 2, "normalize": True, "pool": "max"}}
    model = se.run("words-pretrained", talkers, settings=ONE_SPLIT | {"features": features}).model
    audio, segments = toy.vowels(16000)
    (tmp_path / "model.onnx").write_bytes(model)
    np.savez(tmp_path / "inputs.npz", audio=audio, segments=segments)
    subprocess.run([python, "-c", BARE_RUN], cwd=tmp_path, check=True)
    expected = se.Model(model).run({"audio": audio, "segments": segments})["probabilities"]
    np.testing.assert_allclose(np.load(tmp_path / "outputs.npy"), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("recipe", "most_error"), [("phone-frames-pretrained", 0.22), ("vowels-pretrained", 0.2)]
)
def test_timit_in_a_file_of_under_60_mb(data, downloaded, recipe, most_error):
    downloaded("base")
    experiment = se.run(recipe, data / "timit-sample", settings=TIMIT)
    assert experiment.metrics["error"] < most_error
    assert len(experiment.model) < 60e6
    plugins = se.Model(experiment.model).metadata["plugins"]
    (uses,) = (each["uses"] for each in plugins if "uses" in each)
    assert (uses["model"], uses["licence"]) == ("openai/whisper-base", "apache-2.0")


def test_digits_at_8_khz(data, downloaded):
    downloaded("tiny")
    settings = {"evaluation.test_speakers": ["theo", "yweweler"]}
    assert se.run("words-pretrained", data / "fsdd", settings=settings).metrics["error"] < 0.04
