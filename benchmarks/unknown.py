"""What models make of input that is none of their classes, and of bare syllables."""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import speechecoc as se

from .emodb import TEST_SPEAKERS, folder
from .timing import print_table

RATE = 16_000
SOUNDS_PER_KIND = 40
UNHEARD_WORDS = ["2", "7"]
WORD_SPEAKERS = ["theo", "yweweler"]
HEADER = ("model", "input", "items", "unknown, %", "probability over 0.9, %")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        print_table(HEADER, (row for rows in (vowels, words, frames) for row in rows(work)))
        print(f"Bare /hVd/ files that are wrong, unknown or refused: {bare_syllables(work):.1%}")


def non_speech() -> Iterator[se.Floats]:
    """Seconds of silence, noise, hum, tones and clicks, made otherwise than training's."""
    rng, times = np.random.default_rng(1), np.arange(RATE) / RATE
    for level in np.geomspace(0.003, 0.5, SOUNDS_PER_KIND):
        white = rng.normal(0, level / 3, RATE)
        mains = rng.choice([50, 60]) * np.arange(1, 8, 2)[:, None]
        yield np.round(white * rng.integers(2) / level) / 32768
        yield white if rng.integers(2) else np.convolve(white, np.ones(8) / 8**0.5, "same")
        yield level * (np.sin(2 * np.pi * mains * times) * 50 / mains).sum(axis=0)
        yield level * np.sin(2 * np.pi * rng.uniform(200, 3500) * times)
        yield level * (np.arange(RATE) % rng.integers(800, 4000) == 400)


def vowels(work: Path) -> Iterator[list[Any]]:
    data = folder().parent
    speakers = pd.read_csv(data / "hillenbrand/segments.csv").query("fold == 4").speaker.unique()
    for corpus, tested in (("hillenbrand/segments.csv", list(speakers)), ("emodb", TEST_SPEAKERS)):
        name = f"`vowels`, {corpus.partition('/')[0]}"
        out = work / corpus.partition("/")[0]
        settings = {"evaluation.test_speakers": tested}
        own = se.run("vowels", data / corpus, settings=settings, out=out).predictions
        yield _row(name, "its own vowels", own)
        yield _non_speech_row(name, out / "model.onnx", 0.2)
        se.predict(
            out / "model.onnx", [folder() / s for s in TEST_SPEAKERS], out / "all.csv", select="all"
        )
        every = pd.read_csv(out / "all.csv", keep_default_na=False)
        vowel_labels = set(se.Model(out / "model.onnx").labels) if corpus == "emodb" else None
        if vowel_labels is None:
            se.predict(out / "model.onnx", [folder() / TEST_SPEAKERS[0]], out / "v.csv")
            vowel_labels = set(pd.read_csv(out / "v.csv").label)
        yield _row(name, "EmoDB's consonants", every[~every.label.isin({*vowel_labels, "sil"})])


def words(work: Path) -> Iterator[list[Any]]:
    """The other words are in no file that training reads."""
    manifests = {}
    for heard in (True, False):
        manifests[heard] = work / f"words-{heard}.csv"
        with manifests[heard].open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["audio", "label", "speaker"])
            for s in se.open_corpus(folder().parent / "fsdd").segments:
                if (s.label not in UNHEARD_WORDS) == heard and (
                    heard or s.speaker in WORD_SPEAKERS
                ):
                    writer.writerow([s.recording.path.absolute(), s.label, s.speaker])
    out, name = work / "words", "`words`, eight digits"
    settings = {"evaluation.test_speakers": WORD_SPEAKERS}
    yield _row(
        name,
        "its own words",
        se.run("words", manifests[True], settings=settings, out=out).predictions,
    )
    yield _non_speech_row(name, out / "model.onnx", 1.0)
    se.predict(out / "model.onnx", [manifests[False]], out / "others.csv")
    yield _row(name, "the two other digits", pd.read_csv(out / "others.csv"))


def frames(work: Path) -> Iterator[list[Any]]:
    name, settings = "`phone-frames-streaming`, emodb", {"evaluation.test_speakers": TEST_SPEAKERS}
    result = se.run("phone-frames-streaming", folder(), settings=settings, out=work / "frames")
    yield _row(name, "its own frames", result.predictions)
    model = se.Model(work / "frames" / "model.onnx")
    outputs = [model.classify_frames(sound, RATE) for sound in non_speech()]
    label, known, shares = (
        np.concatenate([o[key] for o in outputs]) for key in ("label", "known", "probabilities")
    )
    silent = label == model.labels.index("sil")
    table = pd.DataFrame({"known": known * ~silent, "probability": shares.max(axis=1) * ~silent})
    yield _row(name, "non-speech; silence counts as unknown", table)


def bare_syllables(work: Path) -> float:
    """With the model of ``vowels``, on the files of its test speakers."""
    tokens = pd.read_csv(work / "hillenbrand" / "predictions.csv")
    files = [folder().parent / "hillenbrand" / name for name in tokens.audio]
    se.predict(work / "hillenbrand" / "model.onnx", files, work / "bare.csv")
    found = pd.read_csv(work / "bare.csv")
    answers = dict(zip((Path(name).name for name in found.audio), found.predicted, strict=True))
    return float(
        np.mean([answers.get(f.name) != y for f, y in zip(files, tokens.label, strict=True)])
    )


def _non_speech_row(name: str, path: Path, seconds: float) -> list[Any]:
    model = se.Model(path)
    span = [[0.5 - seconds / 2, 0.5 + seconds / 2]]
    outputs = [model.classify_segments(sound, RATE, span) for sound in non_speech()]
    columns = [(each["known"][0], each["probabilities"].max()) for each in outputs]
    return _row(name, "non-speech", pd.DataFrame(columns, columns=["known", "probability"]))


def _row(model: str, what: str, table: pd.DataFrame) -> list[Any]:
    highest = table.filter(regex="^p_|^probability$").max(axis=1)
    return [model, what, len(table), 100 * (table.known < 0.5).mean(), 100 * (highest > 0.9).mean()]
