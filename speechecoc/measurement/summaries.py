"""A token's tracks as a few numbers, and a speaker's tokens as means and deviations."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..base.columns import Block
from .tracks import CORE, Tracks

COEFFICIENTS = 3


def shapes(tracks: Tracks, percent: Sequence[float]) -> dict[str, NDArray[np.float64]]:
    """F1-F3 at each of ``percent``, and the cosine transform of their tracks over ``CORE``."""
    cosines = np.cos(np.pi * np.outer(np.arange(len(CORE)) + 0.5, range(COEFFICIENTS)) / len(CORE))
    columns = {}
    for formant in range(3):
        hz = tracks.values[:, :, formant].astype(float)
        for place in percent:
            columns[f"F{formant + 1}_{place:g}"] = hz[:, tracks.percent.index(place)].round(1)
        # Scaled so that the track is the sum of each coefficient times its cosine.
        amplitudes = hz[:, : len(CORE)] @ (cosines / (cosines**2).sum(axis=0))
        columns |= {f"F{formant + 1}_dct{k}": own.round(1) for k, own in enumerate(amplitudes.T)}
    return columns


def by_cell(
    speakers: Sequence[str],
    labels: Sequence[str],
    counted: Mapping[str, NDArray[np.bool_]],
    numbers: Mapping[str, NDArray[np.float64]],
) -> tuple[list[str], list[Block]]:
    """For each speaker and label: the ``counted``, and the mean and deviation of ``numbers``."""
    pairs = list(zip(speakers, labels, strict=True))
    cells = {pair: number for number, pair in enumerate(sorted(set(pairs)))}
    cell = np.array([cells[pair] for pair in pairs])
    counts = [np.bincount(cell, marks).astype(np.int64) for marks in counted.values()]
    statistics = {}
    for name, values in numbers.items():
        known = np.bincount(cell, np.isfinite(values))
        mean = np.bincount(cell, np.nan_to_num(values)) / np.where(known > 0, known, np.nan)
        squares = np.bincount(cell, np.nan_to_num(values - mean[cell]) ** 2)
        statistics[f"{name}_mean"] = mean.round(4)
        statistics[f"{name}_sd"] = np.sqrt(squares / np.where(known > 1, known - 1, np.nan)).round(
            4
        )
    names: Block = [[speaker for speaker, _ in cells], [label or None for _, label in cells]]
    return ["speaker", "label", *counted, *statistics], [[*names, *counts, *statistics.values()]]
