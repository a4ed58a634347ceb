"""Frames of samples of a corpus: under other conditions, and of non-speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Ints
from ...base.groups import members
from ...features.augmenting import Copy
from ...features.frames import FrameFeatures
from ...features.outsiders import NonSpeech
from ...gate import NON_SPEECH
from ...host.examples import Examples
from ...host.records import Utterance
from ..dataset import Retaken
from .extraction import Extraction
from .labelling import Timeline
from .rows import FrameRows

CONDITION_SECONDS = 45
NON_SPEECH_SECONDS = 300
SOUND_SECONDS = 0.6
MOST_COPIES = 8
NON_SPEECH_FRAMES = 4000
PIECE_SECONDS = 8


@dataclass(frozen=True)
class FrameRetaker:
    features: FrameFeatures
    timeline: Timeline
    rows: FrameRows
    jobs: int

    def __call__(self, tested: Ints, copy: Copy | None) -> Retaken | None:
        return self._frames(self._sample(tested, CONDITION_SECONDS), [copy])

    def non_speech(self, most_seconds: float) -> tuple[list[Utterance], list[Copy]]:
        """Pieces of the corpus, and the copies that put about so much non-speech in their place."""
        pieces = self._sample(np.arange(len(self.rows)), most_seconds)
        count = min(round(most_seconds / sum(piece.seconds for piece in pieces)), MOST_COPIES)
        return pieces, [
            Copy(NonSpeech(piece_seconds=SOUND_SECONDS), n) for n in range(max(count, 1))
        ]

    def outsiders(self) -> Examples | None:
        if (found := self._frames(*self.non_speech(NON_SPEECH_SECONDS))) is None:
            return None
        groups = self.rows.items.groups.numbers[found.item]
        sounds = Examples(found.examples.x, np.full(len(groups), NON_SPEECH), groups=groups)
        return sounds.sample(NON_SPEECH_FRAMES)

    def _frames(self, pieces: list[Utterance], copies: Sequence[Copy | None]) -> Retaken | None:
        extraction = Extraction(self.features, self.timeline, self.jobs)
        for copy in copies:
            extraction.add(pieces, copy)
        found = extraction.finish(self.rows.classes)
        return found and Retaken(Examples(found[0], found[1]), found[2])

    def _sample(self, rows: Ints, seconds: float) -> list[Utterance]:
        """Pieces of audio that hold some of these rows, in a seeded order until there is enough."""
        grid, span, frame = self.rows.grid, self.rows.span[rows], self.rows.frame[rows]
        piece = frame // round(PIECE_SECONDS * grid.rate / grid.hop)
        parts, pieces = members(span * (piece.max() + 1) + piece), []
        for index in np.random.default_rng(0).permutation(len(parts)):
            first, last = parts[index][[0, -1]]
            whole = self.rows.spans[span[first]]
            start, end = (
                whole.start + n / grid.rate for n in grid.samples(frame[first], frame[last] + 1)
            )
            pieces.append((index, Utterance(whole.recording, start, end)))
            if (seconds := seconds - (end - start)) <= 0:
                break
        return [utterance for _, utterance in sorted(pieces, key=lambda pair: pair[0])]
