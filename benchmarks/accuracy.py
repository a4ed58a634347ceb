"""The segment recipes beside scripts on librosa, Praat and scikit-learn, on the same folds."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import speechecoc as se

from . import vowel_scripts as scripts
from .timing import data_folder, print_table

CORPORA = {"Hillenbrand": "hillenbrand/segments.csv", "EmoDB": "emodb", "FSDD": "fsdd"}
UNSEEN = {
    "Hillenbrand": lambda table: table.fold.isin(["3", "4"]),
    "EmoDB": lambda table: table.speaker.isin(["12", "14"]),
    "FSDD": lambda table: table.speaker.isin(["theo", "yweweler"]),
}
"""The tokens that had no part in choosing the recipes' settings."""
SCRIPT_COLUMNS = {
    "vowels": [scripts.MFCC_COLUMNS, slice(None)],
    "vowels-formants": [scripts.FORMANT_COLUMNS],
    "vowels-normalized": [scripts.MFCC_COLUMNS, slice(None)],
    "words": [slice(None)],
}
CASES = [
    *((recipe, corpus) for corpus in ("Hillenbrand", "EmoDB") for recipe in [*SCRIPT_COLUMNS][:3]),
    ("words", "FSDD"),
]


@cache
def _script_features(recipe_is_words: bool, tokens: tuple[scripts.Token, ...]) -> Any:
    features = scripts.word_features if recipe_is_words else scripts.vowel_features
    return scripts.extract(features, tokens, jobs=1)


def _script_errors(recipe: str, folder: Path, table: Any) -> Any:
    """Which tokens the script gets wrong, with the features and C that do best in test."""
    tokens = tuple(zip(map(folder.joinpath, table.audio), table.start, table.end, strict=True))
    x = _script_features(recipe == "words", tokens)
    if recipe == "vowels-normalized":
        x = scripts.z_scores(x, table.speaker.to_numpy(str))
    labels, folds = table.label.to_numpy(str), table.fold.to_numpy(str)
    tried = (
        scripts.cross_validate(scripts.classifier(C), x[:, columns], labels, folds) != labels
        for columns in SCRIPT_COLUMNS[recipe]
        for C in (1, 3, 10)
    )
    return min(tried, key=np.sum)


def _rows() -> Iterator[list[object]]:
    for recipe, corpus in CASES:
        path = data_folder() / CORPORA[corpus]
        settings = {"evaluation.hold_out": ["speaker"]}
        table = se.run(recipe, path, settings=settings).predictions.sort_values(["audio", "start"])
        ours = (table.label != table.predicted).to_numpy()
        theirs = _script_errors(recipe, path if path.is_dir() else path.parent, table)
        errors = [
            f"{wrong[rows].mean():.2%}"
            for rows in (slice(None), UNSEEN[corpus](table).to_numpy())
            for wrong in (ours, theirs)
        ]
        yield [f"`{recipe}`", corpus, len(table), *errors]


def main() -> None:
    header = ["recipe", "corpus", "tokens", "error", "script", "unseen part", "script there"]
    print_table(header, _rows())
