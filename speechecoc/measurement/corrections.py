"""A reviewer's choices, and the ids by which they find their tokens again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Self

from ..base.errors import InputError, listed
from ..base.text import encodable
from ..corpus.keyed_tables import read_rows
from ..host.records import Segment

REJECT = "reject"
ID_DIGITS = 14
_ID = re.compile(rf"t[0-9a-f]{{{ID_DIGITS}}}")
SHOWN_IDS = 5


def token_ids(segments: Sequence[Segment]) -> list[str]:
    """From the recording's name, the channel, the speaker and the times, and so not the label.

    The letter in front keeps a spreadsheet from reading one as a number.
    """
    seen: Counter[str] = Counter()
    ids = []
    for segment in segments:
        place = (segment.recording.name, segment.recording.channel, segment.speaker)
        key = "\n".join([*map(str, place), f"{segment.start:.4f}", f"{segment.end:.4f}"])
        seen[key] += 1
        ids.append("t" + sha256(encodable(f"{key}\n{seen[key]}").encode()).hexdigest()[:ID_DIGITS])
    return ids


@dataclass
class Corrections:
    choices: dict[str, str] = field(default_factory=dict)
    """By token: the name of a candidate, or ``REJECT``."""
    name: str = ""

    @classmethod
    def read(cls, path: Path, candidates: Sequence[str]) -> Self:
        """A token's last row counts, so that files can be joined end to end."""
        choices = {}
        for line, cells in read_rows(path, ["token", "choice"]):
            token, choice = cells["token"].lower(), cells["choice"].lower()
            if not choice or (token, choice) == ("token", "choice"):
                continue
            if not _ID.fullmatch(token):
                raise InputError(
                    f"{path}, line {line}: '{token}' is not an id from the table's column 'token'"
                )
            if choice != REJECT and choice not in candidates:
                raise InputError(
                    f"{path}, line {line}: the choice must be '{REJECT}' or one of this tracker's "
                    f"candidates, not '{choice}'. Give the --tracker and --ceiling of the run "
                    f"that was reviewed, or one of: {' '.join(candidates)}"
                )
            choices[token] = choice
        return cls(choices, path.name)

    def picked(self, ids: Sequence[str], candidates: Sequence[str]) -> dict[int, int]:
        """The index of the chosen candidate, by that of the token."""
        choices = (self.choices.get(token, REJECT) for token in ids)
        return {i: candidates.index(name) for i, name in enumerate(choices) if name != REJECT}

    def notes(self, ids: Sequence[str]) -> list[str]:
        if not self.name:
            return []
        unknown = sorted(self.choices.keys() - set(ids))
        applied = [self.choices[token] for token in ids if token in self.choices]
        rejected = applied.count(REJECT)
        notes = [f"{self.name}: {len(applied) - rejected:,} chosen, {rejected:,} rejected."]
        if unknown:
            notes.append(
                f"{len(unknown):,} corrections were not applied, as their tokens are not selected "
                f"or have another file name, speaker or times now: {listed(unknown, SHOWN_IDS)}."
            )
        return notes
