"""Fits the weights of ``doubt``: on the tuning talkers, also in noise, and synthetic vowels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from speechecoc.base.groups import numbered
from speechecoc.measurement import quality

from .formant_truth import PERCENT, TUNING_FOLDS, Tokens, hillenbrand, is_off, synthetic

CLEAN_WEIGHT = 4
"""Few clean tokens are wrong, and those are the hardest to find."""


def main() -> None:
    rows, wrong, weights = [], [], []
    for tokens, used, weight in _corpora():
        measured = tokens.measured()
        tracks = measured.tracks
        signs = quality.signs(tracks, measured.voices, numbered(measured.labels))
        used = used & ~quality.lacks_formants(tracks)
        off = is_off(tracks.values[:, : len(PERCENT), :3], tokens.formants_hz).any(axis=(1, 2))
        rows.append(np.column_stack([*signs.values()])[used])
        wrong.append(off[used])
        weights.append(np.full(used.sum(), weight))
    model = LogisticRegression(C=0.3, max_iter=1000)
    model.fit(np.vstack(rows), np.concatenate(wrong), np.concatenate(weights))
    print(f"BIAS = {model.intercept_[0]:.2f}")
    print("WEIGHTS =", dict(zip(signs, model.coef_[0].round(2).tolist(), strict=True)))


def _corpora() -> Iterator[tuple[Tokens, NDArray[np.bool_], int]]:
    clean = hillenbrand()
    tuning = clean.table.fold.isin(TUNING_FOLDS).to_numpy()
    yield clean, tuning, CLEAN_WEIGHT
    for snr_db in (20, 10):
        yield clean.in_noise(snr_db, seed=1), tuning, 1
    for seed, (rate, snr_db) in enumerate([(8000, 30), (16_000, 60), (16_000, 20)]):
        tokens = synthetic(rate, snr_db, seed)
        yield tokens, np.ones(len(tokens.audio), bool), 1
