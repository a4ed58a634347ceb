"""A stored model at work on some input."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.columns import named
from ..corpus.checking import nothing_usable
from ..corpus.conditions import Conditions
from ..corpus.labels import Labels
from ..corpus.selection import Selection, Token
from ..host.records import Skipped
from ..runtime import LEAST_KNOWN, Model
from .sessions import open_model

Part = TypeVar("Part")


@dataclass
class Job:
    path: Path
    jobs: int | None
    select: str | list[str] | None = None
    map: str | Mapping[str, str] | None = None
    where: Conditions | None = None
    """These three take the place of the model's own label rules."""
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unknown: int = 0
    """How many rows were left unclassified."""

    @cached_property
    def model(self) -> Model:
        return open_model(self.path)

    @property
    def facts(self) -> dict[str, Any]:
        """The model's metadata."""
        return self.model.metadata

    @property
    def rules(self) -> Labels:
        """The label rules as training left them."""
        return Labels(**self.facts["label_rules"])

    def selection(self, labels: Iterable[Token]) -> Selection:
        """The same choice as in training, unless the user makes another."""
        given = {"select": self.select, "map": self.map, "where": self.where}
        if changes := {key: value for key, value in given.items() if value is not None}:
            anew = replace(self.rules, alphabet="auto", own_vowels=None).get_params()
            rules = Labels.from_options(anew | changes)
            return Selection.of(rules, labels, stored=self.where is None)
        return Selection.as_trained(self.rules, self.facts.get("corpus_labels", ()), labels)

    def answers(self, classes: Ints, known: Floats | None) -> list[str | None]:
        """The name of each class, or ``None`` where the model knows that it is none of them."""
        if known is not None:
            classes = np.where(known < LEAST_KNOWN, -1, classes)
            self.unknown += int(np.count_nonzero(classes < 0))
        return named([*self.model.labels, None], classes)

    def at_least_one(self, parts: Iterator[Part]) -> Iterator[Part]:
        """Fail before anything is written if there is nothing to write."""
        if (first := next(parts, None)) is None:
            raise nothing_usable("nothing could be classified", self.skipped)
        return chain([first], parts)
