"""What a user of transformers and scikit-learn would write for `phone-frames-pretrained`.

    python -m benchmarks.pretrained_script TIMIT_FOLDER padded|trimmed TEST_SPEAKER...

It has the recipe's layers, offsets and discriminant, and prints its frame error. `padded` gives
the encoder 30 s, as transformers demands. `trimmed` gets round that, and gives it the sentence.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
import torch
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import WhisperFeatureExtractor, WhisperModel

from speechecoc.corpus.labels import Labels

MODEL, LAYERS, OFFSETS, SHRINKAGE = "openai/whisper-base", (1, 4), (-2, 0, 2), 0.35
RATE, WINDOW, HOP, ENCODER_HOP = 16_000, 400, 160, 320
RMS = 0.1
TRAILING_SAMPLES = 4800


class Encoder:
    def __init__(self, padded: bool) -> None:
        self.padded = padded
        self.front = WhisperFeatureExtractor.from_pretrained(MODEL)
        self.network = WhisperModel.from_pretrained(MODEL).encoder
        self.network.layers = self.network.layers[: max(LAYERS)]
        self.network.layer_norm = torch.nn.Identity()
        self.positions = self.network.embed_positions.weight

    @torch.inference_mode()
    def __call__(self, audio: NDArray[np.float32]) -> NDArray[np.float32]:
        audio = audio * (RMS / audio.std())
        count = 1500 if self.padded else (len(audio) + TRAILING_SAMPLES) // ENCODER_HOP
        self.network.config.max_source_positions = count
        self.network.embed_positions = torch.nn.Embedding.from_pretrained(self.positions[:count])
        spectra = self.front(
            audio, sampling_rate=RATE, max_length=count * ENCODER_HOP, return_tensors="pt"
        )
        states = self.network(spectra.input_features, output_hidden_states=True).hidden_states
        normal = [torch.layer_norm(states[n][0], states[n].shape[-1:]) for n in LAYERS]
        return torch.cat(normal, dim=1).numpy()


def frames(path: Path, encoder: Encoder) -> tuple[NDArray[np.float32], NDArray[np.str_]]:
    """The features and class of each labelled frame of a sentence."""
    audio, _ = soundfile.read(path.with_suffix(".flac"), dtype="float32")
    centres = np.arange(1 + (len(audio) - WINDOW) // HOP) * HOP + WINDOW // 2
    classes, folding = np.full(len(centres), "", "U4"), Labels(map="timit39")
    for line in path.read_text(encoding="utf-8").splitlines():
        start, end, phone = line.split()
        classes[(centres >= int(start)) & (centres < int(end))] = folding.classify(phone) or ""
    states, parts = encoder(audio), []
    for offset in OFFSETS:
        place = np.maximum(centres[classes != ""] + offset * HOP, 0) / ENCODER_HOP
        index, share = place.astype(int), (place % 1).astype(np.float32)[:, None]
        parts.append(states[index] * (1 - share) + states[index + 1] * share)
    return np.hstack(parts), classes[classes != ""]


def frame_error(folder: Path, padded: bool, test_speakers: list[str]) -> float:
    encoder, train, test = Encoder(padded), [], []
    for path in sorted(folder.glob("*/s[ix]*.phn")):
        (test if path.parent.name in test_speakers else train).append(frames(path, encoder))
    learner = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=SHRINKAGE)
    model = make_pipeline(StandardScaler(), learner)
    model.fit(*map(np.concatenate, zip(*train, strict=True)))
    return 1 - model.score(*map(np.concatenate, zip(*test, strict=True)))


if __name__ == "__main__":
    print(frame_error(Path(sys.argv[1]), sys.argv[2] == "padded", sys.argv[3:]))
