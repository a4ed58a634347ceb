"""Predictions in Kaldi's formats."""

import re
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

import numpy as np

import speechecoc as se


class Ctm(se.Writer):
    """A line for each segment or phone, keyed by utterance and timed from its start."""

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        symbols = {name: _symbol(name) for name in predictions.classes}
        with _text_file(files[out]) as file:
            for utterance in predictions.utterances():
                key = f"{utterance.id} {(utterance.recording.channel or 0) + 1}"
                times = np.array([(each.start, each.end) for each in utterance.segments], float)
                times = (times - utterance.start).round(3)
                for (start, end), segment in zip(times.tolist(), utterance.segments, strict=True):
                    symbol = symbols[str(segment.label)]
                    file.write(f"{key} {start:.3f} {end - start:.3f} {symbol}\n")


class Archive(se.Writer):
    """A frame model's log-likelihoods as binary matrices, with their index and symbol table."""

    def paths(self, out: Path, predictions: se.Predictions) -> list[Path]:
        return [out, out.with_suffix(".scp"), out.with_suffix(".phones.txt")]

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        archive, index, table = (files[path] for path in self.paths(out, predictions))
        offsets = {}
        with archive.open("wb") as file:
            for key, values in predictions.log_likelihoods():
                file.write(f"{key} ".encode(errors="surrogateescape"))
                offsets[key] = file.tell()
                rows, columns = values.shape if len(values) else (0, 0)
                file.write(b"\0BFM " + struct.pack("<bibi", 4, rows, 4, columns))
                file.write(values.astype("<f4").tobytes())
        with _text_file(index) as text:
            text.writelines(f"{key} {out.absolute()}:{offsets[key]}\n" for key in sorted(offsets))
        # Symbol k + 1 is column k, because 0 is epsilon in OpenFst.
        symbols = ["<eps>", *map(_symbol, predictions.classes)]
        with _text_file(table) as text:
            text.writelines(f"{name} {number}\n" for number, name in enumerate(symbols))


def _text_file(path: Path) -> TextIO:
    """Kaldi takes bytes as they are, so a file name that is not UTF-8 keeps its own."""
    return path.open("w", encoding="utf-8", errors="surrogateescape", newline="\n")


def _symbol(name: str) -> str:
    """These formats end a field at white space."""
    return re.sub(r"\s", "_", name)
