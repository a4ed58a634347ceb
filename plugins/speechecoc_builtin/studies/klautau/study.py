"""Table 1: seven ways to decode the same support vector machines."""

from __future__ import annotations

from dataclasses import field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

import speechecoc as se

from .sets import SETS, Task, Unavailable, load

COLUMNS = ("max-wins", "Hamming", "-z", "(1-z)+", "(0.5-z)+", "exp(-z)", "ANN")
MARGIN_DECODERS = ("linear", "hinge", {"name": "hinge", "margin": 0.5}, "exponential")
DRAWN_SET = "pbvoweluF1-2"
CLOSE_TOKENS = 2


def _paper_learner() -> se.Learner:
    svm = se.make("learner", "svm", C=1, kernel="poly", degree=4, gamma=1, coef0=1)
    # In this order only numbers are scaled: an indicator that is always 1 stays 1.
    transforms = ["impute", "min_max", "one_hot"]
    return se.make("learner", "per_column", transforms=transforms, learner=svm)


class Klautau(se.Study):
    """Table 1 and Figures 1 to 4 of Klautau, Jevtic and Orlitsky (2002)."""

    sets: Annotated[list[str], Field(min_length=1)] = field(default_factory=lambda: list(SETS))
    """The rows of the table to compute."""
    seeds: Annotated[int, Field(ge=1, le=100)] = 5
    """The ANN column is a mean over this many networks."""
    learner: se.Learner = field(default_factory=_paper_learner)
    """By default the paper's: the kernel (x.y + 1)^4 and C = 1, scaled anew for each column."""

    def run(self, data: Path | None, jobs: int) -> se.StudyResult:
        from .figures import draw_bounds, draw_vowels

        tasks, absent = self._load(data)
        result = se.StudyResult("Klautau, Jevtic and Orlitsky (2002)", {"sets": {}})
        result.figures["Figure 1. Bounds (4) and (6), for all pairs with Hamming decoding"] = (
            draw_bounds()
        )
        bounds = [["Data set", "Decoder", "Training error", "Bound (2)", "Theorem 1"]]
        for name, task in tasks.items():
            models = self._fit(task, jobs)
            result.metrics["sets"][name] = _measure(name, task, models)
            bounds += [_bounds_row(name, COLUMNS[i], models[i]) for i in (1, 3)]
            if name == DRAWN_SET and task.table.x.shape[1] == 2:
                result.figures |= {
                    f"Figure 2. The training set of {name}": draw_vowels(task),
                    "Figure 3. One-vs-all with max-wins": draw_vowels(task, models[0]),
                    "Figure 4. All pairs with Hamming decoding": draw_vowels(task, models[1]),
                }
        measured = result.metrics["sets"]
        result.tables = {
            "Table 1. Test error in %: measured (published)": [
                ["Data set", *COLUMNS],
                *([name, *_cells(name, measured.get(name))] for name in dict.fromkeys(self.sets)),
            ],
            "Bounds on the training error in %, with all pairs": bounds,
        }
        # The headline error is that of the paper's own method, over all the sets' test rows.
        tested = sum(row["tested"] for row in measured.values())
        result.metrics |= {
            "error": sum(row["errors"]["ANN"] for row in measured.values()) / tested,
            "tested": tested,
            "skipped": sum(len(task.table.skipped) for task in tasks.values()),
            "not_run": absent,
        }
        result.notes = self._notes(measured, absent) + [
            f"{each.file}: skipped, {each.cause}"
            for task in tasks.values()
            for each in task.table.skipped
        ]
        return result

    def _load(self, data: Path | None) -> tuple[dict[str, Task], dict[str, str]]:
        for name in set(self.sets) - SETS.keys():
            raise se.InputError(
                f"the paper has no set '{name}'. {se.toolkit.did_you_mean(name, SETS)}"
            )
        if data is not None and not data.is_dir():
            raise se.InputError(f"{data} is not a folder; this study reads a folder of tables")
        tasks, absent = {}, {}
        for name in self.sets:
            try:
                tasks[name] = load(SETS[name], data)
            except Unavailable as error:
                absent[name] = str(error)
        if not tasks:
            causes = "; ".join(f"{name}: {cause}" for name, cause in absent.items())
            raise se.InputError(f"none of the paper's data sets is at hand. {causes}")
        return tasks, absent

    def _fit(self, task: Task, jobs: int) -> list[se.ECOCClassifier]:
        """A classifier for each column of the table, and for the last one for each seed."""
        table, train = task.table, task.train
        known: dict[str, Any] = {
            "groups": None if table.speakers is None else np.array(table.speakers)[train],
            "levels": [len(table.categories.get(column, ())) for column in table.columns],
        }
        one_vs_all, all_pairs = (
            se.ECOCClassifier(self.learner, code, decoder, n_jobs=jobs).fit(
                table.x[train], task.y[train], **known
            )
            for code, decoder in (("one_vs_all", "max_wins"), ("all_pairs", "hamming"))
        )
        networks = ({"name": "stacked", "seed": seed} for seed in range(self.seeds))
        return [one_vs_all, all_pairs, *map(all_pairs.with_decoder, (*MARGIN_DECODERS, *networks))]

    def _notes(self, measured: dict[str, Any], absent: dict[str, str]) -> list[str]:
        close = {
            name: sum(
                abs(row["errors"][column] - row["published_errors"][column]) <= CLOSE_TOKENS
                for column in COLUMNS[:-1]
            )
            for name, row in measured.items()
        }
        return [
            "Max-wins uses the one-vs-all code, and the other columns all pairs. ANN is the "
            f"stacked decoder, as a mean over {self.seeds} seeds.",
            f"Of the six cells outside the ANN column, within {CLOSE_TOKENS} test tokens of the "
            f"paper: {', '.join(f'{name} {count}' for name, count in close.items())}.",
            f"Read from {', '.join(row['file'] for row in measured.values())}.",
            *(f"{name} was not run: {cause}" for name, cause in absent.items()),
            *([f"Figures 2 to 4 need {DRAWN_SET}."] if DRAWN_SET not in measured else []),
        ]


def _measure(name: str, task: Task, models: list[se.ECOCClassifier]) -> dict[str, Any]:
    x, y = task.table.x[~task.train], task.y[~task.train]
    counts = [int(np.sum(model.predict(x) != y)) for model in models]
    by_seed = counts[len(COLUMNS) - 1 :]
    errors = [*counts[: len(COLUMNS) - 1], float(np.mean(by_seed))]
    published = [round(percent / 100 * len(y)) for percent in SETS[name].published_percent]
    return {
        "file": task.path.name,
        "tested": len(y),
        "errors": dict(zip(COLUMNS, errors, strict=True)),
        "published_errors": dict(zip(COLUMNS, published, strict=True)),
        "ann_errors_by_seed": by_seed,
    }


def _cells(name: str, row: dict[str, Any] | None) -> list[str]:
    missing = "no file" if SETS[name].public_files else "needs a local file"
    ours = [f"{100 * row['errors'][c] / row['tested']:.2f}" if row else missing for c in COLUMNS]
    return [f"{a} ({b:.2f})" for a, b in zip(ours, SETS[name].published_percent, strict=True)]


def _bounds_row(name: str, column: str, model: se.ECOCClassifier) -> list[str]:
    bounds = model.bounds()
    rates = bounds.error, bounds.bound_2, bounds.theorem_1
    return [name, column, *("does not apply" if r is None else f"{100 * r:.2f}" for r in rates)]
