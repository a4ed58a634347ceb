"""ELAN's annotation files."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import speechecoc as se

from .tiers import TieredReader, voices_of

Span = tuple[float, float, bool]
"""A start and an end in milliseconds, and whether someone set both."""


@dataclass
class Document(se.reading.Annotation):
    participants: dict[str, str] = field(default_factory=dict)
    """By tier."""
    untimed: set[int] = field(default_factory=set)
    """The identities of the intervals whose times are only an even share of their parent's."""


class Elan(TieredReader):
    """ELAN's .eaf files and the audio that they link, or that has their name."""

    suffixes: ClassVar[tuple[str, ...]] = (".eaf",)
    last_resort: ClassVar[bool] = True  # TextGrids beside them are their aligned form.

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        try:
            root = ElementTree.fromstring(se.reading.read_text(file).strip())
            if root.tag != "ANNOTATION_DOCUMENT":
                raise ValueError(f"it holds <{root.tag}>")
            audio, origin_ms = self._media(root, file, corpus.notes)
            spans = _spans(root)
        except (ElementTree.ParseError, ValueError) as error:
            raise se.InputError(f"{file}: not a valid ELAN file: {error}") from None
        document = Document(file, [], audio=audio)
        for element in root.iter("TIER"):
            tier = se.Tier(element.get("TIER_ID", "").strip(), [])
            document.tiers.append(tier)
            if participant := element.get("PARTICIPANT", "").strip():
                document.participants[tier.name] = participant
            for item in element.iterfind("ANNOTATION/*"):
                if label := item.findtext("ANNOTATION_VALUE", "").strip():
                    *times, is_timed = spans[item.get("ANNOTATION_ID", "")]
                    start, end = ((time + origin_ms) / 1000 for time in times)
                    tier.intervals.append(se.Interval(start, end, label))
                    if not is_timed:
                        document.untimed.add(id(tier.intervals[-1]))
            tier.intervals.sort()
        return [document]

    def voices(
        self, annotation: se.reading.Annotation, audio: Path, corpus: se.Corpus
    ) -> list[se.reading.Voice]:
        assert isinstance(annotation, Document)
        voices = voices_of(annotation.tiers, self.tier, annotation.participants)
        for voice in voices:
            # An even share says which word a phone is in, but is no stretch to measure.
            timed = [item for item in voice.intervals if id(item) not in annotation.untimed]
            if lost := len(voice.intervals) - len(timed):
                cause = f"{lost:,} labels have no times of their own; align them in ELAN"
                corpus.skipped.append(se.Skipped(annotation.path.name, cause))
            voice.intervals = timed
        return voices

    def _media(self, root: Element, file: Path, notes: list[str]) -> tuple[Path | None, float]:
        """The linked audio, if it is found, and the time in it at which the annotations start."""
        links = [
            link
            for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR")
            if link.get("MEDIA_URL", "").lower().endswith(se.reading.AUDIO_SUFFIXES)
        ]
        if len(links) > 1:
            notes.append("Of several linked audio files, the first is read.")
        if not links:
            return None, 0.0
        relative, absolute = (_local(links[0], key) for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
        name = Path(absolute).name
        places = [relative, name, absolute] if self.audio is None else [f"{self.audio}/{name}"]
        found = (file.parent / place for place in places if Path(file.parent / place).is_file())
        audio = next((Path(os.path.normpath(path)) for path in found), None)
        return audio, float(links[0].get("TIME_ORIGIN", 0))


def _local(link: Element, key: str) -> str:
    """The path in a URL such as ``file:///C:/a%20b.wav``. Other machines are not asked."""
    path = re.sub(r"^file:(//)?(/(?=[A-Za-z]:|\.))?", "", unquote(link.get(key, "")))
    return re.sub("^/+", "/", path.replace("\\", "/"))


def _spans(root: Element) -> dict[str, Span]:
    """By annotation. A tier's times may depend on its parent's, so parents come first."""
    slots = {
        slot.get("TIME_SLOT_ID", ""): float(value)
        for slot in root.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    timed = set(slots)
    children: dict[str | None, list[Element]] = defaultdict(list)
    for tier in root.iter("TIER"):
        children[tier.get("PARENT_REF")].append(tier)
    spans: dict[str, Span] = {}
    waiting = children.pop(None, [])
    while waiting:
        tier = waiting.pop()
        waiting += children.pop(tier.get("TIER_ID"), [])
        try:
            spans |= _aligned(tier, slots, timed) | _referring(tier, spans)
        except KeyError as error:
            raise ValueError(
                f"the tier {tier.get('TIER_ID')!r} finds no time for {error}"
            ) from None
    if children:
        raise ValueError(f"the parent tier {next(iter(children))!r} is missing")
    return spans


def _aligned(tier: Element, slots: dict[str, float], timed: set[str]) -> dict[str, Span]:
    """Slots without a time are spread evenly between those around them, as ELAN shows them."""
    ends = {
        item.get("ANNOTATION_ID", ""): (
            item.attrib["TIME_SLOT_REF1"],
            item.attrib["TIME_SLOT_REF2"],
        )
        for item in tier.iter("ALIGNABLE_ANNOTATION")
    }
    following = dict(ends.values())
    for first in [slot for slot in following if slot in slots]:
        chain = [following.pop(first)]
        while chain[-1] not in slots:
            chain.append(following.pop(chain[-1]))
        step = (slots[chain[-1]] - slots[first]) / len(chain)
        slots |= {slot: slots[first] + step * n for n, slot in enumerate(chain[:-1], 1)}
    return {key: (slots[a], slots[b], a in timed and b in timed) for key, (a, b) in ends.items()}


def _referring(tier: Element, parents: dict[str, Span]) -> dict[str, Span]:
    """Annotations that share a parent divide its time evenly, in the order of their links."""
    groups: dict[str, list[tuple[str | None, str]]] = defaultdict(list)
    for item in tier.iter("REF_ANNOTATION"):
        link = (item.get("PREVIOUS_ANNOTATION"), item.get("ANNOTATION_ID", ""))
        groups[item.attrib["ANNOTATION_REF"]].append(link)
    spans = {}
    for parent, links in groups.items():
        after, order = dict(links), list[str]()
        while key := after.pop(order[-1] if order else None, None):
            order.append(key)
        if len(order) < len(links):
            order = [key for _, key in links]  # Some programs write no links.
        start, end, is_timed = parents[parent]
        step = (end - start) / len(order)
        for n, key in enumerate(order):
            spans[key] = (start + n * step, start + (n + 1) * step, is_timed and len(order) == 1)
    return spans
