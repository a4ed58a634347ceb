"""Formant and F0 speed on one thread, beside Praat and fasttrackpy."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import speechecoc as se

from .formant_truth import Tokens, errors, hillenbrand
from .timing import best_of, print_table

STEP_SECONDS = 0.01
FASTTRACK_STEP_SECONDS = 0.002
FASTTRACK_EVERY = 19
"""fasttrackpy gets every 19th token, which covers all vowels and all groups of talkers."""
RUN = 25


def main() -> None:
    tokens = hillenbrand()
    with threadpool_limits(1):
        rows = [*whole_files(tokens), *ceiling_search(tokens)]
    print_table(
        ["task", "peer", "peer's time", "speechecoc", "ratio"],
        (
            [task, peer, f"{theirs:.3g} {unit}", f"{ours:.3g} {unit}", f"{theirs / ours:.1f}x"]
            for task, peer, theirs, ours, unit in rows
        ),
    )


def extract(
    extractor: se.SegmentExtractor, audio: NDArray[Any], segments: NDArray[Any], rate: int
) -> NDArray[Any]:
    """In blocks of the size that ``run`` and ``measure`` use."""
    return se.NUMPY.map_blocks(
        lambda block: extractor.segments(se.NUMPY, audio, block, rate), segments, rows=64
    )


def whole_files(tokens: Tokens) -> Iterator[tuple[Any, ...]]:
    """A frame every 10 ms of all the audio, which the extractors take in runs of frames."""
    import parselmouth

    audio, _ = tokens.joined()
    length = round(RUN * STEP_SECONDS * tokens.rate)
    runs = np.arange(0, len(audio), length)[:, None] + np.array([0, length])
    sounds = [parselmouth.Sound(samples.astype(float), tokens.rate) for samples in tokens.audio]
    tasks = {
        "Formants at 5500 Hz": (
            se.make("extractor", "formants", points=RUN, ceiling_hz=5500),
            lambda sound: sound.to_formant_burg(time_step=STEP_SECONDS),
        ),
        "F0": (
            se.make("extractor", "pitch", points=RUN),
            lambda sound: sound.to_pitch(time_step=STEP_SECONDS),
        ),
    }
    for name, (extractor, praat) in tasks.items():
        theirs, _ = best_of(lambda praat=praat: [praat(sound) for sound in sounds])
        ours, _ = best_of(lambda extractor=extractor: extract(extractor, audio, runs, tokens.rate))
        yield f"{name}, {len(audio) / tokens.rate:.0f} s, 10 ms step", "Praat", theirs, ours, "s"


def ceiling_search(tokens: Tokens) -> Iterator[tuple[Any, ...]]:
    import parselmouth
    from fasttrackpy import CandidateTracks

    audio, segments = tokens.joined()
    chosen = np.arange(0, len(segments), FASTTRACK_EVERY)
    # Praat's first frame lies half a window into the sound.
    margin = round(0.025 * tokens.rate)
    sounds = [
        parselmouth.Sound(audio[start - margin : end + margin].astype(float), tokens.rate)
        for start, end in segments[chosen]
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        CandidateTracks(sound=sounds[0])
        theirs, winners = best_of(lambda: [CandidateTracks(sound=sound).winner for sound in sounds])
    found = [
        [
            np.interp(tokens.times(index) - tokens.table.start[index] + 0.025, won.time_domain, hz)
            for hz in won.smoothed_formants[:3]
        ]
        for index, won in zip(chosen, winners, strict=True)
    ]
    means, off = errors(np.transpose(found, (0, 2, 1)), tokens.formants_hz[chosen])
    print(f"fasttrackpy on its {len(chosen)} tokens: mean error {means} Hz, {off} off\n")

    dense = round(np.diff(segments[chosen]).mean() / tokens.rate / FASTTRACK_STEP_SECONDS)
    searches = {
        "each tool's defaults": se.make("extractor", "formants"),
        "both 2 ms steps on average and 20 ceilings": se.make(
            "extractor",
            "formant_candidates",
            points=dense,
            ceilings_hz=np.linspace(4000, 7000, 20).tolist(),
        ),
    }
    for name, search in searches.items():
        ours, _ = best_of(
            lambda search=search: extract(search, audio, segments[chosen], tokens.rate)
        )
        per_token = 1000 / len(chosen)
        yield (
            f"Ceiling search per token, {name}",
            "fasttrackpy",
            theirs * per_token,
            ours * per_token,
            "ms",
        )
