"""What is wrong with a corpus as a whole, which no review of single tokens would mend."""

import numpy as np

from ..base.errors import listed
from ..base.groups import group_means, members, numbered
from .result import Measurements
from .tracks import CORE, F0, MIDDLE

FEWEST_TOKENS = 20
BAD_DOUBT = 0.3
"""The mean doubt, which is the expected share of tokens that are off."""
BAD_UNVOICED = 0.25
BAD_EXPLAINED = 0.2
FEWEST_VOWELS = 4
SHOWN_SPEAKERS = 20


def warnings(measured: Measurements, are_vowels: bool) -> list[str]:
    if len(measured.segments) < FEWEST_TOKENS:
        return []
    return _of_doubt(measured) + (_of_alignment(measured) if are_vowels else [])


def _of_doubt(measured: Measurements) -> list[str]:
    if (share := measured.doubt.mean()) > BAD_DOUBT:
        return [
            f"The corpus is unreliable as a whole: about {share:.0%} of its tokens are likely to "
            "be off somewhere. Check for noise, echo, a narrow band and misplaced labels."
        ]
    names = [
        f"{measured.speakers[own[0]]} ({share:.0%})"
        for own in members(measured.voices)
        if len(own) >= FEWEST_TOKENS and (share := measured.doubt[own].mean()) > BAD_DOUBT
    ]
    if names:
        return [f"Many tokens are likely to be off for {listed(names, SHOWN_SPEAKERS)}."]
    return []


def _of_alignment(measured: Measurements) -> list[str]:
    found = []
    f0_hz = measured.tracks.values[~measured.rejected, : len(CORE), F0]
    if len(f0_hz) and (share := np.isnan(f0_hz).mean()) > BAD_UNVOICED:
        found.append(f"{share:.0%} of the vowels' time has no voicing")
    if (share := _explained(measured)) < BAD_EXPLAINED:
        found.append(f"the labels explain only {share:.0%} of the variance of F1 and F2")
    if found:
        return [
            f"The labels may not line up with the audio: {' and '.join(found)}. "
            "Open a recording with its labels, and check their times."
        ]
    return []


def _explained(measured: Measurements) -> float:
    """Within speakers, and allowing for the number of labels; 1 if there is too little to tell."""
    hz = measured.scales.lobanov(measured.tracks.values[:, [MIDDLE], :3], measured.voices)[:, 0, :2]
    usable = np.isfinite(hz).all(axis=1)
    scores, labels = hz[usable], numbered(np.array(measured.labels)[usable].tolist())
    count = len(np.unique(labels))
    if count < FEWEST_VOWELS or len(scores) - count < FEWEST_TOKENS:
        return 1.0
    within = ((scores - group_means(scores, labels)[labels]) ** 2).sum() / (len(scores) - count)
    return max(0.0, float(1 - within / scores.var(axis=0, ddof=1).sum()))
