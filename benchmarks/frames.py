"""The two frame recipes on EmoDB: error, calibration, run time and the speed of their models."""

import csv
import os
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import soundfile

import speechecoc as se

from .emodb import RATE, TEST_SPEAKERS, folder, phones_of
from .timing import best_of, print_table

RECIPES = ("phone-frames", "phone-frames-streaming")
TEST_SENTENCES = ("a01", "a04", "b03")
HEADER = (
    *("recipe", "frames tested", "error, %", "calibration error, %", "phone error, %"),
    *("run, s", "model, MB", "look-ahead, ms", "whole files, x real time"),
    "100 ms chunks, x real time",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        print("Test speakers 12 and 14, saying the sentences of training:\n")
        print_table(HEADER, (unseen_speakers(recipe, work / recipe) for recipe in RECIPES))
        print("Their sentences a01, a04 and b03, which no training speaker says:\n")
        manifest = write_manifest(work / "unseen.csv")
        print_table(HEADER[:5], (tested(recipe, manifest) for recipe in RECIPES))
        print("The default test:\n")
        print_table(HEADER[:5], (tested(recipe, folder()) for recipe in RECIPES))


def unseen_speakers(recipe: str, work: Path) -> list[Any]:
    settings = {"evaluation.test_speakers": TEST_SPEAKERS, "evaluation.hold_out": ["speaker"]}
    with patch.dict(os.environ, SPEECHECOC_CACHE=str(work / "empty-cache")):
        start = time.perf_counter()
        metrics = se.run(recipe, folder(), settings=settings, out=work / "run", jobs=2).metrics
        seconds = time.perf_counter() - start
    return [recipe, *_errors(metrics), seconds, *model_figures(work / "run" / "model.onnx")]


def tested(recipe: str, corpus: Path) -> list[Any]:
    return [recipe, *_errors(se.run(recipe, corpus, jobs=2).metrics)]


def model_figures(path: Path) -> list[Any]:
    """Size, look-ahead and speeds, on one thread, from samples to likelihoods."""
    model = se.Model(path, threads=1)
    files = sorted((folder() / TEST_SPEAKERS[0]).glob("*.flac"))
    utterances = [soundfile.read(file, dtype="float32")[0] for file in files]
    duration = sum(map(len, utterances)) / RATE
    whole, _ = best_of(lambda: [model.classify_frames(audio, RATE) for audio in utterances])
    megabytes = path.stat().st_size / 1e6
    if not model.metadata["streams"]:
        return [megabytes, "the utterance", duration / whole, "-"]

    def stream_all() -> None:
        # One unbroken stream, so that nearly every chunk carries its full left context.
        stream = model.stream(RATE)
        for audio in utterances:
            for first in range(0, len(audio), RATE // 10):
                stream.feed(audio[first : first + RATE // 10])
        stream.flush()

    look_ahead_ms = 1000 * model.metadata["look_ahead_seconds"]
    return [megabytes, look_ahead_ms, duration / whole, duration / best_of(stream_all)[0]]


def write_manifest(path: Path) -> Path:
    """A split in which training and test share neither a speaker nor a sentence."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["audio", "start", "end", "label", "speaker", "split"])
        for audio in sorted(folder().resolve().glob("*/*.flac")):
            speaker, sentence = audio.stem[:2], audio.stem[2:5]
            if (speaker in TEST_SPEAKERS) != (sentence in TEST_SENTENCES):
                continue
            split = "test" if speaker in TEST_SPEAKERS else "train"
            ends, phones = phones_of(audio.with_suffix(".TextGrid"))
            for start, end, phone in zip([0.0, *ends[:-1]], ends, phones, strict=True):
                if phone:
                    writer.writerow([audio, start, end, phone, speaker, split])
    return path


def _errors(metrics: dict[str, Any]) -> list[Any]:
    shares = (metrics[key] for key in ("error", "calibration_error", "phone_error"))
    return [f"{metrics['tested']:,}", *(100 * share for share in shares)]
