"""Class priors and misclassification costs, which act on probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.errors import InputError
from ..host.examples import Examples
from ..xp import Array, Namespace


@dataclass(frozen=True)
class Decision:
    """Bayes' rule on log probabilities that were learned under the training set's class shares."""

    shift: Floats | None = None
    """``[classes]``: the log of each prior over the class's share of the training set."""
    costs: Floats | None = None
    """``[true class, predicted class]``."""

    @classmethod
    def build(
        cls, examples: Examples, priors: ArrayLike | None, costs: ArrayLike | None
    ) -> Self | None:
        """``None`` if there are neither priors nor costs."""
        if priors is None and costs is None:
            return None
        shares = np.bincount(examples.y, examples.weights)
        classes, shift, matrix = len(shares), None, None
        if priors is not None:
            uniform = isinstance(priors, str) and priors == "uniform"
            wanted = _numbers("priors", np.ones(classes) if uniform else priors, (classes,))
            if wanted.min() <= 0:
                raise InputError("every one of the priors must be above 0")
            shift = np.log(wanted / wanted.sum()) - np.log(shares / shares.sum())
        if costs is not None:
            matrix = _numbers("costs", costs, (classes, classes))
        return cls(shift, matrix)

    def apply(self, xp: Namespace, log_probabilities: Array) -> tuple[Array, Array]:
        """Each class's merit, of which the highest wins, and the adjusted log probabilities."""
        if self.shift is not None:
            shift = xp.constant(self.shift, like=log_probabilities)
            log_probabilities = xp.log_softmax(log_probabilities + shift)
        if self.costs is None:
            return log_probabilities, log_probabilities
        return xp.matmul(xp.exp(log_probabilities), -self.costs), log_probabilities


def _numbers(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Floats:
    wanted = f"{name} must be {' x '.join(map(str, shape))} finite numbers, in the classes' order"
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise InputError(wanted) from None
    if array.shape != shape or not np.isfinite(array).all():
        raise InputError(wanted)
    return array
