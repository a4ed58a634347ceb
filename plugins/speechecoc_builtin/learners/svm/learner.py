"""The options of the exact SVM, and the steps from examples to a scorer."""

import warnings
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt

import speechecoc as se

from .gram import LEAST_CACHED_ROWS, Gram
from .kernels import Gaussian, Kernel, Polynomial
from .scorer import KernelScorer, LinearScorer
from .solver import Solution, solve

# Up to here float64 costs nothing that anyone would notice.
DOUBLE_PRECISION_ROWS = 400
# Below this many rows in all columns together, threads only wait for each other.
THREADED_ROWS = 30_000
BLOCK_ROWS = 256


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
    tolerance: PositiveFloat = 1e-3
    """The largest violation of the optimality conditions that may remain, as in libsvm."""
    class_weight: Literal["balanced"] | list[PositiveFloat] | None = None
    """Factors on C: one per class in sorted order, or "balanced" for equal class totals."""
    memory_mb: PositiveFloat = 2048
    """The budget for kernel values, over all threads."""
    max_steps: PositiveInt = 20_000_000
    """Solver steps for each column, after which it stops with a warning."""

    def check(self, code: NDArray[Any]) -> None:
        # Options may have been set one by one, as scikit-learn's searches do.
        self.from_options(self.get_params())
        if isinstance(self.class_weight, list) and len(self.class_weight) != len(code):
            raise se.InputError(
                f"class_weight has {len(self.class_weight)} values, "
                f"but there are {len(code)} classes"
            )

    def memory_bytes(self, rows: int, features: int, code: NDArray[Any]) -> int:
        kernel_values = min(8 * rows**2, max(self.memory_mb * 2**20, 8 * LEAST_CACHED_ROWS * rows))
        coefficients = rows * np.count_nonzero(code) / len(code)
        return int(kernel_values + 24 * rows * features + 16 * coefficients)

    def fit(self, examples: se.Examples, code: NDArray[Any], jobs: int) -> se.Scorer:
        x, y, weights = _distinct_rows(examples)
        kernel = self._kernel(x, weights)
        costs = self.C * weights * self._class_factors(y, weights, len(code))[y]
        solutions = self._solve(kernel, x, y, costs, code, jobs)
        if unfinished := sum(not each.converged for each in solutions):
            from sklearn.exceptions import ConvergenceWarning

            message = (
                f"the SVM did not converge in {unfinished} of {len(solutions)} columns: "
                "scale the features, lower C, or raise tolerance or max_steps"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self.kernel == "linear":
            return LinearScorer.of(kernel, x, solutions)
        scorer = KernelScorer.of(kernel, x, y, solutions)
        return scorer if len(x) <= DOUBLE_PRECISION_ROWS else scorer.narrowed(x)

    def _kernel(self, x: NDArray[Any], weights: NDArray[Any]) -> Kernel:
        shares = weights / weights.sum()
        blocks = [slice(first, first + BLOCK_ROWS) for first in range(0, len(x), BLOCK_ROWS)]
        mean = np.sum([shares[block] @ x[block] for block in blocks], axis=0)
        gamma = self.gamma
        if gamma == "scale":
            overall = mean.mean()
            spread = sum((shares[block] @ np.square(x[block] - overall)).sum() for block in blocks)
            gamma = 1 / spread if spread > 1e-24 * overall**2 else 1.0
        # A centre that float32 can hold is the same for blocks of either precision.
        centre = mean.astype(np.float32).astype(np.float64)
        if self.kernel == "poly":
            return Polynomial(centre, float(gamma), self.coef0, self.degree)
        return Gaussian(centre, float(gamma)) if self.kernel == "rbf" else Kernel(centre)

    def _class_factors(self, y: NDArray[Any], weights: NDArray[Any], classes: int) -> NDArray[Any]:
        if self.class_weight is None:
            return np.ones(classes)
        if self.class_weight == "balanced":
            return weights.sum() / classes / np.bincount(y, weights)
        if len(self.class_weight) != classes:
            raise se.InputError(
                "a list of class weights needs every class in every training fold; "
                'use "balanced", or sample weights'
            )
        return np.array(self.class_weight)

    def _solve(
        self,
        kernel: Kernel,
        x: NDArray[Any],
        y: NDArray[Any],
        costs: NDArray[Any],
        code: NDArray[Any],
        jobs: int,
    ) -> list[Solution]:
        with np.errstate(over="ignore", invalid="ignore"):
            rounding = kernel.rounding(_left(kernel, x[:: len(x) // BLOCK_ROWS + 1], np.float64))
            # Float32 will do if one rounded value, at full cost, is far inside the tolerance.
            error = np.finfo(np.float32).eps * np.float64(rounding) * costs.max()
            single = len(x) > DOUBLE_PRECISION_ROWS and error < 0.1 * self.tolerance
            left = _left(kernel, x, np.float32 if single else np.float64)
            diagonal = kernel.diagonal(left)
        if not np.isfinite(rounding + diagonal.sum()):
            raise se.InputError(f"the {self.kernel} kernel overflows: scale the features")
        sizes = np.bincount(y)
        lengths = sizes @ (code != 0)
        gram = Gram(kernel, left, sizes, code, int(self.memory_mb * 2**20), jobs)

        def solve_column(column: int) -> Solution:
            rows = gram.column(code[:, column])
            members = rows.members
            signs = code[:, column][y[members]]
            return solve(
                rows, signs, costs[members], diagonal[members], self.tolerance, self.max_steps
            )

        longest_first = np.argsort(-lengths, kind="stable")
        threads = jobs if lengths.sum() >= THREADED_ROWS or lengths.max() > 1000 else 1
        solutions = se.map_threads(solve_column, longest_first.tolist(), threads)
        return [solutions[place] for place in np.argsort(longest_first)]


def _left(kernel: Kernel, x: NDArray[Any], dtype: Any) -> NDArray[Any]:
    def block(rows: NDArray[Any]) -> NDArray[Any]:
        return kernel.left(se.NUMPY, rows.astype(np.float64, copy=False)).astype(dtype, copy=False)

    return se.NUMPY.map_blocks(block, x, rows=BLOCK_ROWS)


def _distinct_rows(examples: se.Examples) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Rows, classes and weights, sorted by class and content, with repeats merged.

    So the order of the examples does not matter, and a weight of two is exactly a repeated row.
    """
    x = np.ascontiguousarray(examples.x, np.result_type(examples.x, np.float32))
    contents = x.view(f"S{x.shape[1] * x.itemsize}")[:, 0]
    order = np.argsort(contents, kind="stable")
    order = order[np.argsort(examples.y[order], kind="stable")]
    x, y = x[order], examples.y[order]
    weights = np.ones(len(y)) if examples.weights is None else examples.weights[order].astype(float)
    firsts = np.flatnonzero(np.r_[True, (x[1:] != x[:-1]).any(axis=1) | (y[1:] != y[:-1])])
    if len(firsts) == len(y):
        return x, y, weights
    return x[firsts], y[firsts], np.add.reduceat(weights, firsts)
