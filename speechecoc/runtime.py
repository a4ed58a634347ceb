"""Runs a speechecoc model, on whole input or on a stream.

This file stands alone and may be copied into any program. It needs numpy and onnxruntime, and
soxr for audio that is not at the model's rate.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

FORMAT = 2
"""The newest model format that this file reads."""

LEAST_KNOWN = 0.5
"""Where the output ``known`` is lower, the input is none of the classes."""

# Resampling and lossy codecs overshoot 1 a little; the int16 scale reaches 32,767.
LOUDEST_SAMPLE = 8.0

# The metadata of each task that is a whole number, and its least value.
WHOLE_NUMBERS = {
    "table": {},
    "segments": {"sample_rate": 1, "context_samples": 0},
    "frames": {"sample_rate": 1, "window_samples": 1, "hop_samples": 1}
    | {"left_context_frames": 0, "look_ahead_frames": 0},
}

Outputs = dict[str, NDArray[Any]]


class ModelError(ValueError):
    """The model, or what was given to it, cannot be used."""


class Model:
    """A model from its file or its bytes. ``threads`` is onnxruntime's; 0 means every core."""

    def __init__(self, source: str | PathLike[str] | bytes, threads: int = 0) -> None:
        name = "the model" if isinstance(source, bytes) else str(source)
        content = source if isinstance(source, bytes) else Path(source).read_bytes()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        try:
            self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class.
            raise ModelError(f"{name} is damaged, or not an ONNX file: {error}") from None
        try:
            self.metadata = json.loads(
                self.session.get_modelmeta().custom_metadata_map["speechecoc"]
            )
            newer = self.metadata["format"] > FORMAT
        except (KeyError, TypeError, ValueError):
            raise ModelError(f"{name} is an ONNX file, but not a speechecoc model") from None
        if newer:
            raise ModelError(
                f"{name} has format {self.metadata['format']}, and this speechecoc reads up to "
                f"{FORMAT}: upgrade it"
            )
        self._outputs = [output.name for output in self.session.get_outputs()]
        try:
            self._check_metadata()
        except (KeyError, TypeError, ValueError) as error:
            what = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ModelError(
                f"{name} is damaged: its metadata does not fit its graph: {what}"
            ) from None
        self.has_known = "known" in self._outputs
        self.labels: list[str] = self.metadata["labels"]
        self.rate: int = self.metadata["sample_rate"]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> Outputs:
        """The graph's outputs for exactly these inputs."""
        return dict(zip(self._outputs, self.session.run(None, dict(inputs)), strict=True))

    def classify_rows(self, features: ArrayLike) -> Outputs:
        """``[n, columns]`` for a table model."""
        self._require("table")
        return self.run({"features": np.asarray(features, np.float32)})

    def classify_segments(
        self, audio: ArrayLike, rate: int, segments: ArrayLike, speaker: ArrayLike | None = None
    ) -> Outputs:
        """``segments`` are ``[n, 2]`` in seconds. ``speaker`` comes from ``speaker_statistics``."""
        inputs = self._segment_inputs(audio, rate, segments)
        if ("speaker" in self.metadata) != (speaker is not None):
            need = "needs" if speaker is None else "takes no"
            raise ModelError(f"this model {need} speaker statistics")
        if speaker is not None:
            inputs["speaker"] = np.asarray(speaker, np.float32)
            self.require_sufficient(inputs["speaker"])
        return self.run(inputs)

    def speaker_statistics(
        self, recordings: Iterable[tuple[ArrayLike, int, ArrayLike]]
    ) -> NDArray[Any]:
        """The statistics of one speaker, from their ``(audio, rate, segments)``; no labels."""
        batches = [self._segment_inputs(*recording) for recording in recordings]
        return self.accumulate_speaker(
            lambda known: [
                self.run(batch | {"speaker": known})["speaker_terms"] for batch in batches
            ]
        )

    def accumulate_speaker(
        self, terms: Callable[[NDArray[Any]], list[NDArray[Any]]]
    ) -> NDArray[Any]:
        """The same, given a function from the statistics so far to batches of ``speaker_terms``."""
        statistics = np.zeros(self.metadata["speaker"]["size"], np.float32)
        for _ in range(self.metadata["speaker"]["passes"]):
            sums = [batch.sum(axis=0, dtype=np.float64) for batch in terms(statistics)]
            statistics = sum(sums, np.zeros(len(statistics))).astype(np.float32)
        self.require_sufficient(statistics)
        return statistics

    def require_sufficient(self, speaker: NDArray[Any]) -> None:
        nothing: Outputs = {
            "audio": np.zeros(0, np.float32),
            "segments": np.zeros((0, 2), np.int64),
        }
        amount, breadth = self.run(nothing | {"speaker": speaker})["speaker_sufficiency"]
        if not amount >= 1:
            raise ModelError(f"too few tokens to normalise this speaker: {amount:.0%} of the need")
        if not breadth >= 1:
            raise ModelError("too narrow a mix of vowels to normalise this speaker")

    def classify_frames(self, audio: ArrayLike, rate: int) -> Outputs:
        """Every frame of one utterance."""
        self._require("frames")
        return self.run({"audio": self._resampled(audio, rate)})

    def stream(self, rate: int) -> "Stream":
        """A stream of audio at ``rate``."""
        self._require("frames")
        if not self.metadata["streams"]:
            raise ModelError(
                "this model needs the whole utterance, so it cannot stream; "
                "train one with the phone-frames-streaming recipe"
            )
        return Stream(self, rate)

    def require_band(self, rate: int) -> None:
        heard = min(self.rate, 2 * self.metadata.get("band_hz", self.rate))
        if rate < heard:
            raise ModelError(
                f"sampled at {rate} Hz, so the band from {rate // 2} to {heard / 2:.0f} Hz that "
                f"the model uses is missing; train with --set sample_rate={rate}"
            )

    def _check_metadata(self) -> None:
        facts, session = self.metadata, self.session
        shapes = {each.name: each.shape for each in session.get_inputs() + session.get_outputs()}
        task = "table" if "features" in shapes else "segments" if "segments" in shapes else "frames"
        classes = shapes["probabilities"][1]
        labels = facts["labels"]
        fits = {
            "task": facts["task"] == task,
            "labels": len({each for each in labels if isinstance(each, str)})
            == len(labels)
            == classes,
            "priors": np.shape(facts["priors"]) == (classes,),
            "label_rules": isinstance(facts["label_rules"], dict),
            "speaker": "speaker" in facts and facts["speaker"]["passes"] > 0,
        }
        fits["speaker"] = shapes.get("speaker") == (
            [facts["speaker"]["size"]] if fits["speaker"] else None
        )
        for key, least in WHOLE_NUMBERS[task].items():
            fits[key] = isinstance(facts[key], int) and facts[key] >= least
        if task == "table":
            fits["columns"] = len(facts["columns"]) == shapes["features"][1]
            fits["categories"] = set(facts["categories"]) <= set(facts["columns"])
        if task == "frames":
            fits["log_transitions"] = np.shape(facts["log_transitions"]) == (classes, classes)
            fits["acoustic_scale"] = facts["acoustic_scale"] > 0
            fits["hop_samples and window_samples"] = all(fits.values()) and self._frames_fit()
        if wrong := [key for key, fit in fits.items() if not fit]:
            raise ValueError(f"see {wrong[0]}")

    def _frames_fit(self) -> bool:
        """Whether the graph's second and third frames come with the samples that they should."""
        size, hop = self.metadata["window_samples"], self.metadata["hop_samples"]
        lengths = [size + hop - 1, size + hop, size + 2 * hop - 1, size + 2 * hop]
        silences = (np.zeros(length, np.float32) for length in lengths)
        return [len(self.run({"audio": each})["label"]) for each in silences] == [1, 2, 2, 3]

    def _require(self, task: str) -> None:
        if self.metadata["task"] != task:
            raise ModelError(f"this is a model of {self.metadata['task']}, not of {task}")

    def _resampled(self, audio: ArrayLike, rate: int) -> NDArray[Any]:
        self.require_band(rate)
        if rate == self.rate:
            return _samples(audio)
        import soxr

        return soxr.resample(_samples(audio), rate, self.rate)

    def _segment_inputs(self, audio: ArrayLike, rate: int, segments: ArrayLike) -> Outputs:
        self._require("segments")
        samples = self._resampled(audio, rate)
        bounds = np.round(np.asarray(segments, float).reshape(-1, 2) * self.rate)
        start, end = bounds.T
        if not np.all((start >= 0) & (start < end) & (end <= len(samples) + 0.02 * self.rate)):
            raise ModelError(
                "segments must be in seconds, within the audio, and end after they start"
            )
        return {"audio": samples, "segments": bounds.astype(np.int64)}


