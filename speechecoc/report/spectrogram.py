"""A wide-band spectrogram, to draw over."""

import numpy as np
from matplotlib.axes import Axes

from ..base.arrays import Floats

RATE = 16_000
RANGE_DB = 55


def draw_spectrogram(axes: Axes, samples: Floats, start: float, end: float, frames: int) -> None:
    """``samples`` lie between these seconds."""
    taper = np.hanning(round(0.008 * RATE))
    padded = np.pad(np.diff(samples), len(taper) // 2)
    starts = np.linspace(0, len(samples) - 2, frames).astype(int)
    windows = padded[starts[:, None] + np.arange(len(taper))] * taper
    decibels = 20 * np.log10(np.abs(np.fft.rfft(windows, 256)).T + 1e-9)
    top = max(decibels.max(), -100)
    axes.imshow(
        decibels,
        "Greys",
        vmin=top - RANGE_DB,
        vmax=top,
        origin="lower",
        aspect="auto",
        extent=(start, end, 0, RATE / 2),
        interpolation="none",
    )
