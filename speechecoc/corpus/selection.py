"""Which of a corpus's labels are used, as which classes, and how many tokens that leaves out."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from ..host.records import Segment
from .alphabets import is_silence
from .labels import Labels


@dataclass(frozen=True)
class Selection:
    rules: Labels
    """With nothing left automatic."""
    classes: dict[str, str | None]
    """For each of the corpus's labels its class, or ``None`` if it is left out."""
    counts: Counter[str]

    @classmethod
    def of(cls, rules: Labels, labels: Iterable[str | None]) -> Self:
        """A user's rules, applied to each token's label."""
        counts = Counter(filter(None, labels))
        return cls._applied(rules.resolved(counts), counts)

    @classmethod
    def as_trained(cls, rules: Labels, seen: Collection[str], labels: Iterable[str | None]) -> Self:
        """A model's rules. Labels that training has not ``seen`` may be in another alphabet."""
        counts = Counter(filter(None, labels))
        if not counts.keys() <= set(seen):
            rules = rules.reapplied(counts)
        return cls._applied(rules, counts)

    @classmethod
    def verbatim(cls, labels: Iterable[str | None]) -> Self:
        """Each label as its own class."""
        return cls._applied(Labels(), Counter(filter(None, labels)))

    @classmethod
    def _applied(cls, rules: Labels, counts: Counter[str]) -> Self:
        return cls(rules, {label: rules.classify(label) for label in sorted(counts)}, counts)

    @property
    def left_out(self) -> dict[str, int]:
        """The number of tokens of each label that is not selected."""
        return {label: self.counts[label] for label, name in self.classes.items() if name is None}

    def silence_class(self, beside: Collection[str] = ()) -> str | None:
        """The corpus's own class for silence. ``beside`` is the classes of a stored model."""
        if (own := self.rules.silence_label(self.classes)) or not beside:
            return own
        others = (name for name in self.classes.values() if name and name not in beside)
        return next(filter(is_silence, others), None)

    def notes(self, unit: str = "segments") -> list[str]:
        """What was assumed, and then everything that was left out."""
        notes = self.rules.notes(self.counts)
        if left_out := self.left_out:
            labels = " ".join(f"{label} ({count:,})" for label, count in left_out.items())
            notes.append(f"Not selected: {sum(left_out.values()):,} {unit} labelled {labels}.")
        return notes

    def apply(self, segments: Iterable[Segment]) -> list[Segment]:
        """The selected segments, each with its class as its label. Unlabelled ones stay."""
        kept = []
        for segment in segments:
            if not segment.label or self.classes[segment.label] == segment.label:
                kept.append(segment)
            elif name := self.classes[segment.label]:
                kept.append(replace(segment, label=name))
        return kept