class Stream:
    """Frames as soon as their look-ahead has arrived. Joined, they equal the whole file's."""

    def __init__(self, model: Model, rate: int) -> None:
        model.require_band(rate)
        self._model, self._rate = model, rate
        self._size, self._hop = model.metadata["window_samples"], model.metadata["hop_samples"]
        self._nothing = model.run({"audio": np.zeros(0, np.float32)})
        self._reset()

    def feed(self, chunk: ArrayLike) -> Outputs:
        """Add samples, and get the frames that are now ready: often none."""
        self._append(_samples(chunk), last=False)
        return self._emit(self._whole_frames() - self._model.metadata["look_ahead_frames"])

    def flush(self) -> Outputs:
        """End the utterance and get its last frames. The next ``feed`` starts another."""
        self._append(np.zeros(0, np.float32), last=True)
        outputs = self._emit(max(self._whole_frames(), min(self._received, 1)))
        self._reset()
        return outputs

    def _reset(self) -> None:
        self._audio: NDArray[Any] = np.zeros(0, np.float32)
        self._received = 0  # samples, at the model's rate
        self._first = 0  # the frame at which the kept audio begins
        self._done = 0  # frames returned
        self._resampler = None
        if self._rate != self._model.rate:
            import soxr

            self._resampler = soxr.ResampleStream(self._rate, self._model.rate, 1)

    def _append(self, samples: NDArray[Any], last: bool) -> None:
        if self._resampler is not None:
            samples = self._resampler.resample_chunk(samples, last=last)
        self._audio = np.concatenate([self._audio, samples])
        self._received += len(samples)

    def _whole_frames(self) -> int:
        return max(0, 1 + (self._received - self._size) // self._hop)

    def _emit(self, ready: int) -> Outputs:
        if ready <= self._done:
            return dict(self._nothing)
        wanted = np.array([self._done, ready], np.int64) - self._first
        outputs = self._model.run({"audio": self._audio, "frames": wanted})
        first = max(0, ready - self._model.metadata["left_context_frames"])
        first = min(first, self._received // self._hop)
        self._audio = self._audio[(first - self._first) * self._hop :]
        self._first, self._done = first, ready
        return outputs


def _samples(audio: ArrayLike) -> NDArray[Any]:
    """Mono float32 in [-1, 1], from floats on that scale or from int16."""
    samples = np.asarray(audio)
    if samples.ndim != 1:
        raise ModelError(f"audio must be one channel, [samples], not {samples.shape}")
    if samples.dtype == np.int16:
        return samples.astype(np.float32) / 32768
    if samples.dtype.kind != "f":
        raise ModelError(f"audio must be floats or int16, not {samples.dtype}")
    peak = np.abs(samples).max(initial=0)
    if not np.isfinite(peak):
        raise ModelError("some samples are NaN or infinite")
    if peak > LOUDEST_SAMPLE:
        raise ModelError(
            f"samples reach {peak:.0f}, but floats must be in [-1, 1]: divide by 32768"
        )
    return np.ascontiguousarray(samples, np.float32)
