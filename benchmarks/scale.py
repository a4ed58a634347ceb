"""One hour of speech against ten, as thousands of short files and as one-hour files.

The audio is EmoDB's, repeated at slightly different levels so that the cache never helps.
"""

import csv
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

import speechecoc as se

from .commands import command
from .timing import data_folder, print_table

RATE = 16_000
HOURS = 10


def write_corpora(folder: Path) -> None:
    """``short-N.csv`` and ``long-N.csv`` for 1 and ``HOURS`` hours. Each hour has ten speakers."""
    owned: dict[se.Recording, list[se.Segment]] = {}
    for segment in se.make("reader", "textgrid").read(data_folder() / "emodb").segments:
        owned.setdefault(segment.recording, []).append(segment)
    sources = itertools.cycle([(se.read_audio(r, RATE), spans) for r, spans in owned.items()])
    rng = np.random.default_rng(0)
    rows: dict[str, list[list[Any]]] = {"short": [], "long": []}
    for hour in range(HOURS):
        with soundfile.SoundFile(folder / f"hour{hour}.wav", "w", RATE, 1) as whole:
            while (offset := whole.frames / RATE) < 3600:
                audio, spans = next(sources)
                audio = audio * rng.uniform(0.5, 0.9)
                name, speaker = f"{hour}-{whole.frames}.wav", f"{hour}-{offset // 360:.0f}"
                soundfile.write(folder / name, audio, RATE)
                whole.write(audio)
                for s in spans:
                    rows["short"].append([name, s.start, s.end, s.label, speaker])
                    rows["long"].append(
                        [
                            f"hour{hour}.wav",
                            offset + s.start,
                            offset + (s.end or 0),
                            s.label,
                            speaker,
                        ]
                    )
        for layout, table in rows.items() if hour + 1 in (1, HOURS) else ():
            with (folder / f"{layout}-{hour + 1}.csv").open(
                "w", encoding="utf-8", newline=""
            ) as file:
                csv.writer(file).writerows([["audio", "start", "end", "label", "speaker"], *table])


def timed(folder: Path, task: str, layout: str, hours: int, jobs: int = 2) -> tuple[float, float]:
    corpus, run = folder / f"{layout}-{hours}.csv", folder / "run"
    arguments = {
        "measure": ("measure", corpus, "--out", folder / "measured.csv"),
        "run": (
            "run",
            "phone-frames-streaming",
            "--data",
            corpus,
            "--out",
            run,
            "--set",
            "learner=linear",
            "--set",
            "augment.speeds=[]",
        ),
        "predict": ("predict", run / "model.onnx", corpus, "--out", folder / "phones.ctm"),
    }[task]
    with tempfile.TemporaryDirectory() as cache:
        return command(*arguments, "--overwrite", "--jobs", jobs, cache=Path(cache))


def _rows(folder: Path) -> Iterator[list[Any]]:
    for task, layout in itertools.product(("run", "predict", "measure"), ("short", "long")):
        one, one_peak = timed(folder, task, layout, 1)
        ten, peak = timed(folder, task, layout, HOURS)
        gain = "" if task == "run" else timed(folder, task, layout, HOURS, jobs=1)[0] / ten
        yield [f"`{task}`", layout, one, ten, ten / one, one_peak, peak, gain]


def main() -> None:
    header = [
        "Command",
        "Files",
        "1 h, s",
        "10 h, s",
        "Ratio",
        "1 h, GB",
        "10 h, GB",
        "Second core",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_corpora(Path(scratch))
        print_table(header, _rows(Path(scratch)))
