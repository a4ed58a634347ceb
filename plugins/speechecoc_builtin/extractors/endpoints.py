"""Where in a long segment the word is."""

import numpy as np

import speechecoc as se

from .mel import DB_PER_LOG, LogMel

FRAME_SECONDS = 0.02
SILENT_POWER = 1e-15
BANK = LogMel(bands=6, low_hz=200, high_hz=3800, scale="htk")
"""It leaves out rumble and hum, and is the same for a telephone as for a studio."""
BACKGROUND_SHARE = 0.2
"""A band's background is the power that this share of the frames stay under."""
RANGE_DB = 35.0
"""Nothing this far below the loudest frame is sound, however silent the background."""
ABOVE_BACKGROUND_DB = 5.0
BELOW_LOUDEST_DB = 6.0
"""Frames this near the loudest are sound, however loud the background."""
SYLLABLE_FRAMES = 10
"""Loudness is averaged in decibels over this many, so that a word outweighs a louder click."""
PAUSE_FRAMES = 15
"""A quiet stretch of this length ends the word. The closure of a stop is shorter."""
MARGIN_FRAMES = 3
REACH_FRAMES = 250
"""How far the word may extend on each side of its loudest syllable."""


def around_sound(
    xp: se.Namespace, audio: se.Array, segments: se.Array, rate: int, over_seconds: float
) -> se.Array:
    """``segments``, with those longer than ``over_seconds`` cut down to their loudest sound."""
    size = round(FRAME_SECONDS * rate)
    is_long = segments[:, 1] - segments[:, 0] > round(over_seconds * rate)
    number = xp.cumulative_sum(xp.astype(is_long, xp.int64), axis=0)

    def search(index: se.Array) -> se.Array:
        row = xp.sum(xp.astype(number <= index, xp.int64))
        segment = xp.gather(segments, xp.minimum(row, xp.length(segments) - 1))
        count = xp.maximum((segment[1] - segment[0]) // size, 1)

        def power(frames: se.Array) -> se.Array:
            return BANK.power(xp, xp.windows(audio, segment[0] + frames * size, size), rate)

        return _word_frames(xp, xp.map_blocks(power, xp.arange(count)) + SILENT_POWER)

    # A loop must run once, even if no segment is long.
    frames = xp.astype(xp.map_range(search, xp.maximum(number[-1], 1)), xp.int64)
    found = segments[:, :1] + size * xp.gather(frames, xp.maximum(number - 1, 0))
    found = xp.minimum(xp.maximum(found, segments[:, :1]), segments[:, 1:])
    return xp.where(is_long[:, None], found, segments)


def _word_frames(xp: se.Namespace, power: se.Array) -> se.Array:
    """float32 ``[1, 2]``: the first frame of ``[frames, bands]`` and the one past the last."""
    count = xp.length(power)
    index = xp.arange(count)
    # Digital silence beside a noisy recording is not its background.
    level = xp.mean(power, axis=1)
    is_live = level > 2 * SILENT_POWER
    silent = count - xp.sum(xp.astype(is_live, xp.int64))
    rank = xp.minimum(silent + (count - silent) // round(1 / BACKGROUND_SHARE), count - 1)
    background = xp.gather(xp.sort(power, axis=0), rank) + xp.max(level) * 10 ** (-RANGE_DB / 10)
    rise_db = xp.log(xp.mean(power / background, axis=1, keepdims=True) + 1e-3) * DB_PER_LOG
    rise_db = xp.maximum(rise_db, 0.0)

    starts = xp.maximum(index - SYLLABLE_FRAMES // 2, 0)
    syllables = xp.segment_mean(rise_db, starts, xp.minimum(starts + SYLLABLE_FRAMES, count))
    centre = xp.argmax(syllables[:, 0])
    least_db = xp.minimum(xp.max(rise_db) - BELOW_LOUDEST_DB, ABOVE_BACKGROUND_DB)
    sounds = xp.astype(xp.logical_and(rise_db[:, 0] > least_db, is_live), xp.float32)
    earliest = xp.min(xp.where(is_live, index, centre))
    latest = xp.max(xp.where(is_live, index, centre))

    def frames_until_pause(direction: int) -> se.Array:
        at = centre + direction * np.arange(REACH_FRAMES + PAUSE_FRAMES)
        inside = xp.minimum(xp.maximum(at, earliest), latest)
        # In a closely cut recording the "background" is the word's own weak start and end, so
        # only a whole pause before the edge is dropped.
        heard = xp.gather(sounds, inside) + xp.astype(at != inside, xp.float32)
        ahead = np.arange(REACH_FRAMES)[:, None] + np.arange(PAUSE_FRAMES)
        paused = xp.astype(xp.max(xp.gather(heard, ahead), axis=1) == 0.0, xp.int64)
        return xp.sum(xp.astype(xp.cumulative_sum(paused, axis=0) == 0, xp.int64))

    first = xp.maximum(centre + 1 - frames_until_pause(-1) - MARGIN_FRAMES, earliest)
    stop = xp.minimum(centre + frames_until_pause(1) + MARGIN_FRAMES, latest + 1)
    # The samples after the last whole frame go with it.
    stop = xp.where(stop == count, stop + 1, stop)
    return xp.astype(xp.reshape(xp.stack([first, stop]), (1, 2)), xp.float32)
