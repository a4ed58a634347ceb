"""Predictions as CSV, Praat TextGrid, CTM and Kaldi archives."""

import itertools
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..base.columns import Block, blocks_of, named, write_csv
from ..base.outputs import atomic, write_text
from ..corpus.audio import audio_info
from ..corpus.utterances import recording_ids
from ..host.records import Recording
from .results import Predicted


def write_table(
    out: Path | None,
    results: Iterable[Predicted],
    classes: list[str],
    labelled: bool,
    channels: bool,
) -> None:
    def blocks() -> Iterator[Block]:
        for result in results:
            channel = result.recording.channel
            for part in blocks_of(len(result.times)):
                times = result.times[part].round(6)
                yield [
                    [result.recording.name] * len(times),
                    times,
                    named(classes, result.classes[part]),
                    result.values[part].astype(float).round(6),
                    *([result.labels[part]] if labelled and result.labels else []),
                    *[[None if channel is None else str(channel + 1)] * len(times)] * channels,
                ]

    header = ["audio", "start", "end", "predicted", *(f"p_{name}" for name in classes)]
    write_csv(out, [*header, *["label"] * labelled, *["channel"] * channels], blocks())


def textgrid_paths(out: Path, recordings: list[Recording]) -> dict[Recording, Path]:
    """``out`` itself for one recording; for several, a folder named after it."""
    if len(recordings) == 1:
        return {recordings[0]: out}
    names = recording_ids(recordings)
    return {
        r: out.with_suffix("") / f"{name}.TextGrid"
        for r, name in zip(recordings, names, strict=True)
    }


def write_textgrids(
    paths: dict[Recording, Path], results: Iterable[Predicted], classes: list[str]
) -> None:
    for recording, parts in itertools.groupby(results, lambda result: result.recording):
        intervals = [
            (*span, classes[k])
            for part in parts
            for span, k in zip(part.times.tolist(), part.classes.tolist(), strict=True)
        ]
        seconds = audio_info(recording.path).seconds
        write_text(paths[recording], _textgrid(sorted(intervals), seconds))


def _textgrid(intervals: list[tuple[Any, ...]], seconds: float) -> str:
    """Praat's long text form. Intervals that overlap go to further tiers."""
    tiers: list[list[tuple[Any, ...]]] = []
    for start, end, text in intervals:
        tier = next((tier for tier in tiers if tier[-1][1] <= start), None)
        if tier is None:
            tiers.append(tier := [(0.0, 0.0, "")])
        tier += [(tier[-1][1], start, ""), (start, end, text)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [
        "xmin = 0",
        f"xmax = {seconds}",
        "tiers? <exists>",
        f"size = {len(tiers)}",
        "item []:",
    ]
    for number, tier in enumerate(tiers, 1):
        spans = [span for span in [*tier, (tier[-1][1], seconds, "")] if span[1] > span[0]]
        name = "phones" if number == 1 else f"overlap {number - 1}"
        lines += [
            f"    item [{number}]:",
            '        class = "IntervalTier"',
            f'        name = "{name}"',
        ]
        lines += [
            "        xmin = 0",
            f"        xmax = {seconds}",
            f"        intervals: size = {len(spans)}",
        ]
        for index, (start, end, text) in enumerate(spans, 1):
            quoted = text.replace('"', '""')
            lines += [f"        intervals [{index}]:", f"            xmin = {start}"]
            lines += [f"            xmax = {end}", f'            text = "{quoted}"']
    return "\n".join(lines) + "\n"


def write_ctm(out: Path, results: Iterable[Predicted], classes: list[str]) -> None:
    """Keyed by utterance, with times from its start, as Kaldi writes them."""
    symbols = _symbols(classes)
    with atomic(out) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        for result in results:
            channel = (result.recording.channel or 0) + 1
            times = (result.times - result.origin).round(3).tolist()
            for (start, end), index in zip(times, result.classes.tolist(), strict=True):
                file.write(
                    f"{result.key} {channel} {start:.3f} {end - start:.3f} {symbols[index]}\n"
                )


def kaldi_paths(out: Path) -> list[Path]:
    """The archive, its index and its symbol table."""
    return [out, out.with_suffix(".scp"), out.with_suffix(".phones.txt")]


def write_ark(out: Path, results: Iterable[Predicted], classes: list[str]) -> None:
    """Binary float matrices. Symbol ``k + 1`` is column ``k``, because 0 is epsilon in OpenFst."""
    _, scp, table = kaldi_paths(out)
    index = {}
    with atomic(out) as temporary, temporary.open("wb") as file:
        for result in results:
            file.write(f"{result.key} ".encode())
            index[result.key] = file.tell()
            shape = result.values.shape if len(result.values) else (0, 0)
            file.write(b"\0BFM " + struct.pack("<bibi", 4, shape[0], 4, shape[1]))
            file.write(result.values.astype("<f4").tobytes())
    write_text(scp, "".join(f"{key} {out.absolute()}:{index[key]}\n" for key in sorted(index)))
    write_text(
        table, "".join(f"{name} {k}\n" for k, name in enumerate(["<eps>", *_symbols(classes)]))
    )


def _symbols(classes: list[str]) -> list[str]:
    """These formats end a field at white space."""
    return [re.sub(r"\s", "_", name) for name in classes]
