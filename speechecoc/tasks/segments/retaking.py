"""Features of samples of a corpus's segments: under other conditions, and of non-speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.groups import members
from ...features.augmenting import Copy
from ...features.of_segments import extract_segments
from ...features.outsiders import NonSpeech
from ...features.pieces import by_stretch
from ...features.pooled import SegmentFeatures
from ...gate import NON_SPEECH, UNSELECTED
from ...host.examples import Examples
from ...host.records import Segment
from ..dataset import Retaken
from .rows import SegmentRows

CONDITION_SEGMENTS = 200
NON_SPEECH_SEGMENTS = 600
MOST_NON_SPEECH_COPIES = 4
UNSELECTED_SEGMENTS = (50, 2000)
"""With fewer than the first, they are not worth a column."""
# Neighbours share their audio, so a sample is quickest taken in runs.
RUN_SEGMENTS = 20


@dataclass(frozen=True)
class SegmentRetaker:
    features: SegmentFeatures
    rows: SegmentRows
    by_speaker: bool
    """Whether a speaker's segments are needed together."""
    jobs: int

    def __call__(self, tested: Ints, copy: Copy | None) -> Retaken:
        groups = self.rows.items.groups.numbers
        if self.by_speaker:
            chosen = _drawn([tested[own] for own in members(groups[tested])], CONDITION_SEGMENTS)
        else:
            chosen = tested[
                _sample([self.rows.segments[row] for row in tested], CONDITION_SEGMENTS)
            ]
        x, kept = self._features([self.rows.segments[row] for row in chosen], copy)
        return Retaken(
            Examples(x, self.rows.y[chosen[kept]], voices=groups[chosen[kept]]), chosen[kept]
        )

    def outsiders(self, unselected: Sequence[Segment]) -> Examples | None:
        """Non-speech of the same lengths as the segments, and those whose labels are left out."""
        segments, groups = self.rows.segments, self.rows.items.groups.numbers
        chosen = [segments[row] for row in _sample(segments, NON_SPEECH_SEGMENTS)]
        sounds = NonSpeech(
            piece_seconds=2 * float(np.median([segment.seconds for segment in chosen]))
        )
        copies = min(round(NON_SPEECH_SEGMENTS / len(chosen)), MOST_NON_SPEECH_COPIES) or 1
        x = np.concatenate([self._features(chosen, Copy(sounds, n))[0] for n in range(copies)])
        if not len(x):
            return None
        # It has no speaker, so it is dealt out among them all.
        found = Examples(
            x, np.full(len(x), NON_SPEECH), groups=np.resize(np.unique(groups), len(x))
        )
        group_of = {
            s.speaker or s.recording: group for s, group in zip(segments, groups, strict=True)
        }
        theirs = [
            segment for segment in unselected if (segment.speaker or segment.recording) in group_of
        ]
        if len(theirs) < UNSELECTED_SEGMENTS[0]:
            return found
        theirs = [theirs[index] for index in _sample(theirs, UNSELECTED_SEGMENTS[1])]
        x, kept = self._features(theirs, None)
        owners = np.array([group_of[segment.speaker or segment.recording] for segment in theirs])
        return found.joined(Examples(x, np.full(len(kept), UNSELECTED), groups=owners[kept]))

    def _features(self, segments: list[Segment], copy: Copy | None) -> tuple[Floats, Ints]:
        x, kept, _ = extract_segments(self.features, segments, jobs=self.jobs, copy=copy)
        finite = np.isfinite(x).all(axis=1)
        return x[finite], kept[finite]


def _sample(segments: Sequence[Segment], most: int) -> Ints:
    stretches = [np.array(indices) for _, indices in by_stretch(segments)]
    runs = [
        own[i : i + RUN_SEGMENTS] for own in stretches for i in range(0, len(own), RUN_SEGMENTS)
    ]
    return _drawn(runs, most)


def _drawn(parts: list[Ints], most: int) -> Ints:
    """Whole parts in a seeded order, until there are enough."""
    shuffled = [parts[index] for index in np.random.default_rng(0).permutation(len(parts))]
    enough = np.searchsorted(np.cumsum(list(map(len, shuffled))), most) + 1
    return np.sort(np.concatenate(shuffled[:enough]))
