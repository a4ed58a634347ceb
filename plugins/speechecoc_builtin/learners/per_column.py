"""Preprocessing fitted anew for each binary classifier (Klautau, Jevtic and Orlitsky, 2002)."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

import speechecoc as se

from ..transforms.tabular import Impute, MinMax, OneHot


class PerColumn(se.Learner):
    """Another learner, behind transforms that are fitted on each column's own rows."""

    handles_missing: ClassVar[bool] = True

    transforms: list[se.RowTransform] = field(
        default_factory=lambda: [Impute(), OneHot(), MinMax()]
    )
    """Applied in this order."""
    learner: se.Learner = field(default_factory=lambda: se.make("learner", "svm"))
    """Trains on what the transforms give."""

    def check(self, code: se.CodeMatrix) -> None:
        for classes, columns in _by_classes_used(code):
            se.Learner.coerce(self.learner).check(code[np.ix_(classes, columns)])

    def signs_are_decisions(self, code: se.CodeMatrix) -> bool:
        learner = se.Learner.coerce(self.learner)
        return all(
            learner.signs_are_decisions(code[np.ix_(classes, columns)])
            for classes, columns in _by_classes_used(code)
        )

    def memory_bytes(self, rows: int, features: int, code: se.CodeMatrix) -> int:
        return 8 * rows * features + se.Learner.coerce(self.learner).memory_bytes(
            rows, features, code
        )

    def fit(self, examples: se.Examples, code: se.CodeMatrix, jobs: int) -> "PerColumnScorer":
        learner = se.Learner.coerce(self.learner)
        transforms = [se.RowTransform.coerce(each) for each in self.transforms]
        if not learner.handles_missing and not any(isinstance(t, Impute) for t in transforms):
            if np.isnan(examples.x).any():
                raise se.InputError("some values are missing: add 'impute' to the transforms")
            # Rows to be predicted may have gaps even though the training rows have none.
            transforms.insert(0, Impute())
        groups = _by_classes_used(code)

        def fit_group(group: tuple[se.Ints, se.Ints]) -> tuple[se.Mapping, se.Scorer]:
            classes, columns = group
            own = examples.take(np.flatnonzero(np.isin(examples.y, classes)))
            own = replace(own, y=np.searchsorted(classes, own.y))
            mapping, mapped = se.toolkit.fit_chain(transforms, own)
            part = code[np.ix_(classes, columns)]
            return mapping, learner.fit(mapped, part, jobs if len(groups) == 1 else 1)

        order = np.argsort(np.concatenate([columns for _, columns in groups]))
        return PerColumnScorer(se.toolkit.map_threads(fit_group, groups, jobs), order)


def _by_classes_used(code: se.CodeMatrix) -> list[tuple[se.Ints, se.Ints]]:
    """(classes, columns) such that the columns train on the same rows, and so can share work."""
    patterns, pattern_of = np.unique(code.T != 0, axis=0, return_inverse=True)
    return [
        (np.flatnonzero(pattern), np.flatnonzero(pattern_of.ravel() == index))
        for index, pattern in enumerate(patterns)
    ]


@dataclass(frozen=True)
class PerColumnScorer:
    parts: list[tuple[se.Mapping, se.Scorer]]
    order: se.Ints
    """Where each column of the code is among the parts' joined scores."""

    def scores(self, xp: se.Namespace, x: se.Array) -> se.Array:
        scores = [scorer.scores(xp, mapping.apply(xp, x)) for mapping, scorer in self.parts]
        return xp.gather(xp.concat(scores, axis=1), self.order, axis=1)
