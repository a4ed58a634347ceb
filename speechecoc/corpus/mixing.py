"""The polarity and gain that make one usable channel of a file, judged from a sample of it."""

import numpy as np
from numpy.typing import NDArray

# Float files may overshoot full scale. Far above it, they were saved on another scale.
MAX_PEAK = 16.0
INT16_SCALE = 32768.0
CLICK_SAMPLES = 16
# Unrelated channels, such as two talkers', correlate far less than this.
OPPOSED_CORRELATION = -0.3


def polarities(sample: NDArray[np.float32]) -> tuple[int, ...]:
    """For each channel of ``[n, channels]``, -1 if it would cancel an earlier one, else 1."""
    signs = [1] * sample.shape[1]
    if len(sample) < 2 or len(signs) < 2:
        return tuple(signs)
    covariance = np.cov(sample.T)
    spread = np.sqrt(np.diag(covariance)) + np.finfo(np.float32).tiny
    correlation = covariance / np.outer(spread, spread)
    for channel in range(1, len(signs)):
        with_earlier = correlation[channel, :channel] * signs[:channel]
        if with_earlier[np.abs(with_earlier).argmax()] < OPPOSED_CORRELATION:
            signs[channel] = -1
    return tuple(signs)


def gain(sample: NDArray[np.float32]) -> float:
    """1, or the power of two that brings float samples on a larger scale to full scale."""
    sizes = np.abs(sample).ravel()
    # A click must not turn the whole file down.
    if np.count_nonzero(sizes > MAX_PEAK) <= CLICK_SAMPLES:
        return 1.0
    if sizes.max() <= INT16_SCALE and np.array_equal(sizes, np.round(sizes)):
        return 1 / INT16_SCALE
    peak = np.partition(sizes, -CLICK_SAMPLES)[-CLICK_SAMPLES]
    return float(2 ** -np.ceil(np.log2(peak)))
