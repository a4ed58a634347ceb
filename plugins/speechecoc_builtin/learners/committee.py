"""Several learners on the same examples, with their scores added."""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat

import speechecoc as se


@dataclass(frozen=True)
class WeightedSum:
    scorers: list[se.Scorer]
    weights: list[float]

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        first, *others = (
            weight * xp.astype(scorer.scores(xp, x), x.dtype)
            for scorer, weight in zip(self.scorers, self.weights, strict=True)
        )
        return sum(others, first)


class Committee(se.Learner):
    """A weighted sum of several learners' scores, column by column."""

    large_scale: ClassVar[bool] = True

    learners: Annotated[list[se.Learner], Field(min_length=1)] = field(
        default_factory=lambda: [se.make("learner", "linear"), se.make("learner", "discriminant")]
    )
    weights: list[PositiveFloat] | None = None
    """One for each learner. By default their scores are averaged."""

    def check(self, code: se.CodeMatrix) -> None:
        if self.weights is not None and len(self.weights) != len(self.learners):
            raise se.InputError(
                f"committee: {len(self.learners)} learners need as many weights, "
                f"not {len(self.weights)}"
            )
        for member in self._members():
            member.check(code)

    def signs_are_decisions(self, code: se.CodeMatrix) -> bool:
        return all(member.signs_are_decisions(code) for member in self._members())

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        members = self._members()
        whole_matrix = 0 if all(each.large_scale for each in members) else 8 * rows * features
        return whole_matrix + max(each.memory_bytes(rows, features, code) for each in members)

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> WeightedSum:
        members = self._members()
        if not all(each.large_scale for each in members):
            examples = replace(examples, x=np.asarray(examples.x))
        scorers = [member.fit(examples, code, jobs) for member in members]
        return WeightedSum(scorers, self.weights or [1 / len(scorers)] * len(scorers))

    def _members(self) -> list[se.Learner]:
        return [se.Learner.coerce(each) for each in self.learners]
