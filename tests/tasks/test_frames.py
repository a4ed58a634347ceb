"""The frame path on real speech, against figures worked out from the corpus's own files."""

import shutil
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

import speechecoc as se
from speechecoc.features import frames
from speechecoc.xp import NumpyNamespace

QUICK = {"learner": {"name": "linear", "epochs": 3}, "augment": {}, "known": False}
QUICK |= {"labels.map": "timit39", "evaluation.test_speakers": "dr2-faem0"}


@pytest.fixture(scope="module")
def timit(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("timit")
    others = sorted(
        path for path in (data / "timit-sample").glob("dr*") if "faem0" not in path.name
    )
    for speaker in (data / "timit-sample" / "dr2-faem0", *others[:3]):
        shutil.copytree(speaker, folder / speaker.name)
    return folder


def merged(labels):
    return [label for label, _ in groupby(labels)]


def test_the_phone_error_is_that_of_the_ctm_that_predict_writes(timit, tmp_path):
    # With the glottal stop kept, every frame has a class, so both ways smooth the same frames.
    settings = QUICK | {"labels.map": {"h#": "sil", "pau": "sil", "epi": "sil"}}
    result = se.run("phone-frames", timit, settings=settings, out=tmp_path)
    se.predict(tmp_path / "model.onnx", [timit / "dr2-faem0"], tmp_path / "out.ctm")
    ctm = pd.read_csv(
        tmp_path / "out.ctm", sep=" ", names=["key", "side", "start", "length", "phone"]
    )
    edits = phones = 0
    for name, own in result.predictions.groupby("audio"):
        heard = ctm[ctm.key == (timit / name).stem].phone.tolist()
        edits += Levenshtein.distance(merged(own.label), heard)
        phones += len(merged(own.label))
    assert result.metrics["phone_error"] == pytest.approx(edits / phones, abs=0.01)
    assert 0.2 < result.metrics["phone_error"] < 0.8


class Delayed(se.Augmenter):
    def augment(self, audio, rate, copy, rng):
        return se.Augmented(np.pad(audio, (rate // 4, 0)), delay=0.25)


@pytest.mark.parametrize("chunk_frames", [frames.CHUNK_FRAMES, 100])
@pytest.mark.parametrize("augment", [{"speeds": [0.8]}, {"speeds": [1.25]}, {"late": Delayed()}])
def test_augmented_frames_keep_the_labels_of_their_sound(timit, augment, chunk_frames, monkeypatch):
    monkeypatch.setattr(frames, "CHUNK_FRAMES", chunk_frames)
    settings = QUICK | {"augment": augment, "transforms": {}, "frames.offsets": [0]}
    settings["learner"] = {"name": "linear", "epochs": 1}
    dataset = se.run("phone-frames", timit, settings=settings).dataset
    level, count = np.asarray(dataset.examples.x).max(axis=1), dataset.recorded
    # Each segment is as loud in the copy as in the recording, which a shift of a frame would spoil.
    own, copied = (
        pd.Series(level[p]).groupby(dataset.item[p]).mean() for p in np.s_[:count, count:]
    )
    shifted = pd.Series(level[count + 2 :]).groupby(dataset.item[count:-2]).mean()
    assert own.corr(copied) > 0.98 > own.corr(shifted)
    added = 25 * len(dataset.rows.spans) if "late" in augment else 0
    expected = count / augment.get("speeds", [1])[0]
    assert expected * 0.99 <= len(level) - count <= (expected + added) * 1.01


class Drifting(se.FrameTransform):
    """Agrees with its own graph on toy data, but not on an utterance of real length."""

    context_frames = (0, 0)

    def apply(self, xp, frames):
        is_long = xp.astype(xp.asarray(xp.length(frames)) > 100, frames.dtype)
        return frames if isinstance(xp, NumpyNamespace) else frames + 3 * is_long


def test_export_refuses_a_graph_that_differs_from_python(timit, tmp_path):
    settings = QUICK | {"transforms.drifting": Drifting()}
    with pytest.raises(se.InputError, match="differ from Python's"):
        se.run("phone-frames", timit, settings=settings, out=tmp_path)
    assert (tmp_path / "metrics.json").exists() and not (tmp_path / "model.onnx").exists()
