"""Test log loss of calibrated probabilities, beside scikit-learn's calibrated SVC."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

import speechecoc as se

from .svm_tasks import TABLES, Task, load
from .timing import data_folder, print_table

SETS = ("vowel", "letter", "ISOLET")
DECODERS = ("coupling", "exponential", "logistic", "hinge", "hamming")


def speakers(name: str) -> NDArray[Any] | None:
    """Of the training rows; those whose speaker is not known form one group."""
    table = pd.read_csv(data_folder() / "tables" / TABLES[name], dtype={"speaker": str})
    if "speaker" not in table:
        return None
    return table.speaker[table.split == "train"].fillna("").to_numpy()


def contenders(task: Task) -> Iterator[tuple[str, Any]]:
    groups, svc = speakers(task.name), SVC(**task.options)
    learner = se.make("learner", "svm", **task.options)
    ours = se.ECOCClassifier(learner, calibrate=True, n_jobs=2).fit(task.x, task.y, groups=groups)
    for decoder in DECODERS:
        yield f"`{decoder}`", ours.with_decoder(decoder)
    libsvm = SVC(**task.options, probability=True, random_state=0)
    with warnings.catch_warnings(category=FutureWarning, action="ignore"):
        yield "`SVC(probability=True)`", libsvm.fit(task.x, task.y)
    # The peer gets folds by speaker too, which its users would have to ask for.
    folds = 5 if groups is None else list(GroupKFold(5).split(task.x, task.y, groups))
    for method in ("sigmoid", "isotonic", "temperature"):
        peer = CalibratedClassifierCV(svc, method=method, cv=folds, ensemble=False, n_jobs=2)
        yield f"`CalibratedClassifierCV(SVC)`, {method}", peer.fit(task.x, task.y)


def main() -> None:
    rows: dict[str, list[str]] = {}
    for task in map(load, SETS):
        for name, model in contenders(task):
            probabilities = model.predict_proba(task.test_x)
            error = np.mean(probabilities.argmax(axis=1) != task.test_y)
            cell = f"{log_loss(task.test_y, probabilities):.3f} ({error:.1%})"
            rows.setdefault(name, []).append(cell)
    print_table(["log loss (error)", *SETS], ([name, *cells] for name, cells in rows.items()))
