"""Lays a CTM over the utterances of a Kaldi folder."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import speechecoc as se

from .ctm import channel_index, read_ctm

ROUNDING_SECONDS = 0.002
# Utterances may overlap, so the one that began last need not be the one that holds a label.
RECENT_UTTERANCES = 10

Sides = dict[str, list[se.Interval]]
"""The labels of one recording or utterance, by the CTM's name for the channel."""
Placed = dict[str, dict[str, list[tuple[se.Interval, dict[str, str]]]]]
"""Labels with their context, by utterance and channel."""


def align(
    file: Path,
    sides: dict[str, str],
    sources: dict[str, list[str]],
    named: dict[str, se.Utterance],
    corpus: se.Corpus,
) -> None:
    """Add the CTM's segments. Its times count from the utterance or recording that it names.

    ``sides`` is reco2file_and_channel, and ``sources`` has each recording's utterances in order.
    """
    tracks, _ = read_ctm(file, corpus)
    corpus.tiers = [se.Tier(" ".join(key), intervals) for key, intervals in tracks.items()]
    first = 0 if any(side == "0" for _, side in tracks) else 1
    source_of = {tuple(side.split()): source for source, side in sides.items()}
    by_name: dict[str, Sides] = defaultdict(dict)
    for (name, side), intervals in tracks.items():
        by_name[source_of.get((name, side), name)][side] = sorted(intervals)
    placed: Placed = defaultdict(lambda: defaultdict(list))
    for name, own in by_name.items():
        if name in named:
            for side, intervals in own.items():
                _place(intervals, named[name].start, side, [named[name]], placed)
        elif name in sources:
            utterances = [named[key] for key in sources[name]]
            for side, holders in _by_side(utterances, own, first).items():
                _place(own[side], 0.0, side, holders or utterances, placed)
        else:
            cause = f"no usable utterance or recording '{name}'"
            corpus.skipped.append(se.Skipped(file.name, cause))
    for key, utterance in named.items():
        if key not in placed:
            corpus.skipped.append(
                se.Skipped.of(utterance, f"utterance {key} is not in {file.name}")
            )
        for side, labels in placed.get(key, {}).items():
            holder = _on_side(utterance, side, first, is_shared=len(placed[key]) > 1)
            corpus.utterances.append(holder)
            corpus.segments += [
                se.Segment(holder.recording, *interval, holder.speaker, extra=extra)
                for interval, extra in labels
            ]
            corpus.skipped += se.reading.unlabelled_end(
                holder.recording, [interval for interval, _ in labels], holder.start, holder.end
            )


def _place(
    intervals: list[se.Interval],
    offset: float,
    side: str,
    holders: list[se.Utterance],
    placed: Placed,
) -> None:
    starts = [holder.start for holder in holders]
    for (start, end, label), extra in se.reading.in_context(intervals):
        start, end = round(start + offset, 9), round(end + offset, 9)
        latest = max(bisect_right(starts, (start + end) / 2), 1)
        recent = holders[max(latest - RECENT_UTTERANCES, 0) : latest][::-1]
        holder = next((u for u in recent if (u.end or end) > end - ROUNDING_SECONDS), recent[0])
        placed[str(holder.id)][side].append((se.Interval(start, end, label), extra))


def _by_side(
    utterances: list[se.Utterance], sides: Sides, first: int
) -> dict[str, list[se.Utterance]]:
    """Which utterances of a recording are on which channel.

    Unless ``segments`` says, a speaker is on the channel whose labels lie most in their turns.
    """
    if len(sides) == 1:
        return dict.fromkeys(sides, utterances)
    held: dict[str | None, Counter[str]] = defaultdict(Counter)
    for side, intervals in sides.items():
        middles = sorted((start + end) / 2 for start, end, _ in intervals)
        for each in utterances:
            stop = len(middles) if each.end is None else bisect_left(middles, each.end)
            held[each.speaker or each.id][side] += stop - bisect_left(middles, each.start)
    stated = {channel_index(side, first): side for side in sides}
    found: dict[str, list[se.Utterance]] = {side: [] for side in sides}
    for each in utterances:
        counts = held[each.speaker or each.id]
        side = max(sides, key=lambda side: (counts[side] / len(sides[side]), counts[side]))
        if each.recording.channel is not None:
            side = stated.get(each.recording.channel, side)
        found[side].append(each)
    return found


def _on_side(utterance: se.Utterance, side: str, first: int, is_shared: bool) -> se.Utterance:
    """The utterance in the CTM's channel. One that has labels in two is two people's."""
    if is_shared:
        speaker = f"{utterance.speaker or utterance.id}:{side}"
        utterance = replace(utterance, id=f"{utterance.id}-{side}", speaker=speaker, text=None)
    recording = utterance.recording
    try:
        is_open = recording.channel is None and se.audio_info(recording.path).channels > 1
    except se.InputError:
        is_open = False  # Checking the segments reports it.
    if is_open:
        return replace(utterance, recording=replace(recording, channel=channel_index(side, first)))
    return utterance
