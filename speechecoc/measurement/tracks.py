"""Each token's tracks: the candidate that suits both the token and its speaker."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.groups import members, numbered
from ..features.of_segments import extract_segments
from ..features.pooled import Pooled, SegmentFeatures
from ..host.protocols import FormantTracker
from ..host.records import Segment, Skipped
from . import choosing
from .tracker_rows import FORMANT_VALUES, PROSODY_VALUES, Parts, TrackerRows

RATE = 16_000
WIDE_RATE = 22_050
"""For a ceiling that ``RATE`` cannot hold."""
USABLE_BAND = 0.475
"""The share of the rate up to which resampling keeps the spectrum."""
CORE = (20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0)
"""The percentages on which a token is judged. They come first in every track."""
MIDDLE = CORE.index(50.0)
VALUES = (*FORMANT_VALUES, *PROSODY_VALUES)
F0, VOICING, INTENSITY = map(VALUES.index, PROSODY_VALUES)
LOG_OFFSET_HZ = 100
"""Added before a logarithm, so that a low F1's usual error, or a 0, does not count as huge."""
FARTHEST = 0.3
"""In log frequency. Beyond it, another candidate has simply found another formant."""
WARY_TEMPERATURE = 8.0
"""For doubt, unlikely candidates count for more than their cost says."""
OFFERED = 6
BATCH_BYTES = 2**27


@dataclass
class Tracks:
    percent: list[float]
    candidates: list[str]
    """The name of each: its ceiling, with a letter for any reading but the first."""
    values: NDArray[np.float32]
    """``[token, percent, VALUES]``; NaN where there is no formant or no F0."""
    ceiling_hz: NDArray[np.float64]
    disagreement: NDArray[np.float32]
    """``[token, CORE, F1-F3]``: how far off other likely candidates put it, in log frequency."""
    offered: NDArray[np.intp]
    """``[token, OFFERED]``: the chosen candidate, then the likeliest that differ, or -1."""
    offered_hz: NDArray[np.uint16]
    """``[token, OFFERED, CORE, F1-F4]``; 0 is missing."""


class _Choice(NamedTuple):
    """The arrays of ``Tracks``, for some of the tokens."""

    values: NDArray[np.float32]
    ceiling_hz: NDArray[np.float64]
    disagreement: NDArray[np.float32]
    offered: NDArray[np.intp]
    offered_hz: NDArray[np.uint16]


class Plan:
    """What to measure, and with what.

    A fixed ceiling is still compared with the usual ones, so that a token which it does not suit
    is doubted.
    """

    def __init__(
        self,
        tracker: FormantTracker,
        fallback: FormantTracker,
        percent: Sequence[float],
        ceiling_hz: float | None,
    ) -> None:
        fixed = [] if ceiling_hz is None else [float(ceiling_hz)]
        ceilings = tuple(dict.fromkeys([*tracker.ceilings_hz, *fixed]))
        places = tuple(dict.fromkeys([*CORE, *percent]))
        self.rows = TrackerRows(
            tracker=tracker, fallback=fallback, percent=places, ceilings_hz=ceilings
        )
        fits = max(ceilings) < USABLE_BAND * RATE
        self.rate = tracker.required_rate or (RATE if fits else WIDE_RATE)
        self.ceilings_hz = np.tile(np.array(ceilings, float), tracker.readings)
        self.allowed = np.ones(len(self.ceilings_hz), bool)
        if fixed:  # As in Praat: the lowest poles, and so the first reading alone.
            self.allowed = np.arange(len(self.ceilings_hz)) == ceilings.index(fixed[0])
        letters = ["", *ascii_lowercase[1 : tracker.readings]]
        self.candidates = [f"{hz:.0f}{letter}" for letter in letters for hz in ceilings]


def track(
    plan: Plan,
    segments: Sequence[Segment],
    voices: NDArray[np.int64],
    picked: Mapping[int, int],
    jobs: int | None,
) -> tuple[Tracks | None, NDArray[np.intp], list[Skipped]]:
    """The tracks of the readable segments if any, the indices of those, and the others' causes.

    ``voices`` numbers each segment's speaker. ``picked`` has a reviewer's candidate for some.
    """
    features = SegmentFeatures((Pooled(extractor=plan.rows),), plan.rate)
    # A token without a label has no peers.
    peers = numbered(
        (voice, segment.label or index)
        for index, (voice, segment) in enumerate(zip(voices.tolist(), segments, strict=True))
    )
    forced = np.full(len(segments), -1)
    forced[list(picked)] = list(picked.values())
    done: list[NDArray[np.intp]] = []
    choices: list[_Choice] = []
    skipped: list[Skipped] = []
    for batch in _batches(voices, peers, BATCH_BYTES // (np.float32().nbytes * plan.rows.width)):
        rows, kept, failed = extract_segments(features, [segments[i] for i in batch], jobs=jobs)
        skipped += failed
        if len(kept):
            done.append(own := batch[kept])
            parts = plan.rows.parts(rows)
            choices.append(_choose(plan, parts, voices[own], peers[own], forced[own]))
    if not done:
        return None, np.empty(0, np.intp), skipped
    indices = np.concatenate(done)
    order = np.argsort(indices)
    whole = _Choice(*(np.concatenate(parts)[order] for parts in zip(*choices, strict=True)))
    frequencies = whole.values[:, :, :VOICING]
    frequencies[frequencies == 0] = np.nan
    return Tracks(list(plan.rows.percent), plan.candidates, *whole), indices[order], skipped


def _choose(
    plan: Plan,
    parts: Parts,
    voices: NDArray[np.int64],
    peers: NDArray[np.int64],
    forced: NDArray[np.int64],
) -> _Choice:
    tokens, core = np.arange(len(voices)), parts.candidates[:, : len(CORE)]
    heights = np.log(core[..., :3] + LOG_OFFSET_HZ)
    alone = choosing.with_speaker(parts.cost, voices, plan.rows.tracker.readings)
    cost = choosing.with_peers(alone, np.median(heights, axis=1), peers, plan.allowed)
    best = np.where(forced >= 0, forced, choosing.cheapest(cost, plan.allowed))
    distance = np.minimum(np.abs(heights - heights[tokens, :, best][:, :, None]), FARTHEST)
    offered = choosing.alternatives(cost, heights, best, OFFERED)
    return _Choice(
        np.dstack([parts.candidates[tokens, :, best], parts.prosody]),
        plan.ceilings_hz[best],
        np.einsum("npcf,nc->npf", distance, choosing.belief(alone, WARY_TEMPERATURE)),
        offered,
        core[tokens[:, None], :, offered, :4].round().astype(np.uint16),
    )


def _batches(
    voices: NDArray[np.int64], peers: NDArray[np.int64], size: int
) -> Iterator[NDArray[np.intp]]:
    """Whole speakers, up to ``size`` tokens at a time. One with more is split, label by label."""
    waiting: list[NDArray[np.intp]] = []
    filled = 0
    for own in members(voices):
        by_label = own[np.argsort(peers[own], kind="stable")]
        for part in np.array_split(by_label, math.ceil(len(own) / size)):
            if filled + len(part) > size:
                yield np.sort(np.concatenate(waiting))
                waiting, filled = [], 0
            waiting.append(part)
            filled += len(part)
    yield np.sort(np.concatenate(waiting))
