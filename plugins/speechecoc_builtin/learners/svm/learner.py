"""The options of the exact SVM, and the steps from examples to a scorer."""

import warnings
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

import speechecoc as se

from .gram import LEAST_CACHED_ROWS, Gram
from .kernels import Gaussian, Kernel, Polynomial
from .rows import Rows
from .scorer import KernelScorer, LinearScorer
from .solver import Solution, solve

# Float32 is twice as fast. A tiny problem never uses it, and a small one only on float32 input
# to predict, since nobody would notice the gain.
TINY_ROWS = 300
SMALL_ROWS = 2_000
# Float32 is used only where its rounding stays within this share of the tolerance.
ROUNDING_SHARE = 0.2
LIBSVM_TOLERANCE = 1e-3
# On columns shorter than this, threads mostly wait for each other.
THREADED_COLUMN_ROWS = 300
# For the state of the solver, and for kernel rows on their way into the cache.
SCRATCH_BYTES_PER_ROW = 3_000
# The most of the free memory that kernel values take. Other folds may be training too.
FREE_MEMORY_SHARE = 0.4


class SVM(se.Learner):
    """An exact C-SVM for each column, with kernel values and support vectors shared."""

    C: PositiveFloat = 1.0
    """The cost of a margin violation."""
    kernel: Literal["linear", "poly", "rbf"] = "rbf"
    """x.z, (gamma x.z + coef0)^degree, or exp(-gamma |x - z|^2)."""
    gamma: PositiveFloat | Literal["scale"] = "scale"
    """A number, or "scale" for 1 / (features * variance of all training values)."""
    degree: Annotated[int, Field(ge=1, le=64)] = 3
    """Of the polynomial kernel."""
    coef0: float = 0.0
    """Of the polynomial kernel."""
    tolerance: Annotated[float, Field(gt=0, le=1)] = LIBSVM_TOLERANCE
    """The largest violation of the optimality conditions that may remain, as in libsvm."""
    class_weight: Literal["balanced"] | list[PositiveFloat] | None = None
    """Factors on C: one per class in sorted order, or "balanced" for equal class totals."""
    memory_mb: PositiveFloat = 2048
    """The budget for kernel values, over all threads. Less is taken where memory is short."""
    max_steps: Annotated[int, Field(ge=1, lt=2**63)] = 20_000_000
    """Solver steps for each column, after which it stops with a warning."""

    def check(self, code: se.CodeMatrix) -> None:
        # Options may have been set one by one, as scikit-learn's searches do.
        self.from_options(self.get_params())
        factors = np.asarray(self.class_weight)
        if factors.ndim and len(factors) != len(code):
            raise se.InputError(f"class_weight has {len(factors)} values for {len(code)} classes")

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        kernel_values = min(
            8 * rows**2, max(self._budget_bytes(rows), 8 * LEAST_CACHED_ROWS * rows)
        )
        coefficients = rows * np.count_nonzero(code) / len(code)
        return int(
            kernel_values + rows * (SCRATCH_BYTES_PER_ROW + 24 * features) + 40 * coefficients
        )

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> se.Scorer:
        with se.toolkit.single_threaded_blas():
            return self._fit(Rows.of(examples, jobs), code)

    def _fit(self, rows: Rows, code: se.CodeMatrix) -> se.Scorer:
        kernel = self.kernel_for(rows)
        solutions = self.solve(kernel, rows, code)
        if unfinished := sum(not each.converged for each in solutions):
            from sklearn.exceptions import ConvergenceWarning

            message = (
                f"the SVM did not converge in {unfinished} of {len(solutions)} columns: "
                "scale the features, lower C, or raise tolerance or max_steps"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if self.kernel == "linear":
            return LinearScorer.of(kernel, rows, solutions)
        scorer = KernelScorer.of(kernel, rows, solutions)
        if len(rows) <= TINY_ROWS:
            return scorer
        return scorer.narrowed(
            rows.sample(32), self._allowed_rounding / 2, always=len(rows) > SMALL_ROWS
        )

    def kernel_for(self, rows: Rows) -> Kernel:
        centre = rows.mean(lambda x: x)
        if self.kernel == "linear":
            return Kernel(centre)
        gamma = self.gamma
        if gamma == "scale":
            overall = centre.mean()
            spread = rows.mean(np.errstate(over="ignore")(lambda x: np.square(x - overall))).sum()
            if not np.isfinite(spread):
                raise se.InputError("the variance of the features overflows: scale them")
            # Values that differ by rounding alone have no scale.
            gamma = 1 / spread if spread**0.5 > 1e-12 * abs(overall) else 1.0
        if self.kernel == "poly":
            return Polynomial(centre, float(gamma), self.coef0, self.degree)
        return Gaussian(centre, float(gamma))

    def solve(self, kernel: Kernel, rows: Rows, code: se.CodeMatrix) -> list[Solution]:
        """The optimum of each column's dual."""
        costs = self.C * rows.weights * self._class_factors(rows, len(code))[rows.y]
        with np.errstate(over="ignore", invalid="ignore"):
            # What one rounded kernel value, at full cost, would do to a gradient.
            rounding = kernel.rounding(kernel.left(se.NUMPY, rows.sample(256))) * costs.max()
        single = rounding * float(np.finfo(np.float32).eps) < self._allowed_rounding
        dtype = np.float32 if single and len(rows) > SMALL_ROWS else np.float64
        gram = Gram(kernel, rows, dtype, code, self._budget_bytes(len(rows)))
        problem = rows.y, costs, gram.diagonal

        def solve_column(column: int) -> Solution:
            sides = code[:, column].astype(np.float64)
            return solve(
                gram.column(sides), sides, problem, float(self.tolerance), int(self.max_steps)
            )

        longest_first = np.argsort(-gram.lengths, kind="stable")
        jobs = rows.jobs if gram.lengths.max() >= THREADED_COLUMN_ROWS else 1
        solutions = se.toolkit.map_threads(solve_column, longest_first.tolist(), jobs)
        return [solutions[place] for place in np.argsort(longest_first)]

    def _budget_bytes(self, rows: int) -> int:
        budget = int(self.memory_mb * 2**20)
        if rows <= TINY_ROWS:
            return budget  # Reading the free memory would take longer than such a fit.
        return min(budget, int(FREE_MEMORY_SHARE * se.toolkit.available_bytes()))

    @property
    def _allowed_rounding(self) -> float:
        return ROUNDING_SHARE * min(self.tolerance, LIBSVM_TOLERANCE)

    def _class_factors(self, rows: Rows, classes: int) -> se.Floats:
        if self.class_weight is None:
            return np.ones(classes)
        if isinstance(self.class_weight, str):
            return rows.weights.sum() / classes / np.bincount(rows.y, rows.weights)
        if len(self.class_weight) != classes:
            raise se.InputError(
                "a list of class weights needs every class in every training fold; "
                'use "balanced", or sample weights'
            )
        return np.array(self.class_weight)
