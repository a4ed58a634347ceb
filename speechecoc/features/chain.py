"""Row transforms fitted one after another, each on the output of the one before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..host.examples import Examples, LazyRows
from ..host.protocols import Mapping, RowTransform
from ..xp import NUMPY, Array, Namespace


@dataclass(frozen=True)
class Chain:
    mappings: tuple[Mapping, ...]

    def apply(self, xp: Namespace, x: Array) -> Array:
        for mapping in self.mappings:
            x = mapping.apply(xp, x)
        return x


def fit_chain(transforms: Sequence[RowTransform], examples: Examples) -> tuple[Mapping, Examples]:
    """One mapping for all of ``transforms``, and the examples after it. Lazy rows stay lazy.

    A mapping that keeps nominal features says so with a ``levels`` attribute, like that of
    ``Examples``. After any other, every feature is a number.
    """
    mappings = []
    for transform in transforms:
        mappings.append(transform.fit(examples))
        examples = _mapped(mappings[-1], examples)
    return Chain(tuple(mappings)), examples


def _mapped(mapping: Mapping, examples: Examples) -> Examples:
    source = examples.x
    if isinstance(source, LazyRows):
        x = LazyRows(lambda rows: mapping.apply(NUMPY, source[rows]), len(source))
    else:
        x = NUMPY.map_blocks(lambda block: mapping.apply(NUMPY, block), source, rows=8192)
    return replace(examples, x=x, levels=getattr(mapping, "levels", None))
