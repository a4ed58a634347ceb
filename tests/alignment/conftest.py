"""A language whose letters are bands of noise, so that every boundary is known."""

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, sosfilt

import speechecoc as se

RATE = 16_000
BANDS = {"a": (600, 1200), "i": (2000, 2800), "u": (200, 500), "s": (5000, 7000)}
BANDS |= {"k": (1300, 1900), "t": (3200, 4500), "m": (100, 220), "o": (400, 800)}
FILTERS = {k: butter(4, band, "bandpass", fs=RATE, output="sos") for k, band in BANDS.items()}


class Talker:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def words(self, count):
        def syllable():
            return self.rng.choice(list("sktm")) + self.rng.choice(list("aiuo"))

        return ["".join(syllable() for _ in range(self.rng.integers(1, 4))) for _ in range(count)]

    def say(self, words):
        """The samples, and the onset of each letter."""
        parts, onsets, reached = [np.zeros(RATE // 4)], [], RATE // 4
        for word in words:
            for letter in word:
                sound = sosfilt(FILTERS[letter], self.rng.normal(size=4000))
                sound = sound[-self.rng.integers(1000, 2200) :]
                parts.append(0.1 * sound / sound.std())
                onsets.append(reached / RATE)
                reached += len(sound)
            if self.rng.random() < 0.2:
                parts.append(np.zeros(RATE // 4))
                reached += RATE // 4
        audio = np.concatenate([*parts, np.zeros(RATE // 4)])
        return audio + self.rng.normal(0, 1e-3, len(audio)), onsets

    def record(self, path, words, text=None):
        audio, onsets = self.say(words)
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, audio, RATE)
        path.with_suffix(".lab").write_text(text or " ".join(words), encoding="utf-8")
        return onsets


@pytest.fixture
def talker():
    return Talker(1)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The corpus, the output folder, the result and the true onsets."""
    corpus, out, talker = tmp_path_factory.mktemp("in"), tmp_path_factory.mktemp("out"), Talker(0)
    names = [f"{who}/{who}{n}.wav" for who in ("anna", "ben", "cleo") for n in range(8)]
    onsets = {name: talker.record(corpus / name, talker.words(6)) for name in names}
    return corpus, out, se.align(corpus, out, recipe="align", jobs=1), onsets


@pytest.fixture
def model(trained):
    return trained[1] / "model.onnx"
