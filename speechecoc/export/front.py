"""What a task must say of its graph."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from ..runtime import FORMAT

if TYPE_CHECKING:
    from ..base.arrays import Floats, Ints
    from ..pipeline import Pipeline
    from ..xp import Array, Namespace
    from ..xp.graph import Signature


class Front(ABC):
    """The way from a model's inputs, through a pipeline, to its outputs."""

    defaults: ClassVar[Mapping[str, Ints]] = {}
    """The values of the inputs that a caller may leave out."""

    @abstractmethod
    def inputs(self, pipeline: Pipeline) -> Signature: ...

    @abstractmethod
    def outputs(self, xp: Namespace, pipeline: Pipeline, *inputs: Array) -> Mapping[str, Array]: ...

    @abstractmethod
    def own_facts(self, pipeline: Pipeline, train: Ints) -> dict[str, Any]:
        """What a caller must know of a pipeline that was trained on these examples."""

    @abstractmethod
    def real_inputs(self, pipeline: Pipeline) -> dict[str, Floats | Ints]:
        """Some of the corpus, on which to compare the file with Python."""

    def facts(self, pipeline: Pipeline, train: Ints) -> dict[str, Any]:
        shared = {"format": FORMAT, "labels": pipeline.classes, "priors": pipeline.priors.tolist()}
        return shared | self.own_facts(pipeline, train)


def classified(
    xp: Namespace, label: Array, log_probabilities: Array, known: Array
) -> dict[str, Array]:
    probabilities = xp.astype(xp.exp(log_probabilities), xp.float32)
    return {"label": label, "probabilities": probabilities, "known": known}
