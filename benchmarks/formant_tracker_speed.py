"""The CPU time of ``measure``'s tracker beside Praat's, on Hillenbrand's recordings in memory."""

import time
from collections.abc import Callable

import parselmouth
from threadpoolctl import threadpool_limits

import speechecoc as se
from speechecoc.measurement.tracks import Plan

from .formant_speed import extract
from .formant_truth import PERCENT, hillenbrand


def main() -> None:
    tokens, tracker = hillenbrand(), se.make("extractor", "resonances")
    rows, (audio, segments) = Plan(tracker, tracker, PERCENT, None).rows, tokens.joined()
    sounds = [parselmouth.Sound(samples.astype(float), tokens.rate) for samples in tokens.audio]
    extract(rows, audio, segments[:1], tokens.rate)
    ours = _cpu_seconds(lambda: extract(rows, audio, segments, tokens.rate))
    theirs = _cpu_seconds(
        lambda: [(s.to_formant_burg(0.01), s.to_pitch(), s.to_intensity()) for s in sounds]
    )
    print(f"speechecoc {ours:.2f} s, Praat {theirs:.2f} s: {theirs / ours:.1f}x\n")


def _cpu_seconds(work: Callable[[], object]) -> float:
    with threadpool_limits(1):
        start = time.process_time()
        work()
        return time.process_time() - start
