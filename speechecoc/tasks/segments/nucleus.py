"""The vowel of a recording of one syllable."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Bools, Floats
from ...base.errors import InputError
from ...corpus.audio import audio_info, read_audio
from ...corpus.checking import cause_of
from ...host.records import Segment, Skipped
from ...xp import NUMPY
from ..job import Job

RATE = 8000
HOP, SIZE = 40, 200
"""5 ms and 25 ms."""
# F1 and F2 lie here. Below it is the murmur of nasals and voiced stops, above it most frication.
BAND_HZ = (300, 3000)
# A vowel begins and ends this far below its peak, and the sound dies away for a moment after its
# end. Chosen on folds 0-2 of Hillenbrand's talkers.
ONSET_DB, OFFSET_DB, DECAY_SECONDS = 14.0, 12.0, 0.015
# A rise of DIP_DB, to within RIVAL_DB of the peak and for so long, is another syllable.
DIP_DB, RIVAL_DB, RIVAL_SECONDS = 7.0, 12.0, 0.06
LONGEST_VOWEL_SECONDS = 10
LONGEST_RECORDING_SECONDS = 120
REMEDY = (
    "and a vowel model must be told where the vowels are. Give labels with times, or make them "
    "from a transcript with 'speechecoc align'"
)


def is_whole_recording(segment: Segment) -> bool:
    return segment.start == 0 and segment.end == audio_info(segment.recording.path).seconds


def narrowed(job: Job, segments: list[Segment]) -> dict[int, Segment]:
    """By index, what the model is to classify. The others are added to the job's skipped."""
    if not job.facts.get("needs_vowel_times"):
        return dict(enumerate(segments))
    found = {}
    for index, segment in enumerate(segments):
        try:
            found[index] = vowel_of(segment) if is_whole_recording(segment) else segment
        except InputError as error:
            job.skipped.append(Skipped(segment.recording.name, cause_of(error, segment.recording)))
    return found


def vowel_of(segment: Segment) -> Segment:
    """Of a segment that is a whole recording. An ``InputError`` if that has several syllables."""
    if segment.seconds > LONGEST_RECORDING_SECONDS:
        raise InputError(f"it is longer than one syllable, {REMEDY}")
    levels = _levels(read_audio(segment.recording, RATE))
    peak = int(levels.argmax())
    before, after = levels[peak::-1] - levels[peak], levels[peak:] - levels[peak]
    if _has_rival(before) or _has_rival(after):
        raise InputError(f"it has more than one syllable, {REMEDY}")
    start = (peak + 1 - _run(before > -ONSET_DB)) * HOP / RATE
    end = (peak + _run(after > -OFFSET_DB)) * HOP / RATE
    if end - start > 2 * DECAY_SECONDS and end + DECAY_SECONDS < segment.seconds:
        end -= DECAY_SECONDS
    return replace(
        segment, start=start, end=min(end, start + LONGEST_VOWEL_SECONDS, segment.seconds)
    )


def _levels(audio: Floats) -> Floats:
    """In dB, for each hop."""
    windows = NUMPY.frame(audio, (HOP - SIZE) // 2, max(len(audio) // HOP, 1), SIZE, HOP)
    low, high = (round(hz * SIZE / RATE) for hz in BAND_HZ)
    power = NUMPY.power_spectrum(windows, np.hanning(SIZE), SIZE, high)[:, low:].sum(axis=1)
    return 10 * np.log10(np.convolve(np.pad(power, 1, "edge"), np.ones(3), "valid") + 1e-12)


def _run(holds: Bools) -> int:
    """How long it holds from the start."""
    return int(np.append(holds, False).argmin())


def _has_rival(outward: Floats) -> bool:
    """``outward`` is the levels from the peak away, relative to it."""
    risen = outward - np.minimum.accumulate(outward) > DIP_DB
    return bool(np.count_nonzero(risen & (outward > -RIVAL_DB)) * HOP / RATE >= RIVAL_SECONDS)
