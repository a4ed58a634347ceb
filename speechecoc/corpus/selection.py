"""Which of a corpus's labels are used, as which classes, and how many tokens that leaves out."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from ..base.errors import InputError
from ..host.records import Segment
from .alphabets import is_silence
from .context import Context
from .labels import Labels

Token: TypeAlias = Segment | str | None
"""A segment, or where there are none, as in a table, a label."""


@dataclass(frozen=True)
class Selection:
    rules: Labels
    """With nothing left automatic."""
    classes: dict[str, str | None]
    """For each of the corpus's labels its class, or ``None``, before any condition applies."""
    counts: Counter[str]
    outcomes: Counter[tuple[str, str | None]]
    """The number of tokens with each label and final class."""
    context: Context | None = None

    @classmethod
    def of(cls, rules: Labels, tokens: Iterable[Token], *, stored: bool = False) -> Self:
        """A user's rules. Their conditions may be those ``stored`` in a model."""
        tokens = list(tokens)
        return cls._applied(rules.resolved(_counts(tokens)), tokens, stored)

    @classmethod
    def as_trained(cls, rules: Labels, seen: Collection[str], tokens: Iterable[Token]) -> Self:
        """A model's rules. Labels that training has not ``seen`` may be in another alphabet."""
        tokens = list(tokens)
        if not (counts := _counts(tokens)).keys() <= set(seen):
            rules = rules.reapplied(counts)
        return cls._applied(rules, tokens, stored=True)

    @classmethod
    def verbatim(cls, tokens: Iterable[Token]) -> Self:
        """Each label as its own class."""
        return cls._applied(Labels(), list(tokens), stored=False)

    @classmethod
    def _applied(cls, rules: Labels, tokens: list[Token], stored: bool) -> Self:
        counts = _counts(tokens)
        classes = {label: rules.classify(label) for label in sorted(counts)}
        if not rules.needs_context:
            outcomes = Counter({(label, classes[label]): n for label, n in counts.items()})
            return cls(rules, classes, counts, outcomes)
        if any(isinstance(token, str) for token in tokens):
            raise InputError(
                "labels.where, labels.classes and labels.speakers choose among segments; "
                "a recipe of frames or a table cannot use them"
            )
        segments = [token for token in tokens if isinstance(token, Segment)]
        selection = cls(rules, classes, counts, Counter(), Context(rules, segments, stored))
        selection.outcomes.update((s.label, selection.class_of(s)) for s in segments if s.label)
        if counts and not selection.names:
            raise InputError(f"no selected token meets the conditions {rules.where}")
        return selection

    def class_of(self, segment: Segment) -> str | None:
        """``None`` if the segment is left out, or has no label."""
        name = self.classes[segment.label] if segment.label else None
        return self.context.class_of(segment, name) if name and self.context else name

    @property
    def names(self) -> list[str]:
        """The classes that have tokens."""
        return sorted({name for _, name in self.outcomes if name})

    @property
    def left_out(self) -> dict[str, int]:
        """The number of tokens of each label that are not selected."""
        return {label: n for label in self.classes if (n := self.outcomes[label, None])}

    def silence_class(self, beside: Collection[str] = ()) -> str | None:
        """The corpus's own class for silence. ``beside`` is the classes of a stored model."""
        if (own := self.rules.silence_label(self.classes)) or not beside:
            return own
        others = (name for name in self.classes.values() if name and name not in beside)
        return next(filter(is_silence, others), None)

    def notes(self, unit: str = "segments") -> list[str]:
        """What was assumed, and then everything that was left out."""
        notes = self.rules.notes(self.counts)
        for cause, by_label in ("Not selected", True), ("Not meeting the conditions", False):
            own = {k: n for k, n in self.left_out.items() if (self.classes[k] is None) == by_label}
            if own:
                labels = " ".join(f"{label} ({count:,})" for label, count in own.items())
                notes.append(f"{cause}: {sum(own.values()):,} {unit} labelled {labels}.")
        if self.context:
            notes += self.context.notes
            if empty := [
                name for name in self.rules.classes or () if name and name not in self.names
            ]:
                notes.append(f"No token meets the conditions of the class {', '.join(empty)}.")
        return notes

    def apply(self, segments: Iterable[Segment]) -> list[Segment]:
        """The selected segments, each with its class as its label. Unlabelled ones stay."""
        kept = []
        for segment in segments:
            name = self.class_of(segment)
            if name or not segment.label:
                own = replace(segment, label=name) if name and name != segment.label else segment
                kept.append(self.context.joined(own) if self.context else own)
        return kept


def _counts(tokens: Iterable[Token]) -> Counter[str]:
    labels = (token.label if isinstance(token, Segment) else token for token in tokens)
    return Counter(filter(None, labels))
