"""What the report needs to review any token: an index in the page, and the sounds beside it.

A page that is opened from a file may read no other file, but it may run scripts. So sounds and
candidates come as scripts of a few hundred tokens each, and the page loads only those it shows.
"""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
import orjson
from numpy.typing import NDArray

from ..base.groups import numbered
from ..base.text import encodable
from ..features.pieces import by_stretch, cut, in_tasks, sample_bounds
from ..host.parallel import map_tasks
from ..host.records import Recording
from ..report.page import Widget, audio_folder
from .result import Measurements
from .tracks import CORE, RATE

MARGIN_SECONDS = 0.05
TOKENS_IN_FILE = 200
EMPHASIS = 0.9
"""Eight bits hold the weak upper formants only if those are raised first. The page undoes it."""
MU = 255


class _Task(NamedTuple):
    folder: Path
    first_file: int
    stretches: list[tuple[Recording, NDArray[np.int64]]]
    """Each with its tokens' samples, earliest first."""
    offered: NDArray[np.intp]
    offered_hz: NDArray[np.uint16]


def review_widget(page: Path, measured: Measurements, jobs: int | None) -> Widget:
    """Writes the folder of sounds."""
    segments, tracks, folder = measured.segments, measured.tracks, audio_folder(page)
    folder.mkdir()
    bounds = sample_bounds(segments, RATE) + round(MARGIN_SECONDS * RATE) * np.array([-1, 1])
    stretches = [
        (recording, np.array(own)[np.argsort(bounds[own, 0], kind="stable")])
        for recording, own in by_stretch(segments)
    ]
    seconds = [np.diff(bounds[own]).sum() / RATE for _, own in stretches]
    places, tasks, files = np.zeros(len(segments), int), [], 0
    for share in in_tasks(stretches, seconds):
        own = np.concatenate([tokens for _, tokens in share])
        places[own] = files * TOKENS_IN_FILE + np.arange(len(own))
        wanted = [(recording, bounds[tokens]) for recording, tokens in share]
        tasks.append(_Task(folder, files, wanted, tracks.offered[own], tracks.offered_hz[own]))
        files += -(-len(own) // TOKENS_IN_FILE)
    list(map_tasks(_write_sounds, tasks, jobs, "Cutting sounds"))
    texts = {
        "speaker": measured.speakers,
        "label": measured.labels,
        "word": [(segment.extra or {}).get("word", "") for segment in segments],
        "audio": [segment.recording.name for segment in segments],
    }
    data = {
        "folder": quote(os.fsencode(folder.name)),
        "saveAs": encodable(measured.corrections.name or f"{page.stem}-corrections.csv"),
        "sound": {"rate": RATE, "margin": MARGIN_SECONDS, "emphasis": EMPHASIS, "mu": MU},
        "tokensInFile": TOKENS_IN_FILE,
        "percent": CORE,
        "candidates": tracks.candidates,
        "corrections": measured.corrections.choices,
        "id": measured.ids,
        "place": places.tolist(),
        "start": [round(segment.start, 3) for segment in segments],
        "doubt": (100 * measured.doubt).round().astype(int).tolist(),
        "flag": measured.flag.astype(int).tolist(),
    }
    return Widget("review", data | {name: _coded(cells) for name, cells in texts.items()})


def _coded(cells: Sequence[str]) -> dict[str, list[str] | list[int]]:
    return {"names": [*map(encodable, dict.fromkeys(cells))], "index": numbered(cells).tolist()}


def _write_sounds(task: _Task) -> None:
    pieces = (x for recording, bounds in task.stretches for _, x in cut(recording, RATE, bounds))
    for number, first in enumerate(range(0, len(task.offered), TOKENS_IN_FILE), task.first_file):
        own = slice(first, first + TOKENS_IN_FILE)
        tokens = [
            {
                "offered": offered[offered >= 0],
                "hz": hz[offered >= 0],
                "sound": _packed(next(pieces)),
            }
            for offered, hz in zip(task.offered[own], task.offered_hz[own], strict=True)
        ]
        text = orjson.dumps(tokens, option=orjson.OPT_SERIALIZE_NUMPY)
        (task.folder / f"{number}.js").write_bytes(b"reviewLoaded(%d,%s)" % (number, text))


def _packed(samples: NDArray[np.float32]) -> str:
    """One byte a sample, by the mu-law, at full scale."""
    raised = np.nan_to_num(samples[1:] - EMPHASIS * samples[:-1])
    level = np.abs(raised) / max(np.abs(raised).max(), 1e-9)
    codes = 128 + 127 * np.sign(raised) * np.log1p(MU * level) / np.log1p(MU)
    return base64.b64encode(codes.round().astype(np.uint8).tobytes()).decode()
