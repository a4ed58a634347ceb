"""One hour of speech against ten, as thousands of short files and as one-hour files.

The audio is EmoDB's, repeated at slightly different levels so that the cache never helps.
"""

import csv
import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

import speechecoc as se

from .commands import command
from .timing import data_folder, print_table

RATE = 16_000
HOURS = 10
STREAMING = "phone-frames-streaming"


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


def _tasks(folder: Path) -> dict[str, Callable[[Path], tuple[object, ...]]]:
    """Each command, given the corpus. The first trains the model of the second."""
    linear = ("--set", "learner=linear", "--set", "augment={}", "--out", folder / "linear")

    def predict(model: str, out: str) -> Callable[[Path], tuple[object, ...]]:
        return lambda data: ("predict", folder / model / "model.onnx", data, "--out", folder / out)

    return {
        "`run`, `linear`": lambda data: ("run", STREAMING, "--data", data, *linear),
        "`predict`, `linear`": predict("linear", "phones.ctm"),
        f"`predict`, `{STREAMING}`": predict(STREAMING, "phones.ctm"),
        "`predict`, `vowels`": predict("vowels", "vowels.csv"),
        "`measure`": lambda data: ("measure", data, "--out", folder / "measured.csv"),
    }


def _rows(folder: Path) -> Iterator[list[Any]]:
    for recipe in (STREAMING, "vowels"):
        command("run", recipe, "--data", data_folder() / "emodb", "--out", folder / recipe)
    for (name, task), layout in itertools.product(_tasks(folder).items(), ("short", "long")):
        hour, hours = ((*task(folder / f"{layout}-{n}.csv"), "--overwrite") for n in (1, HOURS))
        one, one_peak = command(*hour, "--jobs", 2)
        ten, peak = command(*hours, "--jobs", 2)
        gain = "" if hours[0] == "run" else command(*hours, "--jobs", 1)[0] / ten
        yield [name, layout, one, ten, ten / one, one_peak, peak, gain]


def main() -> None:
    header = ["command", "files", "1 h, s", "10 h, s", "ratio", "1 h, GB", "10 h, GB", "2nd core"]
    with tempfile.TemporaryDirectory() as scratch:
        write_corpora(Path(scratch))
        print_table(header, _rows(Path(scratch)))
