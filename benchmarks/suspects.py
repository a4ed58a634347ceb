"""How many labels that were swapped on purpose lead ``suspects.csv``."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import speechecoc as se
from speechecoc.base.columns import data_frame
from speechecoc.report.suspects import suspects_table

from .formant_truth import hillenbrand_folder

SHARE = 0.03


def main() -> None:
    table, random = pd.read_csv(hillenbrand_folder() / "segments.csv"), np.random.default_rng(0)
    swapped = random.choice(len(table), round(SHARE * len(table)), replace=False)
    for row in swapped:
        table.loc[row, "label"] = random.choice(sorted({*table.label} - {table.label[row]}))
    table["audio"] = [str(hillenbrand_folder() / name) for name in table.audio]
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(manifest := Path(folder, "manifest.csv"), index=False)
        suspects = data_frame(*suspects_table(se.run("vowels", manifest, jobs=1).tested))
    first = {Path(name).name for name in suspects.audio[: len(swapped)]}
    found = sum(Path(name).name in first for name in table.audio[swapped])
    print(f"{found} of {len(swapped)} swapped labels are among as many top suspects\n")
