"""Each layout, from its path to checked segments: one short file, one long one, and many."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from speechecoc.corpus.checking import check_segments
from speechecoc.corpus.opening import open_corpus
from speechecoc.host.records import Corpus

from .timing import best_of, print_table

RATE = 1_000
"""Only the audio's headers are read, so it may as well be small."""
SIZES = ((1, 30), (1, 150_000), (5_000, 30))
"""Files, and the phones in each. A phone lasts 0.1 s."""


def _lines(form: str, phones: int, unit: float = 0.1, **more: str) -> str:
    return "".join(
        form.format(start=k * unit, end=(k + 1) * unit, label="aeiou"[k % 5], **more) + "\n"
        for k in range(phones)
    )


def _textgrid(phones: int) -> str:
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    head += f'0 {phones / 10} <exists> 1 "IntervalTier" "phones" 0 {phones / 10} {phones}\n'
    form = 'intervals [1]:\n xmin = {start:.1f}\n xmax = {end:.1f}\n text = "{label}"'
    return head + _lines(form, phones)


def _htk(phones: int) -> str:
    return _lines("{start:.0f} {end:.0f} {label}", phones, 1e6)


def _ctm(name: str, phones: int) -> str:
    return _lines("{name} 1 {start:.1f} 0.1 {label}", phones, name=name)


def _mfa(phones: int) -> str:
    return "Begin,End,Label,Type,Speaker\n" + _lines(
        "{start:.1f},{end:.1f},{label},phones,", phones
    )


def _elan(phones: int) -> str:
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{k}" TIME_VALUE="{100 * k}"/>' for k in range(phones + 1)
    )
    items = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{k}" TIME_SLOT_REF1="t{k}" '
        f'TIME_SLOT_REF2="t{k + 1}"><ANNOTATION_VALUE>{"aeiou"[k % 5]}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for k in range(phones)
    )
    tier = f'<TIER TIER_ID="phones">{items}</TIER>'
    return f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{tier}</ANNOTATION_DOCUMENT>"


def _cut(name: str, phones: int) -> str:
    span = {"id": name, "start": 0, "duration": phones / 10}
    alignment = {"phone": [["aeiou"[k % 5], k / 10, 0.1] for k in range(phones)]}
    source = {"type": "file", "channels": [0], "source": f"{name}.wav"}
    recording = {"id": name, "sources": [source]}
    cut = {"type": "MonoCut", "supervisions": [span | {"alignment": alignment}]}
    return json.dumps(cut | span | {"recording": recording}) + "\n"


BESIDE: dict[str, tuple[str, Callable[[int], str]]] = {
    "textgrid": (".TextGrid", _textgrid),
    "elan": (".eaf", _elan),
    "mfa": (".csv", _mfa),
    "timit": (".phn", partial(_lines, "{start:.0f} {end:.0f} {label}", unit=RATE / 10)),
    "htk": (".lab", _htk),
    "xlabel": (".segs", lambda phones: "#\n" + _lines("{end:.1f} 26 {label}", phones)),
    "audacity": (".txt", partial(_lines, "{start:.6f}\t{end:.6f}\t{label}")),
}
"""A label file beside each recording: its suffix and its text."""
TOGETHER: dict[str, dict[str, tuple[str, Callable[[str, int], str]]]] = {
    "mlf": {"all.mlf": ("#!MLF!#\n", lambda name, n: f'"*/{name}.lab"\n{_htk(n)}.\n')},
    "ctm": {"all.ctm": ("", _ctm)},
    "kaldi": {"wav.scp": ("", lambda name, _: f"{name} {name}.wav\n"), "all.ctm": ("", _ctm)},
    "lhotse": {"cuts.jsonl": ("", _cut)},
    "manifest": {
        "all.csv": (
            "audio,start,end,label\n",
            lambda name, n: _lines("{name}.wav,{start:.1f},{end:.1f},{label}", n, name=name),
        )
    },
}
"""Files for the whole corpus: the start of each, and a recording's part of it."""


def _seconds(layout: str, files: int, phones: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, names = Path(scratch), [f"take{number}" for number in range(files)]
        for name in names:
            soundfile.write(folder / f"{name}.wav", np.zeros(phones * RATE // 10, np.int16), RATE)
            if layout in BESIDE:
                suffix, text = BESIDE[layout]
                (folder / f"{name}{suffix}").write_text(text(phones), encoding="utf-8")
        for file, (start, part) in TOGETHER.get(layout, {}).items():
            content = start + "".join(part(name, phones) for name in names)
            (folder / file).write_text(content, encoding="utf-8")
        path = folder / "all.csv" if layout == "manifest" else folder

        def read() -> int:
            corpus = open_corpus(path)
            assert isinstance(corpus, Corpus)
            return len(check_segments(corpus).segments)

        seconds, count = best_of(read, 1 if files > 1 else 2)
        assert count == files * phones, f"{layout}: {count} segments"
        return seconds


def _rows() -> Iterator[list[object]]:
    for layout in (*BESIDE, *TOGETHER):
        yield [f"`{layout}`", *(_seconds(layout, *size) for size in SIZES)]


def main() -> None:
    print_table(["reader", *(f"{files:,} x {phones:,}, s" for files, phones in SIZES)], _rows())
