"""A corpus as rows of features, whatever the task."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..base.groups import numbered
from ..corpus.labels import Labels
from ..host.examples import Examples
from ..host.records import Segment, Skipped

if TYPE_CHECKING:
    from ..export.fronts import Front


@dataclass
class Items:
    """The labelled things that splits deal out: segments, or the rows of a table."""

    labels: list[str]
    speakers: list[str | None]
    folds: list[str | None]
    splits: list[str | None]
    segments: list[Segment] | None = None

    @classmethod
    def of(cls, segments: list[Segment]) -> "Items":
        columns = (
            [getattr(s, name) for s in segments] for name in ("label", "speaker", "fold", "split")
        )
        labels, speakers, folds, splits = columns
        return cls(labels, speakers, folds, splits, segments)

    def groups(self) -> tuple[NDArray[Any], str]:
        """What no split may part, as an integer per item, and the word for it."""
        files = [segment.recording.path for segment in self.segments or []]
        choices: list[tuple[Sequence[Any], str]] = [(files, "recording")]
        if any(self.speakers):
            unknown = files or range(len(self.labels))
            people = [name or other for name, other in zip(self.speakers, unknown, strict=True)]
            choices.insert(0, (people, "speaker"))
        for keys, word in choices:
            if (groups := numbered(keys)).any():
                return groups, word
        return np.arange(len(self.labels)), "segment" if files else "row"


@dataclass
class Utterances:
    """Every frame of the corpus, labelled or not, for work on sequences."""

    segments: list[Segment]
    edges: NDArray[Any]
    """Utterance ``u`` is frames ``edges[u]`` to ``edges[u + 1]``."""
    x: Any
    rows: NDArray[Any]
    """Each frame's row of the examples, or -1 if it has no label."""


@dataclass
class Dataset:
    front: "Front"
    items: Items
    labels: Labels
    inventory: list[str]
    """The corpus's labels before selection and folding."""
    classes: list[str]
    examples: Examples
    """The rows as recorded, then their augmented copies."""
    item: NDArray[Any]
    """The item that each row comes from."""
    recorded: int
    """How many rows are not copies."""
    skipped: list[Skipped]
    notes: list[str] = field(default_factory=list)
    utterances: Utterances | None = None
    copies: InitVar[NDArray[Any] | int] = 0
    """Which augmented copy each row is, if each copy of a speaker is to count as a voice."""

    def __post_init__(self, copies: NDArray[Any] | int) -> None:
        groups, self.group_word = self.items.groups()
        groups = groups[self.item]
        voices = groups + copies * (groups.max() + 1)
        self.examples = replace(self.examples, groups=groups, voices=voices)


def class_indices(labels: Sequence[str]) -> tuple[list[str], NDArray[Any]]:
    classes = sorted(set(labels))
    numbers = {name: index for index, name in enumerate(classes)}
    return classes, np.array([numbers[label] for label in labels], np.int64)
