"""The Montreal Forced Aligner's CSV and JSON output: a file to each recording."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .delimited import column_key, read_delimited
from .json_lines import as_text, parse_json
from .tiers import TieredReader

COLUMNS = ("begin", "end", "label", "type", "speaker")
HEADER_LINES = 10
SURVEYED_FILES = 50


class Mfa(TieredReader):
    """Alignments that the Montreal Forced Aligner wrote as CSV or JSON, and their audio."""

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".json")
    last_resort: ClassVar[bool] = True

    @classmethod
    def recognises(cls, path: Path) -> bool:
        files = se.reading.first_files(path, cls.suffixes, SURVEYED_FILES)
        return any(cls.fits(se.reading.peek(file)) for file in files)

    @classmethod
    def fits(cls, start: str) -> bool:
        if start.lstrip().startswith("{"):
            return bool(re.search(r'(?s)"tiers"\s*:\s*\{.*"entries"', start))
        lines = start.split("\n", HEADER_LINES)[:HEADER_LINES]
        keys = ({column_key(cell) for cell in re.split(r"[,;\t|]", line)} for line in lines)
        # With a column of audio it is a manifest.
        return any(set(COLUMNS[:4]) <= own and not own & {"audio", "file"} for own in keys)

    def label_files(self, path: Path, corpus: se.Corpus) -> list[Path]:
        """Beside its alignments, the aligner leaves alignment_analysis.csv."""
        files = super().label_files(path, corpus)
        return [file for file in files if file == path or self.fits(se.reading.peek(file))]

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        tiers = _json_tiers(file) if file.suffix.lower() == ".json" else _csv_tiers(file, corpus)
        return [se.reading.Annotation(file, tiers)]


def _csv_tiers(file: Path, corpus: se.Corpus) -> list[se.Tier]:
    sheet = read_delimited(file, header=True, names=COLUMNS)
    where = {name: found[0] for name in COLUMNS if (found := sheet.find(name))}
    if missing := [name for name in COLUMNS[:4] if name not in where]:
        raise se.InputError(f"{file}: not the aligner's CSV: there is no column '{missing[0]}'")
    times, _ = sheet.numbers([where["begin"], where["end"]])
    texts = [
        sheet.text(where[name]) if name in where else [""] * len(sheet) for name in COLUMNS[2:]
    ]
    corpus.skipped += sheet.skipped
    tiers: dict[str, list[se.Interval]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for line, (start, end), label, kind, who in zip(
        sheet.lines, times.tolist(), *texts, strict=True
    ):
        if math.isnan(start + end) or not kind:
            cause = f"line {line}: a row needs a type, and a begin and an end in seconds"
            corpus.skipped.append(se.Skipped(file.name, cause))
        elif label:
            speaker = spellings.setdefault(who.casefold(), who)
            tiers[f"{speaker} - {kind.lower()}" if who else kind.lower()].append(
                se.Interval(start, end, label)
            )
    return [se.Tier(name, intervals) for name, intervals in tiers.items()]


def _json_tiers(file: Path) -> list[se.Tier]:
    content = parse_json(file, se.reading.read_text(file))
    try:
        return [
            se.Tier(as_text(name), _intervals(tier["entries"]))
            for name, tier in content["tiers"].items()
            if str(tier.get("type")).lower() not in ("point", "texttier")
        ]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise se.InputError(
            f"{file}: not the aligner's JSON, whose 'tiers' have 'entries' of start, end, label"
        ) from None


def _intervals(entries: list[tuple[float, float, object]]) -> list[se.Interval]:
    found = (se.Interval(float(start), float(end), as_text(label)) for start, end, label in entries)
    return [interval for interval in found if interval.label]
