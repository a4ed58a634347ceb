"""Two groups of features, each with transforms of its own."""

from dataclasses import dataclass, field, replace

from pydantic import PositiveInt

import speechecoc as se

from .scaling import Standardize

SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class TwoMappings:
    at: int
    first: se.Mapping
    rest: se.Mapping

    def apply(self, xp: se.Namespace, x: se.Array) -> se.Array:
        parts = [self.first.apply(xp, x[:, : self.at]), self.rest.apply(xp, x[:, self.at :])]
        return xp.concat(parts, axis=1)


class Split(se.RowTransform):
    """Transforms the first features apart from the rest, so that few are not drowned by many."""

    at: PositiveInt = 1
    """How many features the first group has."""
    first: list[se.RowTransform] = field(default_factory=lambda: [Standardize()])
    """Applied to it in this order."""
    rest: list[se.RowTransform] = field(default_factory=lambda: [Standardize()])
    """Likewise, to the other features."""

    def fit(self, examples: se.Examples) -> TwoMappings:
        if self.at >= (width := examples.x.shape[1]):
            raise se.InputError(f"split: at = {self.at} leaves none of the {width} features")
        sample = examples.sample(SAMPLE_ROWS)

        def fitted(transforms: list[se.RowTransform], columns: slice) -> se.Mapping:
            levels = None if sample.levels is None else sample.levels[columns]
            own = replace(sample, x=sample.x[:, columns], levels=levels)
            return se.toolkit.fit_chain([se.RowTransform.coerce(each) for each in transforms], own)[
                0
            ]

        first, rest = slice(self.at), slice(self.at, None)
        return TwoMappings(self.at, fitted(self.first, first), fitted(self.rest, rest))
