"""The columns of the input that ``predict`` carries into its CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..base.arrays import Floats
from ..host.records import Segment

OWN = ("speaker", "fold", "split")


@dataclass(frozen=True)
class Carried:
    """Only those that some segment has."""

    labelled: bool
    channels: bool
    own: list[str]
    extra: list[str]

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Self:
        return cls(
            any(segment.label for segment in segments),
            any(segment.recording.channel is not None for segment in segments),
            [name for name in OWN if any(getattr(segment, name) for segment in segments)],
            list({key: None for segment in segments if segment.extra for key in segment.extra}),
        )

    def header(self, before: list[str], known: bool) -> list[str]:
        """Of the whole CSV. A name that is taken, as in an earlier output, gets ``input_``."""
        after = ["known"] if known else []
        taken = {*before, *after}
        names = [
            name for name, has in (("label", self.labelled), ("channel", self.channels)) if has
        ]
        names += self.own
        for key in self.extra:
            while key in taken or key in names:
                key = f"input_{key}"
            names.append(key)
        return [*before, *names, *after]

    def columns(self, segments: Sequence[Segment]) -> list[list[str | None]]:
        columns: list[list[str | None]] = []
        if self.labelled:
            columns.append([segment.label for segment in segments])
        if self.channels:
            channels = (segment.recording.channel for segment in segments)
            columns.append([None if channel is None else str(channel + 1) for channel in channels])
        columns += [[getattr(segment, name) for segment in segments] for name in self.own]
        extras = [segment.extra or {} for segment in segments]
        for key in self.extra:
            absent = "0" if key == "overlap" else None
            columns.append([extra.get(key) or absent for extra in extras])
        return columns


def known_column(known: Floats | None, part: slice) -> list[Floats]:
    return [] if known is None else [known[part].astype(float).round(6)]


def result_header(classes: Sequence[str], *place: str) -> list[str]:
    return [*place, "predicted", *(f"p_{name}" for name in classes)]
