"""One small network to a column, trained together online (Utschick and Nossek, 1998)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import speechecoc as se

from ..transforms.scaling import Scaling

# Inputs are scaled to a mean squared norm of 1. Beside them stands this one, for the bias.
BIAS_INPUT = 0.5
INITIAL_SPREAD = 0.15
JUDGED_ROWS = 20_000
CHECK_SPACING = 1.4


@dataclass(frozen=True)
class Networks:
    scaling: Scaling
    weights: se.Floats
    """``[columns, units, d + 1]``; the last is the bias."""
    gain: float

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        columns, units, inputs = self.weights.shape
        flat = self.weights.reshape(-1, inputs)
        sums = xp.matmul(self.scaling.apply(xp, x), flat[:, :-1].T)
        sums = sums + xp.constant(BIAS_INPUT * flat[:, -1], like=x)
        active = xp.reshape(xp.tanh(sums), (-1, columns, units))
        return xp.sum(active, axis=2) * self.gain

    def error(self, examples: se.Examples, code: se.CodeMatrix) -> float:
        """The share of examples whose outputs are nearest to another class's codeword."""
        nearest = se.NUMPY.map_blocks(
            lambda x: np.argmax(self.scores(se.NUMPY, x) @ code.T, axis=1), examples.x, rows=4096
        )
        codeword = np.unique(code, axis=0, return_inverse=True)[1].ravel()
        same = codeword[nearest] == codeword[examples.y]
        return float(np.average(~same, weights=examples.weights))


@dataclass(frozen=True)
class Training:
    last: Networks
    averaged: Networks
    """The running average of the weights, at the check where it had the fewest training errors."""
    disturbances: se.Floats
    """``[steps]``: the norm of each step's change to all the weights."""
    error_free: bool
    """Whether a whole pass went by without a step being called for."""


class ParallelNetworks(se.Learner):
    """A small network for each column of a binary code, changed as little as each error needs."""

    units: Annotated[int, Field(ge=1, le=1000)] = 5
    """Hidden units in each network."""
    reach: Annotated[float, Field(gt=1.1)] = 8.0
    """The largest output: a network answers this times the mean of its tanh units."""
    targets: Literal["optimal", "binary", "signs"] = "optimal"
    """The nearest outputs that decode correctly; the codeword; or it where a sign is wrong."""
    eta: Annotated[float, Field(gt=0, le=0.5)] = 0.25
    """How far inside its class an optimal target lies, as a share of the way between codewords."""
    metric: Literal["identity", "weights"] = "identity"
    """Whether nearness is plain, or weights each output by the weight change that it costs."""
    margin: Annotated[float, Field(ge=0, le=0.95)] = 0.9
    """A row with less than this share of the margin eta counts as an error. The paper has 0."""
    average: bool = True
    """Unless training ends without error, use the best running average of the weights."""
    max_steps: Annotated[int, Field(ge=1, le=10**8)] = 200_000
    """The most errors to correct."""
    max_passes: Annotated[int, Field(ge=1)] = 200
    """The most passes over the training rows."""
    seed: Annotated[int, Field(ge=0)] = 0

    def check(self, code: se.CodeMatrix) -> None:
        if not code.all():
            raise se.InputError(
                "parallel_networks needs a code without zeros, such as one_vs_all, dense_random "
                "or hadamard"
            )

    def signs_are_decisions(self, code: se.CodeMatrix) -> bool:
        # Optimal targets fix only how a row's outputs compare between codewords.
        return self.targets != "optimal" or code.shape[1] == 1

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        return 4 * ((features + 1) * (3 * rows + 4 * self.units * code.shape[1]) + self.max_steps)

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> Networks:
        training = self.train(examples, code)
        return training.averaged if self.average and not training.error_free else training.last

    def train(self, examples: se.Examples, code: se.CodeMatrix) -> Training:
        """The networks, with the course of their training."""
        from . import minimal_disturbance as online

        self.check(code)
        rows, features = examples.x.shape
        spread = np.sqrt(examples.x.var(axis=0, dtype=np.float64).sum())
        scaling = Scaling(examples.x.mean(axis=0, dtype=np.float64), np.array(1 / (spread or 1)))
        x = np.full((rows, features + 1), BIAS_INPUT, np.float32)
        x[:, :-1] = scaling.apply(se.NUMPY, examples.x)
        rng = np.random.default_rng(self.seed)
        shape = (code.shape[1] * self.units, features + 1)
        weights = rng.normal(0, INITIAL_SPREAD, shape).astype(np.float32)
        average, disturbances = weights.copy(), np.empty(self.max_steps, np.float32)
        y, codewords = examples.y.astype(np.int64), np.ascontiguousarray(code, np.float64)
        # A row's weight is its chance of being corrected.
        chance = 1.0 if examples.weights is None else examples.weights / examples.weights.max()
        targets = {"optimal": online.OPTIMAL, "binary": online.BINARY, "signs": online.SIGNS}
        eta, gain = float(self.eta), self.reach / self.units
        rule = (gain, targets[self.targets], eta, self.margin * eta, self.metric == "weights")

        def networks(flat: se.Floats) -> Networks:
            return Networks(scaling, flat.reshape(code.shape[1], self.units, -1).copy(), gain)

        judged = examples.sample(JUDGED_ROWS)
        best, fewest = networks(average), np.inf
        steps, errors, next_check = 0, 0, 1.0
        for done in range(1, self.max_passes + 1):
            order, allowed = rng.permutation(rows), rng.random(rows) < chance
            steps, errors = online.train_pass(
                x, y, order, allowed, codewords, weights, average, disturbances, steps, *rule
            )
            ended = errors == 0 or steps == self.max_steps or done == self.max_passes
            # Where classes overlap, the weights keep growing and even their average decays.
            if ended or done >= next_check:
                next_check, candidate = CHECK_SPACING * done, networks(average)
                if (error := candidate.error(judged, code)) <= fewest:
                    best, fewest = candidate, error
            if ended:
                break
        return Training(networks(weights), best, disturbances[:steps], errors == 0)
