"""Models that users have stored must open in every later release, with the same outputs.

The files were trained on synthetic data and are never regenerated. A new format adds a folder.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import speechecoc as se

MODELS = sorted(Path(__file__).parent.glob("format-*/*.onnx"))
FIRST = Path(__file__).parent / "format-1"
INPUTS = {"table": "rows.csv", "segments": "manifest.csv", "frames": "vowels.wav"}


def test_the_current_format_has_a_model_of_each_kind():
    from speechecoc.runtime import FORMAT

    assert {path.stem for path in MODELS if path.parent.name == f"format-{FORMAT}"} == set(INPUTS)


@pytest.mark.parametrize("model", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_what_it_did(model, tmp_path):
    se.predict(model, [FIRST / INPUTS[model.stem]], tmp_path / "out.csv")
    expected = pd.read_csv(model.with_name(f"{model.stem}-expected.csv"))
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "out.csv")[expected.columns], expected, atol=1e-3
    )


@pytest.mark.parametrize("model", [path for path in MODELS if path.stem == "frames"])
def test_a_stored_frame_model_still_streams_and_smooths(model, tmp_path):
    audio = se.read_audio(se.Recording(FIRST / "vowels.wav", ""), 8000)
    stream = se.Model(model).stream(8000)
    parts = [*map(stream.feed, np.array_split(audio, 7)), stream.flush()]
    expected = pd.read_csv(model.with_name("frames-expected.csv")).filter(like="p_")
    np.testing.assert_allclose(
        np.concatenate([part["probabilities"] for part in parts]), expected, atol=1e-3
    )
    se.predict(model, [FIRST / "vowels.wav"], tmp_path / "out.ctm")
    assert (tmp_path / "out.ctm").read_bytes().split() == model.with_name(
        "frames-expected.ctm"
    ).read_bytes().split()
