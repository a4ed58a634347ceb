"""Utschick and Nossek (1998) repeated, with each result beside the published one."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

import speechecoc as se

from ..readers.table import TableReader
from .utschick_experiments import (
    BINARY,
    CAPACITY,
    LARGE,
    METHODS,
    NARROW,
    OPTIMAL,
    SIGNS,
    SMALL,
    Experiments,
    Run,
    System,
    half_way_size,
    principal_components,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Runs = dict[System, dict[str, list[Run]]]
BASELINES = (BINARY, SIGNS)
# Published: (test, training) error in percent, patterns per weight, and steps.
PAPER_ERRORS = {
    SMALL: {BINARY: (9.61, 5.98), OPTIMAL: (8.01, 3.70)},
    LARGE: {BINARY: (2.69, 0.0), OPTIMAL: (2.75, 0.0)},
}
PAPER_CAPACITY = {BINARY: 3.41, OPTIMAL: 4.63}
PAPER_STEPS = {BINARY: 22_700, OPTIMAL: 14_800}
PAPER_DISTURBANCE_RATIO = 10
CAPACITY_WEIGHTS = CAPACITY.units * (CAPACITY.inputs + 1)
NOTES = [
    "The paper's digits are not public. These are others, reduced to 40 and 194 principal "
    "components, so compare the ratios and not the error rates.",
    "The paper's units were discontinuous and it does not give their update rule. These are tanh "
    "units, moved by minimum-norm (Gauss-Newton) steps until each network meets its target.",
    "Binary targets can be read two ways. 'binary' moves every output to the codeword when the "
    "decoder errs. 'binary, by signs' counts any output of the wrong sign as an error, and moves "
    "only those. 'optimal' has eta = 0.25 and the metric (9).",
    "A claim holds if its ratio gets at least three quarters of the way from 1 to the paper's. "
    "The ratios depend on the networks' reach, which the paper's units did not have.",
]


class UtschickNossek(se.Study):
    """Optimal against binary targets for parallel networks: Figures 2 and 3, Tables 1 and 2."""

    file: str = "mnist_20k_20k.csv.gz"
    """The table in the data folder: a split column, and at least 194 numeric features."""
    reach: Annotated[float, Field(gt=1.1)] = 32.0
    """The largest output of a network, for every method."""
    seeds: Annotated[int, Field(ge=1)] = 5
    """Runs behind each figure of Tables 1 and 2."""
    max_steps: Annotated[int, Field(ge=1, le=10**8)] = 200_000
    """The most errors that a run of Tables 1 and 2 may correct."""
    capacity_runs: Annotated[int, Field(ge=1)] = 10
    """Runs behind each point of Figure 3."""
    capacity_steps: Annotated[int, Field(ge=1, le=10**8)] = 30_000
    """The most errors that a run of Figure 3 may correct."""

    def run(self, data: Path | None, jobs: int) -> se.StudyResult:
        table = self._read(data)
        experiments = Experiments(*principal_components(table), self.reach, self.max_steps, jobs)
        runs = {system: experiments.generalisation(system, self.seeds) for system in (SMALL, LARGE)}
        brief = replace(experiments, max_steps=self.capacity_steps)
        curves = {method: brief.success_curve(method, self.capacity_runs) for method in METHODS}
        capacity = {method: half_way_size(curve) for method, curve in curves.items()}
        fits = {b: experiments.largest_common_fit((b, OPTIMAL), self.seeds) for b in BASELINES}
        claims = _claims(runs, capacity, fits)
        errors = {
            f"{system.inputs} inputs": {m: [r.test_error for r in runs[system][m]] for m in METHODS}
            for system in runs
        }
        metrics = {
            "error": _mean_error(runs[SMALL][OPTIMAL]),
            "tested": len(experiments.test),
            "skipped": len(table.skipped),
            "test_errors": errors,
            "capacity_rows": capacity,
            "ratios": {name: {"paper": paper, **found} for name, paper, found in claims},
        }
        tables = {
            f"Table 1: test (training) error in percent, mean of {self.seeds} runs": _table_1(runs),
            "Table 2: steps until no error is left, 194 inputs": _table_2(fits),
            f"Capacity: rows fitted in half the runs, within {self.capacity_steps:,} steps": (
                _capacity_table(capacity)
            ),
            "The paper's claims, as ratios in favour of optimal targets": [
                ["claim", "paper", *(f"against {baseline}" for baseline in BASELINES)],
                *(
                    [name, f"{paper:.2f}", *(verdict(found[b], paper) for b in BASELINES)]
                    for name, paper, found in claims
                ),
            ],
        }
        figures = {
            "Figure 2: the weight change of a step": _figure_2(runs),
            "Figure 3: error-free runs by the size of the training set": _figure_3(curves),
        }
        title = "Utschick and Nossek: optimal targets for parallel networks"
        return se.StudyResult(title, metrics, tables, figures, list(NOTES))

    def _read(self, data: Path | None) -> se.Table:
        if data is None:
            raise se.InputError(f"this study needs a local file: pass --data with {self.file}")
        path = data / self.file if data.is_dir() else data
        table = TableReader().read(path)
        if set(table.splits or ()) != {"train", "test"} or len(set(table.labels or ())) < 2:
            raise se.InputError(f"{path}: needs several classes, and a split of train and test")
        if len(table.columns) < LARGE.inputs or table.categories or np.isnan(table.x).any():
            raise se.InputError(f"{path}: needs {LARGE.inputs} or more numeric features, no gaps")
        return table


def verdict(found: float | None, paper: float) -> str:
    """A ratio in favour of optimal targets, judged against the published one."""
    if found is None:
        return "not measurable"
    if found <= 1:
        return f"{found:.2f}: does not hold"
    return f"{found:.2f}: " + ("holds" if found - 1 >= 0.75 * (paper - 1) else "in direction only")


def _mean_error(runs: list[Run]) -> float:
    return float(np.mean([run.test_error for run in runs]))


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def _claims(
    runs: Runs,
    capacity: dict[str, float | None],
    fits: dict[str, tuple[int, list[float]] | None],
) -> list[tuple[str, float, dict[str, float | None]]]:
    """Each claim, its published ratio, and the ratio found against each kind of binary target."""

    def disturbance(system: System, baseline: str) -> float | None:
        both = [runs[system][baseline], runs[system][NARROW]]
        # Steps grow as the weights do, so both are taken over the same number.
        steps = min(len(run.disturbances) for each in both for run in each)
        return _ratio(*(sum(float(r.disturbances[:steps].sum()) for r in each) for each in both))

    small = {method: _mean_error(each) for method, each in runs[SMALL].items()}
    return [
        *(
            (
                f"smaller weight changes, eta 0.1, {system.inputs} inputs",
                PAPER_DISTURBANCE_RATIO,
                {b: disturbance(system, b) for b in BASELINES},
            )
            for system in runs
        ),
        (
            "more capacity",
            PAPER_CAPACITY[OPTIMAL] / PAPER_CAPACITY[BINARY],
            {b: _ratio(capacity[OPTIMAL], capacity[b]) for b in BASELINES},
        ),
        (
            "fewer steps",
            PAPER_STEPS[BINARY] / PAPER_STEPS[OPTIMAL],
            {b: _ratio(*fit[1]) if fit else None for b, fit in fits.items()},
        ),
        (
            "lower test error, 40 inputs",
            PAPER_ERRORS[SMALL][BINARY][0] / PAPER_ERRORS[SMALL][OPTIMAL][0],
            {b: _ratio(small[b], small[OPTIMAL]) for b in BASELINES},
        ),
    ]


def _table_1(runs: Runs) -> list[list[str]]:
    rows = [["inputs x units", "targets", "paper", "last weights", "test range", "averaged"]]
    for system, by_method in runs.items():
        for method, each in by_method.items():
            errors = [(r.test_error, r.training_error, r.averaged_test_error) for r in each]
            test, training, averaged = 100 * np.array(errors).T
            paper = PAPER_ERRORS[system].get(method)
            rows.append(
                [
                    f"{system.inputs} x {system.units}",
                    method,
                    f"{paper[0]:.2f} ({paper[1]:.2f})" if paper else "",
                    f"{test.mean():.2f} ({training.mean():.2f})",
                    f"{test.min():.1f} to {test.max():.1f}",
                    f"{averaged.mean():.2f}",
                ]
            )
    return rows


def _table_2(fits: dict[str, tuple[int, list[float]] | None]) -> list[list[str]]:
    rows = [["comparison", "training rows", "binary", "optimal", "steps saved"]]
    published = (20_000, [float(PAPER_STEPS[BINARY]), float(PAPER_STEPS[OPTIMAL])])
    for name, fit in {"paper": published, **fits}.items():
        if fit is None:
            rows.append([name, "none that both fit", "", "", ""])
        else:
            size, (binary, optimal) = fit
            saved = f"{1 - optimal / binary:.0%}" if binary else ""
            rows.append([name, f"{size:,}", f"{binary:,.0f}", f"{optimal:,.0f}", saved])
    return rows


def _capacity_table(capacity: dict[str, float | None]) -> list[list[str]]:
    rows = [["targets", "rows", "rows per weight of a network", "paper"]]
    for method, size in capacity.items():
        found = [f"{size:,.0f}", f"{size / CAPACITY_WEIGHTS:.1f}"] if size else ["out of range", ""]
        rows.append([method, *found, str(PAPER_CAPACITY.get(method, ""))])
    return rows


def _colour(method: str) -> str:
    return se.COLOURS[list(METHODS).index(method)]


def _figure_2(runs: Runs) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, system in zip(figure.subplots(1, 2, sharey=True), runs, strict=True):
        for method in (*BASELINES, NARROW):
            steps = min(len(run.disturbances) for run in runs[system][method])
            mean = np.mean([run.disturbances[:steps] for run in runs[system][method]], axis=0)
            edges = np.unique(np.geomspace(1, steps + 1, 60).astype(int)) - 1
            smooth = np.add.reduceat(mean, edges[:-1]) / np.diff(edges)
            axes.loglog(edges[1:], smooth, label=method, color=_colour(method))
        axes.set(title=f"{system.inputs} inputs, {system.units} units", xlabel="step")
    figure.axes[0].set_ylabel("norm of the weight change")
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=3)
    return figure


def _figure_3(curves: dict[str, dict[int, float]]) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    # Hollow markers of different shapes keep curves that coincide both visible.
    for marker, (method, curve) in zip("os^vD", curves.items(), strict=True):
        style: dict[str, Any] = {"marker": marker, "ms": 8, "mfc": "none", "color": _colour(method)}
        axes.plot(list(curve), list(curve.values()), label=method, **style)
    axes.axhline(0.5, color="grey", linewidth=0.5)
    axes.set(xlabel="training rows", ylabel="share of runs without error", xlim=(0, None))
    figure.legend(loc="outside right upper")
    return figure
