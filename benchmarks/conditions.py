"""Errors on unheard speakers through other microphones, lines, rooms and noises.

``python -m benchmarks.conditions RECIPE...`` runs only some recipes. A file is taken for the
shipped recipe of the same name, so that a changed or an older one can be compared.
"""

import csv
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile

import speechecoc as se

from .degrading import CHANGES, Audio, padded
from .emodb import TEST_SPEAKERS
from .timing import data_folder, print_table

CONFIDENT = 0.9
TIMIT_SPEAKERS = ["dr2-faem0", "dr4-maeb0", "dr6-fapb0", "dr8-mbcg0"]


class Padding(NamedTuple):
    seconds: float
    """Before and after together."""
    tone: bool


class Case(NamedTuple):
    corpus: str
    settings: dict[str, object]
    paddings: dict[str, Padding]


def cases() -> dict[str, Case]:
    with (data_folder() / "hillenbrand/segments.csv").open(encoding="utf-8") as file:
        first_fold = sorted({row["speaker"] for row in csv.DictReader(file) if row["fold"] == "0"})
    key = "evaluation.test_speakers"
    vowels = Case("hillenbrand/segments.csv", {key: first_fold}, {})
    around_words = {
        "in 2 s of room tone": Padding(2, tone=True),
        "in 30 s of room tone": Padding(30, tone=True),
        "in 30 s of zeros": Padding(30, tone=False),
    }
    around_sentences = {"in 2 s of zeros": Padding(2, tone=False)}
    return {
        "vowels": vowels,
        "vowels-formants": vowels,
        "words": Case("fsdd", {key: ["theo", "yweweler"]}, around_words),
        "phone-frames-streaming": Case("emodb", {key: TEST_SPEAKERS}, around_sentences),
        "phone-frames": Case(
            "timit-sample", {key: TIMIT_SPEAKERS, "labels.map": "timit39"}, around_sentences
        ),
    }


def main(recipes: Sequence[str] = ()) -> None:
    known = cases()
    for recipe in recipes or known:
        case = known[Path(recipe).stem.removesuffix("-pretrained")]
        settings = case.settings | {"evaluation.hold_out": ["speaker"]}
        with tempfile.TemporaryDirectory() as work:
            start, out = time.process_time(), Path(work) / "run"
            result = se.run(recipe, data_folder() / case.corpus, settings=settings, out=out, jobs=1)
            print(f"`{recipe}` on {case.corpus}, {time.process_time() - start:.0f} CPU seconds:\n")
            model = se.Model(out / "model.onnx", threads=1)
        header = ["condition", "error, %", "added", f"wrong with over {CONFIDENT}, %"]
        print_table(header, rows(model, case, result.predictions))


def rows(model: se.Model, case: Case, tested: pd.DataFrame) -> Iterator[list[object]]:
    """``tested`` has the recording, times and label of each segment or frame."""
    corpus = data_folder() / case.corpus
    folder = corpus if corpus.is_dir() else corpus.parent
    recordings = [
        (*soundfile.read(folder / str(name)), own[["start", "end"]].to_numpy(), own.label)
        for name, own in tested.groupby("audio", observed=True)
    ]
    errors = {}
    for name in [*CHANGES, *case.paddings]:
        rng, wrong, confident = np.random.default_rng(0), [], []
        for audio, rate, times, labels in recordings:
            if name in CHANGES:
                found = _probabilities(model, CHANGES[name](audio, rate, rng), rate, times)
            else:
                found = _when_padded(model, audio, rate, times, case.paddings[name], rng)
            wrong += list(np.array(model.labels)[found.argmax(axis=1)] != labels.to_numpy(str))
            confident += list(found.max(axis=1) > CONFIDENT)
        errors[name] = np.mean(wrong)
        shares = errors[name], errors[name] - errors["clean"], np.mean(np.array(wrong) & confident)
        yield [name, *(f"{100 * share:.1f}" for share in shares)]


def _when_padded(
    model: se.Model, audio: Audio, rate: int, times: Audio, pad: Padding, rng: np.random.Generator
) -> se.Floats:
    """Frames are in the middle. A word is anywhere, and the model is not told where."""
    samples, frames = round(pad.seconds * rate), model.metadata["task"] == "frames"
    before = samples // 2 if frames else int(rng.integers(samples))
    audio = padded(audio, before, samples - before, pad.tone, rng)
    times = times + before / rate if frames else np.array([[0, len(audio) / rate]])
    return _probabilities(model, audio, rate, times)


def _probabilities(model: se.Model, audio: Audio, rate: int, times: Audio) -> se.Floats:
    facts = model.metadata
    if facts["task"] == "segments":
        return model.classify_segments(audio, rate, times)["probabilities"]
    starts = times.mean(axis=1) * model.rate - facts["window_samples"] / 2
    frames = np.round(starts / facts["hop_samples"]).astype(int)
    return model.classify_frames(audio, rate)["probabilities"][frames]


if __name__ == "__main__":
    main(sys.argv[1:])
