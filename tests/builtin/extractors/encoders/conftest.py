import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import speechecoc as se
from speechecoc.testing import toy
from speechecoc_builtin.extractors.encoders import whisper
from speechecoc_builtin.extractors.encoders.checkpoints import Untrained


@pytest.fixture(scope="session")
def speech():
    """About two seconds of synthetic vowels at 16 kHz, over a little noise."""
    audio = np.resize(toy.vowels(16000)[0], 31_111)
    return (audio + np.random.default_rng(0).normal(0, 1e-3, len(audio))).astype(np.float32)


@pytest.fixture
def checkpoint(tmp_path):
    """A folder with the untrained Whisper, as transformers would save it."""
    config, tensors = se.make("extractor", "whisper").untrained_config, {}

    class Recorded(Untrained):
        def tensor(self, tensor, *shape):
            tensors[f"model.{tensor}"] = super().tensor(tensor, *shape)
            return tensors[f"model.{tensor}"]

    whisper.build(Recorded("", tuple(config.items())), (config["encoder_layers"],), False)
    folder = tmp_path / "small-whisper"
    folder.mkdir()
    save_file(tensors, folder / "model.safetensors")
    text = json.dumps({"model_type": "whisper", **config})
    (folder / "config.json").write_text(text, encoding="utf-8")
    (folder / "README.md").write_text("---\nlicense: mit\n---\n# A model\n", encoding="utf-8")
    return folder
