"""Which utterances say the same thing, by their text or by nearly equal sequences of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from ..base.arrays import Ints
from ..base.groups import numbered
from ..host.records import Corpus, Segment, Utterance
from .alphabets import is_silence

# The share of two sequences that must agree. In EmoDB's phone transcriptions, readings of one
# sentence nearly always agree in over 0.65, and different sentences in under 0.55.
SAME_SENTENCE = 0.58
# With few labels, as in a tier of vowels, sequences agree more by chance. They must then also cover
# this share of the way from chance to equality.
BEYOND_CHANCE = 0.33
# Shorter sequences agree that much by chance, so they must be equal.
SHORTEST_INEXACT = 12
# A sequence is compared with the first sentences, and with the few of the others that share most
# runs of this many labels with it.
ALWAYS_COMPARED = 200
RUN_LABELS = 4
COMPARED = 5
REMEMBERED_PER_RUN = 8
# A longer utterance is a passage, which is held out a sentence's length at a time.
LONGEST_SENTENCE_LABELS = 150
SENTENCE_LABELS = 50
PHRASE_PAUSE_SECONDS = 0.3


def sentence_numbers(corpus: Corpus) -> Ints:
    """For each segment of a prepared corpus, a number that all readings of its sentence share.

    A lone label, such as an isolated word, is no sentence: it gets a number of its own.
    """
    sentences: dict[int, Hashable] = {}
    least = _least_agreement(segment.label for segment in corpus.segments)
    texts, labels, passages = _Matcher(SAME_SENTENCE), _Matcher(least), []
    for utterance in corpus.utterances:
        segments = sorted(utterance.segments, key=lambda segment: segment.start)
        speech = _speech(segments)
        words = _words(utterance, speech)
        if len(speech) > LONGEST_SENTENCE_LABELS:
            passages.append(segments)
        elif words:
            sentences |= dict.fromkeys(map(id, segments), ("text", texts.match(words)))
        elif len(speech) > 1:
            sentences |= dict.fromkeys(map(id, segments), ("labels", labels.match(speech)))
    sentences |= _parts_of_passages(passages, labels)
    return numbered(sentences.get(id(segment), row) for row, segment in enumerate(corpus.segments))


def _least_agreement(labels: Iterable[str | None]) -> float:
    counts = np.array(
        [n for label, n in Counter(labels).items() if label and not is_silence(label)]
    )
    if not len(counts):
        return SAME_SENTENCE
    # About the share that two random sequences of so many equally likely labels have in common.
    kinds = counts.sum() ** 2 / np.square(counts).sum()
    chance = 2 / (1 + np.sqrt(kinds))
    return max(SAME_SENTENCE, float(chance + BEYOND_CHANCE * (1 - chance)))


def _speech(segments: Iterable[Segment]) -> list[str]:
    return [s.label for s in segments if s.label and not is_silence(s.label)]


def _words(utterance: Utterance, labels: list[str]) -> list[str]:
    """Of its text, unless that is only its label over again."""
    words = re.findall(r"\w+", (utterance.text or "").casefold())
    if len(labels) == 1 and words == re.findall(r"\w+", labels[0].casefold()):
        return []
    return words


def _parts_of_passages(passages: list[list[Segment]], labels: "_Matcher") -> dict[int, Hashable]:
    """Readings of one passage are cut at the same places in it, and any other at its pauses."""
    matcher, sentences = _Matcher(labels.least), dict[int, Hashable]()
    found = [matcher.match(_speech(segments)) for segments in passages]
    readings = Counter(found)
    for segments, passage in zip(passages, found, strict=True):
        if readings[passage] == 1:
            for phrase in _phrases(segments):
                if len(speech := _speech(phrase)) > 1:
                    sentences |= dict.fromkeys(map(id, phrase), ("labels", labels.match(speech)))
            continue
        places = matcher.places(_speech(segments), passage)
        spoken = np.cumsum([bool(_speech([segment])) for segment in segments])
        for segment, place in zip(segments, places[np.maximum(spoken - 1, 0)], strict=True):
            sentences[id(segment)] = ("passage", passage, int(place) // SENTENCE_LABELS)
    return sentences


def _phrases(segments: list[Segment]) -> Iterator[list[Segment]]:
    spoken = [(row, segment) for row, segment in enumerate(segments) if _speech([segment])]
    cuts = [
        row
        for (_, before), (row, after) in pairwise(spoken)
        if after.start - (before.start + before.seconds) >= PHRASE_PAUSE_SECONDS
    ]
    return (segments[first:stop] for first, stop in pairwise([0, *cuts, len(segments)]))


class _Matcher:
    """Numbers sequences so that nearly equal ones share a number, in time linear in their count."""

    def __init__(self, least: float) -> None:
        self.least = least
        self._letters: dict[str, str] = {}
        self._first_readings: list[str] = []
        self._known: dict[str, int] = {}
        self._with_run: dict[str, list[int]] = defaultdict(list)

    def match(self, sequence: Sequence[str]) -> int:
        spelled = self._spelled(sequence)
        if spelled not in self._known:
            self._known[spelled] = self._nearest(spelled)
        return self._known[spelled]

    def places(self, sequence: Sequence[str], number: int) -> Ints:
        """Where each item lies in the first sequence that had this number."""
        blocks = Indel.opcodes(self._spelled(sequence), self._first_readings[number])
        own, first = zip(*((b.src_start, b.dest_start) for b in blocks), strict=True)
        ends = len(sequence), len(self._first_readings[number])
        return np.interp(np.arange(len(sequence)), (*own, ends[0]), (*first, ends[1])).astype(int)

    def _spelled(self, sequence: Sequence[str]) -> str:
        """A letter for each item, since strings are the quickest to slice and compare."""
        letters = self._letters
        return "".join(letters.setdefault(item, chr(len(letters))) for item in sequence)

    def _nearest(self, spelled: str) -> int:
        runs: dict[str, None] = {}
        if len(spelled) >= SHORTEST_INEXACT:
            starts = range(len(spelled) - RUN_LABELS + 1)
            runs = dict.fromkeys(spelled[start : start + RUN_LABELS] for start in starts)
        shared = Counter(number for run in runs for number in self._with_run.get(run, ()))
        candidates = [number for number, _ in shared.most_common(COMPARED)]
        if runs:
            candidates += range(min(len(self._first_readings), ALWAYS_COMPARED))
        readings = {number: self._first_readings[number] for number in candidates}
        best = extractOne(
            spelled, readings, scorer=Indel.normalized_similarity, score_cutoff=self.least
        )
        number = best[2] if best else len(self._first_readings)
        if number == len(self._first_readings):
            self._first_readings.append(spelled)
        for run in runs:
            if number not in (known := self._with_run[run]) and len(known) < REMEMBERED_PER_RUN:
                known.append(number)
        return number
