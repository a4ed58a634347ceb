"""The shipped vowel and word recipes on real speech, each on one held-out set of speakers."""

import numpy as np
import pandas as pd
import pytest

import speechecoc as se

ONE_SPLIT = {"evaluation.cross_validate": False}


@pytest.mark.parametrize(
    ("recipe", "most_error"),
    [("vowels", 0.06), ("vowels-formants", 0.08), ("vowels-normalized", 0.025)],
)
def test_vowel_recipes_classify_new_talkers_and_export(data, recipe, most_error, tmp_path):
    manifest = data / "hillenbrand" / "segments.csv"
    experiment = se.run(recipe, manifest, settings=ONE_SPLIT)
    assert experiment.metrics["error"] < most_error
    (tmp_path / "model.onnx").write_bytes(experiment.model)
    assert experiment.metrics["export_difference"] < 1e-4

    se.predict(tmp_path / "model.onnx", [manifest], tmp_path / "all.csv")
    exported, tokens = (
        pd.read_csv(tmp_path / "all.csv"),
        experiment.dataset.examples.take(np.arange(1260)),
    )
    pipeline = experiment.evaluation.final.pipeline
    labels, probabilities, known = pipeline.predict(tokens.x, tokens.voices, 12, 1)
    np.testing.assert_allclose(exported.filter(like="p_"), probabilities, atol=1e-3)
    expected = np.where(known >= 0.5, np.array(pipeline.classes)[labels], "")
    assert exported.predicted.fillna("").tolist() == expected.tolist()


def test_words_recognises_digits_of_new_speakers_and_exports(data):
    settings = {"evaluation.test_speakers": ["theo", "yweweler"]}
    experiment = se.run("words", data / "fsdd", settings=settings)
    assert experiment.metrics["error"] < 0.1
    assert experiment.model
    assert experiment.metrics["export_difference"] < 1e-4
