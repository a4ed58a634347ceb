"""Formant and F0 accuracy beside Praat, and the quality flag."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

import speechecoc as se

from .formant_truth import (
    PERCENT,
    TUNING_FOLDS,
    Tokens,
    errors,
    hillenbrand,
    hillenbrand_folder,
    is_off,
    praat_f0,
    praat_formants,
    synthetic,
)
from .timing import print_table

SEED = 2024
"""Settings were chosen on vowels from other seeds."""
MIDDLE = PERCENT.index(50)


def main() -> None:
    tokens = hillenbrand()
    truth, f0 = tokens.formants_hz, tokens.table.F0.to_numpy()
    everyone, rest = np.ones(len(truth), bool), ~tokens.table.fold.isin(TUNING_FOLDS).to_numpy()
    manifest = hillenbrand_folder() / "segments.csv"
    found, found_f0, flag = measured(manifest)
    methods = {
        "`measure`": found,
        "`formants`, each token alone": token_alone(tokens),
        "`measure --ceiling 5500`": measured(manifest, ceiling_hz=5500)[0],
        "Praat, 5500 Hz": praat_formants(tokens, told=False),
        "Praat, told the talker group": praat_formants(tokens, told=True),
    }
    print_table(
        ["method", "all: mean error, Hz", "off", "other talkers: mean error, Hz", "off"],
        ([name, *errors(x, truth), *errors(x[rest], truth[rest])] for name, x in methods.items()),
    )

    off = is_off(found, truth).any(axis=(1, 2))
    ours, praats = (is_off(x[:, MIDDLE], f0) for x in (found_f0, praat_f0(tokens)))
    rows = []
    for name, who in (("all", everyone), ("other", rest)):
        shares = (f"{x[who].mean():.2%}" for x in (ours, praats, flag))
        caught = flag[who & off]
        rows.append([name, *shares, len(caught), f"{caught.sum()} ({caught.mean():.0%})"])
    print_table(["talkers", "F0 off", "Praat's F0 off", "flagged", "tokens off", "caught"], rows)

    peers = ["Praat, 5500 Hz", "Praat, told the tract length"]
    header = ["rate, Hz", "SNR, dB", "`measure`", *peers, "F0 off", "Praat's F0 off"]
    print_table(header, synthetic_rows())


def measured(manifest: Path, **options: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """F1-F3, F0 and the flag, as ``measure`` writes them."""
    table = se.measure(manifest, at=PERCENT, select="all", **options).to_pandas()
    values = table[["F1", "F2", "F3", "F0", "flag"]].to_numpy().reshape(-1, len(PERCENT), 5)
    return values[..., :3], values[..., 3], values[:, 0, 4] == 1


def token_alone(tokens: Tokens) -> NDArray[Any]:
    extractor = se.make("extractor", "formants", percent=PERCENT, values=["F1", "F2", "F3"])
    audio, segments = tokens.joined()
    hz = se.NUMPY.map_blocks(
        lambda block: extractor.segments(se.NUMPY, audio, block, tokens.rate), segments, rows=64
    )
    return np.where(hz > 0, hz, np.nan)


def synthetic_rows() -> Iterator[list[Any]]:
    for rate in (8000, 16_000, 44_100):
        for snr_db in (60, 30, 20):
            tokens = synthetic(rate, snr_db, SEED)
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                for file, samples in zip(tokens.table.audio, tokens.audio, strict=True):
                    soundfile.write(folder / file, samples, rate)
                tokens.table.to_csv(folder / "manifest.csv", index=False)
                found, found_f0, _ = measured(folder / "manifest.csv")
            methods = (found, praat_formants(tokens, told=False), praat_formants(tokens, told=True))
            f0 = tokens.table.F0.to_numpy()
            yield [
                rate,
                snr_db,
                *("; ".join(errors(x, tokens.formants_hz)) for x in methods),
                *(f"{is_off(x[:, MIDDLE], f0).mean():.2%}" for x in (found_f0, praat_f0(tokens))),
            ]
