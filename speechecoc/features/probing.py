"""What a plugin does with a fixed sound, which shows a change in the files that it reads."""

import hashlib

import numpy as np

from ..base.arrays import Floats
from ..host.plugin import Plugin
from ..host.protocols import (
    Augmenter,
    FrameExtractor,
    FrameTransform,
    Pooling,
    SegmentExtractor,
    UtteranceExtractor,
)
from ..xp import NUMPY

PROBE_SECONDS = 0.5
PROBE_SHAPE = (4, 16, 13)


def response_digest(plugin: Plugin, rate: int) -> str:
    """Empty if it does not take the probe."""
    try:
        with np.errstate(all="ignore"):
            return hashlib.sha256(np.asarray(_response(plugin, rate)).tobytes()).hexdigest()
    except Exception:  # Real data may suit it, and if not, extraction says why.
        return ""


def _response(plugin: Plugin, rate: int) -> Floats:
    rng = np.random.default_rng(0)
    audio = rng.uniform(-0.1, 0.1, round(PROBE_SECONDS * rate)).astype(np.float32)
    audio[:: rate // 125] = 0.9  # A pitch, for extractors that need one.
    tracks = rng.normal(size=PROBE_SHAPE).astype(np.float32)
    match plugin:
        case FrameExtractor():
            size = round(plugin.window_seconds * rate)
            return plugin.frames(NUMPY, NUMPY.frame(audio, 0, 4, size, size), rate)
        case SegmentExtractor():
            return plugin.segments(NUMPY, audio, np.array([[0, len(audio)]]), rate)
        case UtteranceExtractor():
            return plugin.utterance(NUMPY, audio, rate)
        case Augmenter():
            return plugin.augment(audio, rate, 0, rng).audio
        case Pooling():
            return plugin.pool(NUMPY, tracks)
        case FrameTransform():
            return plugin.apply(NUMPY, tracks[0])
    return np.empty(0)
