"""The rules for writers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from ..base.arrays import Floats
from ..base.columns import Block
from ..base.scratch import scratch_folder
from ..host.protocols import Predictions, Writer
from ..host.records import Recording, Segment, Utterance
from . import toy

RATE = 16_000
TIMES = np.array([[0.1, 0.3], [0.3, 0.45]])


@dataclass
class _ToyPredictions(Predictions):
    """Two segments in each recording, of the classes from ``first`` on."""

    first: int

    def table(self) -> tuple[list[str], Iterator[Block]]:
        header = ["audio", "start", "end", "predicted", *(f"p_{name}" for name in self.classes)]
        predicted = self.classes[self.first : self.first + 2]
        blocks: list[Block] = [
            [[r.name] * 2, TIMES, predicted, self._shares()] for r in self.recordings
        ]
        return header, iter(blocks)

    def utterances(self) -> Iterator[Utterance]:
        for recording, name in self.recordings.items():
            own = zip(TIMES.tolist(), self.classes[self.first :], strict=False)
            segments = tuple(Segment(recording, start, end, label) for (start, end), label in own)
            yield Utterance(recording, 0.0, 0.5, segments=segments, id=name)

    def log_likelihoods(self) -> Iterator[tuple[str, Floats]]:
        return ((name, np.log(self._shares())) for name in self.recordings.values())

    def _shares(self) -> Floats:
        return 0.1 + 0.6 * np.eye(len(self.classes), dtype=np.float32)[self.first : self.first + 2]


def writer_problems(plugin: Writer) -> Iterator[tuple[str, str]]:
    for names in (["one"], ["one", "two"]):
        with scratch_folder() as folder:
            recordings = {Recording(folder / f"{n}.wav", f"{n}.wav"): n for n in names}
            for recording in recordings:
                soundfile.write(recording.path, np.zeros(RATE // 2), RATE)
            tries = [_ToyPredictions(list(toy.CLASSES), recordings, first) for first in (0, 0, 1)]
            first, again, other = (
                _written(plugin, each, folder, n) for n, each in enumerate(tries)
            )
            if any((folder / "out").iterdir()):
                yield "files", "write: it writes to out itself; write each path to files[path]"
            elif not first:
                yield "files", "write: it writes none of the files that paths lists"
            elif first != again:
                yield "determinism", "write: the same predictions give different files"
            elif first == other:
                yield "content", "write: the files are the same whatever was predicted"


def _written(plugin: Writer, predictions: Predictions, folder: Path, number: int) -> list[bytes]:
    out = folder / "out" / "predicted.out"
    out.parent.mkdir(exist_ok=True)
    paths = plugin.paths(out, predictions)
    files = {path: folder / f"{number}-{index}{path.suffix}" for index, path in enumerate(paths)}
    plugin.write(predictions, out, files)
    return [file.read_bytes() for file in files.values() if file.exists()]
