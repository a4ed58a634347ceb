"""Each broken plugin differs from a sound one in one way, and must break just that rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pytest
import scipy.special

import speechecoc as se
from speechecoc.testing import assert_conforms, check_plugin, export_problem


def decoder(function):
    class Decoder(se.Decoder):
        def decode(self, xp, scores, code):
            return function(xp, scores, code.T)

    return Decoder()


def frames(function):
    class Frames(se.FrameExtractor):
        def frames(self, xp, windows, rate):
            return function(xp, windows)

    return Frames()


def code(function):
    class Code(se.Code):
        def matrix(self, classes, examples):
            return function(2 * np.eye(len(classes)) - 1)

    return Code()


def energy(xp, windows):
    return xp.sum(windows * windows, axis=1, keepdims=True)


def scaled_in_place(xp, windows):
    windows *= 2
    return energy(xp, windows)


@dataclass
class Weights:
    matrix: Any
    squash: bool = False

    def scores(self, xp, x):
        scores = xp.matmul(x, self.matrix)
        return xp.sigmoid(scores) if self.squash else scores

    apply = scores


class LeastSquares(se.Learner):
    gain: float = 1.0
    squash: bool = False
    shifted: bool = False
    seed: int | None = 0

    def fit(self, examples, code, jobs):
        matrix = np.linalg.lstsq(examples.x, code[examples.y])[0]
        matrix += np.random.default_rng(self.seed).normal(0, 0.01, matrix.shape)
        return Weights(self.gain * np.roll(matrix, self.shifted, axis=1), self.squash)


class ClaimsLargeScale(LeastSquares):
    large_scale = True

    def fit(self, examples, code, jobs):
        return Weights(examples.x.T @ code[examples.y])


class ClaimsMissing(LeastSquares):
    handles_missing = True


class Remembers(se.RowTransform):
    def fit(self, examples):
        self.spread = examples.x.std(axis=0)
        return Weights(np.diag(1 / self.spread))


class Picky(se.RowTransform):
    width: int = 5

    @cached_property
    def identity(self):
        return np.eye(self.width)

    def fit(self, examples):
        if examples.x.shape[1] != self.width:
            raise se.InputError(f"it needs {self.width} features")
        return Weights(self.identity)


class PickyWithTrial(Picky):
    trial_options: ClassVar = {"width": 8}


class Onset(se.SegmentExtractor):
    context_seconds: float = 0.01

    def segments(self, xp, audio, segments, rate):
        return energy(xp, xp.windows(audio, segments[:, 0] - rate // 100, rate // 50))


class Position(se.SegmentExtractor):
    def segments(self, xp, audio, segments, rate):
        return xp.astype(segments, xp.float32)


class Previous(se.FrameTransform):
    context_frames: tuple[int, int] = (1, 0)

    def apply(self, xp, frames):
        return xp.gather(frames, xp.maximum(xp.arange(xp.length(frames)) - 1, 0))


class WholeFileMean(se.FrameTransform):
    context_frames = None

    def apply(self, xp, frames):
        return frames - xp.mean(frames, axis=0, keepdims=True)


class Unpooled(se.Pooling):
    def pool(self, xp, tracks):
        return tracks


class DividesByCount(se.SpeakerTransform):
    size, passes = 1, 1

    def fit(self, examples):
        return self

    def terms(self, xp, x, speaker):
        return xp.ones_like(x[:, :1])

    def apply(self, xp, x, speaker):
        return x / speaker

    def sufficiency(self, xp, speaker):
        return xp.concat([speaker, speaker])


class Careless(se.Reader):
    def read(self, path):
        return se.Corpus([se.Segment(se.Recording(path, path.read_text("utf-8").split()[1]))])


class Greedy(se.Reader):
    @classmethod
    def recognises(cls, path):
        return True

    def read(self, path):
        raise se.InputError(f"{path}: not mine")


class Nosy(Greedy):
    @classmethod
    def recognises(cls, path):
        return path.read_text("utf-8").startswith("#")


class Required(LeastSquares):
    rounds: int


class Named(LeastSquares):
    name: str = "mine"


class Bare(se.Extractor):
    pass


def with_random_signs(matrix):
    return np.tile(matrix, 20) * np.random.default_rng().choice([-1, 1], 20 * len(matrix))


def by_backend(xp, scores, signs):
    return xp.matmul(scores, signs) + (0.0 if isinstance(scores, np.ndarray) else 1.0)


BROKEN = [
    ("options", Required, "rounds: this key is required"),
    ("options", LeastSquares(gain="high"), "gain: should be a valid number"),
    ("options", Named, "rename that option"),
    ("runs", Bare, "subclass FrameExtractor"),
    ("runs", Picky, "it needs 5 features.*trial_options"),
    ("runs", ClaimsLargeScale, r"line \d+, `return Weights.*LazyRows"),
    ("runs", frames(lambda xp, x: xp.log2(x)), "xp has no 'log2'. Did you mean"),
    ("shape", frames(lambda xp, x: xp.sum(x * x, axis=1)), r"\[n, features\], with keepdims"),
    ("shape", frames(lambda xp, x: energy(xp, x) > 0), "returns bool"),
    ("shape", frames(lambda xp, x: xp.matmul(x, x.T)), "width of its result changes"),
    ("shape", decoder(lambda xp, scores, signs: scores), r"return \[n, 4\]"),
    ("shape", Unpooled, r"\[12, 16, 3\]"),
    ("shape", code(lambda matrix: np.abs(matrix)), r"both a \+1 and a -1"),
    ("state", Remembers, "return that from fit"),
    ("determinism", LeastSquares(seed=None), "seed option"),
    ("determinism", code(with_random_signs), "seed"),
    ("inputs", frames(scaled_in_place), r"not x \*= y"),
    ("finite", frames(lambda xp, x: xp.log(energy(xp, x))), "on digital silence; floor"),
    ("finite", decoder(lambda xp, s, signs: xp.matmul(xp.exp(s) - xp.exp(-s), signs)), "hundreds"),
    ("finite", ClaimsMissing, "missing values"),
    ("finite", DividesByCount, "statistics of zeros"),
    ("sign", decoder(lambda xp, s, signs: -xp.matmul(s, signs)), "negate the result"),
    ("sign", decoder(lambda xp, s, signs: xp.matmul(s, np.roll(signs, 1, 1))), "do not decode"),
    ("sign", LeastSquares(gain=-1), "negate them"),
    ("sign", LeastSquares(squash=True), "turn a probability"),
    ("sign", LeastSquares(shifted=True), r"column \d does not tell"),
    ("batch", frames(lambda xp, x: energy(xp, x) - xp.mean(energy(xp, x))), "other rows"),
    ("context", Onset(context_seconds=0), "context_seconds"),
    ("context", Position, "place in the file"),
    ("context", Previous(context_frames=(0, 1)), "context_frames"),
    ("context", WholeFileMean, "1500 frames"),
    ("export", frames(lambda xp, x: np.abs(np.fft.rfft(x))), r"plain NumPy.*line \d+.*rfft"),
    ("export", frames(lambda xp, x: x.mean(axis=1, keepdims=True)), "not array methods"),
    ("export", frames(lambda xp, x: xp.reshape(x, (len(x), -1))), "xp.length"),
    ("export", frames(lambda xp, x: x[:]), "write every axis"),
    ("export", frames(lambda xp, x: x[:, np.arange(2)]), "xp.gather"),
    ("export", frames(lambda xp, x: xp.where(x > 0, 1.0, 0.0)), "xp.constant"),
    ("export", frames(lambda xp, x: xp.concat([x, x], 1)), "axis by keyword"),
    ("export", frames(lambda xp, x: xp.sum(x > 0, axis=1)[:, None] / 2), "xp.astype"),
    ("export", frames(lambda xp, x: x if xp.max(x) < 9 else -x), "cannot branch"),
    ("export", decoder(lambda xp, scores, signs: scores @ signs), "write xp.matmul"),
    ("export", decoder(by_backend), "ONNX and NumPy give different results"),
    ("recognition", Greedy, "claims random bytes"),
    ("recognition", Nosy, "return False"),
    ("refusal", Careless, "raise InputError"),
]


@pytest.mark.parametrize(("rule", "plugin", "advice"), BROKEN, ids=[case[0] for case in BROKEN])
def test_a_broken_plugin_fails_its_rule_with_advice(rule, plugin, advice):
    with pytest.raises(AssertionError, match=rf"conform:\n\[{rule}\] [^\n]*{advice}[^\n]*$"):
        assert_conforms(plugin, export=rule == "export")


@pytest.mark.parametrize(
    "plugin",
    [frames(energy), code(np.copy), LeastSquares, PickyWithTrial, Onset, Previous],
)
def test_the_sound_originals_pass(plugin):
    assert check_plugin(plugin) == []


def test_scipy_is_an_obstacle_to_export_and_to_nothing_else():
    plugin = decoder(lambda xp, scores, signs: xp.matmul(scipy.special.erf(scores), signs))
    assert "plain NumPy or SciPy" in export_problem(plugin)
    assert check_plugin(plugin, export=False) == []


@pytest.mark.parametrize(
    "plugin",
    [
        decoder(lambda xp, scores, signs: xp.matmul(scores, signs)),
        Picky(),
        frames(lambda xp, x: xp.matmul(x, np.ones((1103, 2)))),
        Careless(),
    ],
    ids=["exports", "refuses toy data", "crashes on toy data", "is never traced"],
)
def test_no_obstacle_is_reported_without_evidence(plugin):
    assert export_problem(plugin) is None


def test_export_is_judged_with_a_code_that_the_decoder_accepts():
    class OnlyBinary(se.Decoder):
        def check(self, code):
            if not code.all():
                raise se.InputError("no zeros")

        def decode(self, xp, scores, code):
            return np.tanh(scores) @ code.T

    assert "plain NumPy" in export_problem(OnlyBinary())
