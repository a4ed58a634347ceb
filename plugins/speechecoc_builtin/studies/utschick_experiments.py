"""The experiments of Utschick and Nossek (1998), on digits reduced by principal components."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import speechecoc as se

from ..learners.parallel_networks import ParallelNetworks, Training


class System(NamedTuple):
    inputs: int
    units: int


SMALL, LARGE, CAPACITY = System(40, 5), System(194, 3), System(40, 3)
BINARY, SIGNS = "binary", "binary, by signs"
OPTIMAL, IDENTITY, NARROW = "optimal", "optimal, C = I", "optimal, C = I, eta 0.1"
METHODS: dict[str, dict[str, Any]] = {
    BINARY: {"targets": "binary"},
    SIGNS: {"targets": "signs"},
    OPTIMAL: {"targets": "optimal", "eta": 0.25, "metric": "weights"},
    IDENTITY: {"targets": "optimal", "eta": 0.25, "metric": "identity"},
    NARROW: {"targets": "optimal", "eta": 0.1, "metric": "identity"},
}
SIZES_PER_DOUBLING = 3
FEWEST_ROWS = 100


class Run(NamedTuple):
    test_error: float
    training_error: float
    averaged_test_error: float
    disturbances: se.Floats


@dataclass(frozen=True)
class Experiments:
    train: se.Examples
    """Principal components, strongest first."""
    test: se.Examples
    reach: float
    max_steps: int
    jobs: int

    @property
    def code(self) -> se.CodeMatrix:
        return 2 * np.eye(self.train.y.max() + 1, dtype=np.int8) - 1

    @property
    def sizes(self) -> list[int]:
        """Sizes of training set, rising by a constant factor to all the rows."""
        rungs = int(SIZES_PER_DOUBLING * np.log2(max(len(self.train) / FEWEST_ROWS, 1)))
        return [
            round(len(self.train) / 2 ** (i / SIZES_PER_DOUBLING)) for i in range(rungs, -1, -1)
        ]

    def fit(self, method: str, system: System, rows: int, seed: int) -> Training:
        """Train as the paper does, on errors alone, with ``rows`` rows drawn for this seed."""
        drawn = np.random.default_rng(seed).permutation(len(self.train))[:rows]
        learner = ParallelNetworks(
            units=system.units,
            reach=self.reach,
            margin=0,
            max_steps=self.max_steps,
            max_passes=self.max_steps + 1,
            seed=seed,
            **METHODS[method],
        )
        return learner.train(_first(self.train, system).take(drawn), self.code)

    def generalisation(self, system: System, seeds: int) -> dict[str, list[Run]]:
        """Table 1 and Figure 2: every method on all the rows."""
        train, test = _first(self.train, system), _first(self.test, system)

        def run(task: tuple[str, int]) -> Run:
            done = self.fit(task[0], system, len(train), task[1])
            pairs = ((done.last, test), (done.last, train), (done.averaged, test))
            first, second, third = (networks.error(rows, self.code) for networks, rows in pairs)
            return Run(first, second, third, done.disturbances)

        runs = se.toolkit.map_threads(run, list(product(METHODS, range(seeds))), self.jobs)
        return {method: runs[i * seeds : (i + 1) * seeds] for i, method in enumerate(METHODS)}

    def steps(self, method: str, system: System, rows: int, seeds: range) -> list[int | None]:
        """For each seed, the steps until no error is left; ``None`` if they ran out."""

        def run(seed: int) -> int | None:
            done = self.fit(method, system, rows, seed)
            return len(done.disturbances) if done.error_free else None

        return se.toolkit.map_threads(run, seeds, self.jobs)

    def success_curve(self, method: str, runs: int) -> dict[int, float]:
        """Figure 3: the share of error-free runs by size, from where it is high to where low."""
        sizes = self.sizes
        low, high = 0, len(sizes) - 1
        while low < high:  # One run at each size finds roughly where the curve falls.
            middle = (low + high + 1) // 2
            fitted = self.steps(method, CAPACITY, sizes[middle], range(1)) != [None]
            low, high = (middle, high) if fitted else (low, middle - 1)
        curve: dict[int, float] = {}
        for walk, end in ((sizes[low::-1], 1.0), (sizes[low + 1 :], 0.0)):
            for size in walk:
                steps = self.steps(method, CAPACITY, size, range(runs))
                curve[size] = 1 - steps.count(None) / runs
                if abs(curve[size] - end) < 0.25:
                    break
        return dict(sorted(curve.items()))

    def largest_common_fit(
        self, methods: tuple[str, str], seeds: int
    ) -> tuple[int, list[float]] | None:
        """Table 2: the most rows that both methods fit with every seed, and their mean steps."""
        # A failure takes the longest, so a few seeds at a time are tried before the rest.
        batches = [range(seeds)[first : first + self.jobs] for first in range(0, seeds, self.jobs)]
        for size in reversed(self.sizes):
            found: dict[str, list[Any]] = {method: [] for method in methods}
            for batch, method in product(batches, methods):
                found[method] += self.steps(method, LARGE, size, batch)
                if None in found[method]:
                    break
            else:
                return size, [float(np.mean(found[method])) for method in methods]
        return None


def half_way_size(curve: dict[int, float]) -> float | None:
    """The size at which the curve last falls through one half, if it does."""
    sizes = list(curve)
    above = [i for i, size in enumerate(sizes) if curve[size] >= 0.5]
    if not above or above[-1] == len(sizes) - 1:
        return None
    before, after = sizes[above[-1]], sizes[above[-1] + 1]
    return float(np.interp(0.5, [curve[after], curve[before]], [after, before]))


def principal_components(table: se.Table) -> tuple[se.Examples, se.Examples]:
    """The training and test rows, on the training rows' strongest components."""
    y = np.unique(table.labels or [], return_inverse=True)[1]
    training = np.array(table.splits) == "train"
    x = table.x.astype(np.float32)
    x -= x[training].mean(axis=0)
    axes = np.linalg.eigh((x[training].T @ x[training]).astype(np.float64))[1]
    axes = axes[:, ::-1][:, : LARGE.inputs]
    # The sign of an axis depends on the linear algebra library, and the runs should not.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    reduced = se.Examples(x @ axes.astype(np.float32), y)
    return reduced.take(np.flatnonzero(training)), reduced.take(np.flatnonzero(~training))


def _first(examples: se.Examples, system: System) -> se.Examples:
    return replace(examples, x=examples.x[:, : system.inputs])
