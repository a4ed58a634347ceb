"""The class of the sound at any time of a labelled recording."""

from collections.abc import Collection, Iterable
from itertools import accumulate

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...corpus.alphabets import is_silence
from ...corpus.selection import Selection
from ...corpus.utterances import by_recording
from ...host.records import Corpus, Recording, Utterance

UNLABELLED = -1
MOST_PAUSES = 2000
PAUSE_SECONDS = (0.05, 2.0)


class Timeline:
    """Empty intervals are silence, unless the corpus has its own label for that."""

    def __init__(self, corpus: Corpus, selection: Selection, known: Collection[str] = ()) -> None:
        """``known`` is the classes of a stored model, whose name for silence then holds."""
        self.silence = selection.rules.silence or "sil"
        if self.silence not in known:
            self.silence = next(filter(is_silence, known), self.silence)
        own_silence = selection.silence_class(beside=known)
        self.gaps_are_silence = own_silence is None
        names = {
            label: self.silence if name and name == own_silence else name
            for label, name in selection.classes.items()
        }
        gaps = [self.silence] if self.gaps_are_silence else []
        self.classes = sorted({*filter(None, names.values()), *gaps})
        numbers = {name: index for index, name in enumerate(self.classes)}
        self._class = np.array(
            [numbers.get(names.get(s.label or "") or "", UNLABELLED) for s in corpus.segments]
        )
        self._times = np.array([(s.start, s.end) for s in corpus.segments], float)
        self._owned = {r: np.array(rows) for r, rows in by_recording(corpus.segments).items()}
        # Where a segment was skipped, or nothing is labelled, a gap may be speech.
        damaged = {entry.file for entry in corpus.skipped}
        self._silent_gaps = {
            recording
            for recording, rows in self._owned.items()
            if gaps and recording.name not in damaged and corpus.segments[rows[0]].label
        }

    def at(self, recording: Recording, times: Floats) -> tuple[Ints, Ints, Bools]:
        """For each time: its class, the segment there or else the last before, and which it is."""
        own = self._owned[recording]
        nearest, inside = _locate(self._times[own], times)
        gap = self.classes.index(self.silence) if recording in self._silent_gaps else UNLABELLED
        return np.where(inside, self._class[own[nearest]], gap), own[nearest], inside

    def pauses(self) -> list[Utterance]:
        """An even sample of the silent stretches, with those of one recording together."""
        found, (shortest, longest) = [], PAUSE_SECONDS
        for recording in self._owned:
            found += [
                Utterance(recording, start, min(end, start + longest))
                for start, end in self._silences(recording)
                if end - start >= shortest
            ]
        return found[:: 1 + len(found) // MOST_PAUSES]

    def _silences(self, recording: Recording) -> Iterable[tuple[float, float]]:
        own = self._owned[recording]
        own = own[np.argsort(self._times[own, 0], kind="stable")]
        if recording in self._silent_gaps:
            starts, ends = self._times[own].T.tolist()
            return zip(accumulate(ends, max, initial=0.0), starts, strict=False)
        if self.silence not in self.classes:
            return []
        return self._times[own[self._class[own] == self.classes.index(self.silence)]].tolist()


def _locate(intervals: Floats, times: Floats) -> tuple[Ints, Bools]:
    """For each time: the interval that holds it, or else the last before; and whether it does."""
    order = np.argsort(intervals[:, 0], kind="stable")
    starts, ends = intervals[order].T
    latest = np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)
    # An earlier, longer interval may still be open after a short one within it has ended.
    longest = np.maximum.accumulate(
        np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0)
    )
    chosen = np.where(times < ends[latest], latest, longest[latest])
    return order[chosen], (starts[chosen] <= times) & (times < ends[chosen])
