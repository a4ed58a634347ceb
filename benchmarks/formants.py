"""Formant and F0 accuracy beside Praat, and the quality flag."""

import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from .formant_truth import (
    PERCENT,
    TUNING_FOLDS,
    Tokens,
    errors,
    hillenbrand,
    is_off,
    praat_f0,
    praat_formants,
    synthetic,
)
from .timing import data_folder, print_table

SEED = 2024
"""Settings were chosen on vowels from other seeds."""
MIDDLE = PERCENT.index(50)


def main() -> None:
    tokens = hillenbrand()
    truth, f0 = tokens.formants_hz, tokens.table.F0.to_numpy()
    everyone, rest = np.ones(len(truth), bool), ~tokens.table.fold.isin(TUNING_FOLDS).to_numpy()
    found, found_f0, _ = measured(tokens)
    methods = {
        "`measure`": found,
        "`formants`, each token alone": token_alone(tokens),
        "`measure --ceiling 5500`": measured(tokens, ceiling_hz=5500)[0],
        "Praat, 5500 Hz": praat_formants(tokens, told=False),
        "Praat, told the talker group": praat_formants(tokens, told=True),
    }
    print_table(
        ["method", "all: mean error, Hz", "off", "other talkers: mean error, Hz", "off"],
        ([name, *errors(x, truth), *errors(x[rest], truth[rest])] for name, x in methods.items()),
    )

    ours, praats = (is_off(x[:, MIDDLE], f0) for x in (found_f0, praat_f0(tokens)))
    talkers = {"all": everyone, "other": rest}
    print_table(
        ["talkers", "F0 off", "Praat's F0 off"],
        (
            [name, *(f"{x[who].mean():.2%}" for x in (ours, praats))]
            for name, who in talkers.items()
        ),
    )
    header = ["noise", "talkers", "tokens off", "mean doubt", "flagged", "caught"]
    print_table(header, flag_rows(tokens, talkers))
    header = ["tracker", "languages", "/i/ with F2 below 1,500 Hz or none", "/u/, /o/ above 1,800"]
    print_table([*header, "of those, flagged", "of all vowels, flagged"], field_rows())

    peers = ["Praat, 5500 Hz", "Praat, told the tract length"]
    header = ["rate, Hz", "SNR, dB", "`measure`", *peers, "F0 off", "Praat's F0 off"]
    print_table(header, synthetic_rows())


def measured(tokens: Tokens, **options: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """F1-F3, F0, and the doubt and flag, as ``measure`` writes them."""
    table = tokens.measured(**options).to_pandas()
    values = (
        table[["F1", "F2", "F3", "F0", "doubt", "flag"]].to_numpy().reshape(-1, len(PERCENT), 6)
    )
    return values[..., :3], values[..., 3], values[:, 0, 4:]


def flag_rows(clean: Tokens, talkers: dict[str, NDArray[np.bool_]]) -> Iterator[list[str]]:
    for noise, tokens in {"none": clean, "white, 10 dB": clean.in_noise(10, SEED)}.items():
        found, _, quality = measured(tokens)
        off, (doubt, flag) = is_off(found, tokens.formants_hz).any(axis=(1, 2)), quality.T
        for name, who in talkers.items():
            shares = (f"{x[who].mean():.1%}" for x in (off, doubt, flag))
            yield [noise, name, *shares, _share(flag[who & off] == 1)]


def field_rows() -> Iterator[list[str]]:
    """Settings were chosen on every second language in alphabetical order, from the second."""
    for tracker in ("resonances", "formant_candidates"):
        table = se.measure(data_folder() / "voxangeles", tracker=tracker, jobs=1).tokens()
        vowel = table.label.map(_without_diacritics)
        front, back = vowel == "i", vowel.isin(["u", "o"])
        low, high = front & ~(table.F2 >= 1500), back & (table.F2 > 1800)
        tuning = table.speaker.isin(sorted(set(table.speaker))[1::2])
        for name, who in {"all": tuning | ~tuning, "tuning": tuning, "other": ~tuning}.items():
            marks = low[front & who], high[back & who], table.flag[(low | high) & who]
            yield [f"`{tracker}`", name, *map(_share, marks), f"{table.flag[who].mean():.0%}"]


def _without_diacritics(label: str) -> str:
    letters = unicodedata.normalize("NFD", label)
    return "".join(letter for letter in letters if unicodedata.category(letter) in ("Ll", "Lo"))


def _share(marks: Any) -> str:
    return f"{marks.sum()} of {len(marks)} ({marks.mean():.1%})"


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
            found, found_f0, _ = measured(tokens)
            methods = (found, praat_formants(tokens, told=False), praat_formants(tokens, told=True))
            f0 = tokens.table.F0.to_numpy()
            yield [
                rate,
                snr_db,
                *("; ".join(errors(x, tokens.formants_hz)) for x in methods),
                *(f"{is_off(x[:, MIDDLE], f0).mean():.2%}" for x in (found_f0, praat_f0(tokens))),
            ]
