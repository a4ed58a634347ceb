"""The rules for augmenters."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..host.protocols import Augmented, Augmenter
from . import toy
from .calls import RATES
from .contracts import REFUSED

BURST_SECONDS = (0.7, 0.9)
PROBE_SECONDS = 1.5
STEP_SECONDS = 0.005
MOST_SHIFT_SECONDS = 0.025


def augmenter_problems(plugin: Augmenter) -> Iterator[tuple[str, str]]:
    refusals = []
    for rate in RATES:
        try:
            for copy in range(plugin.count()):
                for rule, message in _copy_problems(plugin, rate, copy):
                    yield rule, f"augment, with {rate} Hz: {message}"
        except InputError as error:
            refusals.append(str(error))
    if len(refusals) == len(RATES):
        yield "runs", REFUSED.format(refusals[0])


def _copy_problems(plugin: Augmenter, rate: int, copy: int) -> Iterator[tuple[str, str]]:
    def augmented(audio: Floats) -> Augmented:
        with np.errstate(all="ignore"):
            return plugin.augment(audio.copy(), rate, copy, np.random.default_rng(0))

    burst = _burst(rate)
    result = augmented(burst)
    if not isinstance(result, Augmented) or np.ndim(result.audio) != 1 or not result.speed > 0:
        yield "shape", "return Augmented(audio), with [samples] of floats and a speed above 0"
        return
    if not np.array_equal(result.audio, augmented(burst).audio, equal_nan=True):
        yield "determinism", "two tries differ; draw every random number from rng"
    hard = toy.hard_audio(rate // 2) | {"a single sample": burst[:1], "ordinary input": burst}
    if failed := [name for name, x in hard.items() if not np.isfinite(augmented(x).audio).all()]:
        yield "finite", f"it gives NaN or infinity on {', and on '.join(failed)}; floor any divisor"
        return
    expected = BURST_SECONDS[0] / result.speed + result.delay
    found = _onset(result.audio, rate, np.ptp(BURST_SECONDS) / result.speed)
    if abs(found - expected) > MOST_SHIFT_SECONDS:
        yield (
            "time",
            f"a sound at {BURST_SECONDS[0]} s is at {found:.2f} s in the copy, but its labels "
            f"would be at {expected:.2f} s; return the real speed and delay",
        )


def _burst(rate: int) -> Floats:
    """Loud noise between two silences."""
    audio = np.zeros(round(PROBE_SECONDS * rate), np.float32)
    start, end = (round(seconds * rate) for seconds in BURST_SECONDS)
    audio[start:end] = np.clip(0.2 * toy.noise(end - start), -1, 1)
    return audio


def _onset(audio: Floats, rate: int, seconds: float) -> float:
    """When the power rises most, from one stretch of this length to the next."""
    step, steps = round(STEP_SECONDS * rate), max(round(seconds / STEP_SECONDS), 1)
    padded = np.pad(np.asarray(audio, float), (steps * step, steps * step + -len(audio) % step))
    # The logarithm weighs the sharp start of a sound against the tail that an echo gives it.
    power = (padded.reshape(-1, step) ** 2).mean(axis=1)
    total = np.cumulative_sum(np.log(power + 0.1 * power.max() + 1e-30), include_initial=True)
    rise = total[2 * steps :] - 2 * total[steps:-steps] + total[: -2 * steps]
    return float(rise.argmax() * step / rate)
