"""Files that have a recording's name, but are in no format that is read."""

import re
from pathlib import Path

import speechecoc as se

_TO_TEXTGRID = "convert the files to TextGrids"
_TO_TEXT = "save the words of each as plain text in a .txt file"
FORMATS = {
    ".par": ("a BAS Partitur file", "have MAUS write TextGrids, or convert these to them"),
    ".trs": ("a Transcriber file", _TO_TEXTGRID),
    ".exb": ("an EXMARaLDA file", _TO_TEXTGRID),
    ".flk": ("a FOLKER file", _TO_TEXTGRID),
    ".cha": ("a CHAT transcript", _TO_TEXTGRID),
    ".xra": ("an SPPAS file", _TO_TEXTGRID),
    ".antx": ("an Annotation Pro file", _TO_TEXTGRID),
    ".stm": ("a NIST STM file", "write a manifest with start, end and text"),
    ".rttm": ("a NIST RTTM file", "write a manifest with start, end and speaker"),
    ".srt": ("a file of SubRip subtitles", _TO_TEXTGRID),
    ".vtt": ("a file of WebVTT subtitles", _TO_TEXTGRID),
    ".wrd": ("a file of TIMIT words without its .phn", "give the path of one file"),
    ".words": ("a file of xlabel words", "give the path of one file"),
    ".aup": ("an Audacity project", "export its labels"),
    ".aup3": ("an Audacity project", "export its labels"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf"), ("a word processor's document", _TO_TEXT)),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), ("a workbook", "save a manifest as CSV")),
}
LABEL_SUFFIXES = (".lab", ".txt", ".rec", ".phn", ".csv", ".tsv", ".json")
# Text that holds no labels: credits, checksums, settings, scripts and backups.
HARMLESS = (
    *(
        ".credits",
        ".license",
        ".licence",
        ".md",
        ".nfo",
        ".info",
        ".log",
        ".md5",
        ".sha1",
        ".sha256",
    ),
    *(".pfsx", ".xmp", ".ini", ".cfg", ".toml", ".yaml", ".yml", ".url", ".m3u", ".dvc", ".meta"),
    *(".praat", ".py", ".r", ".m", ".sh", ".svg", ".eps", ".pdf", ".html", ".bak", ".tmp"),
)
_PRAAT_ANALYSIS = re.compile(r'"ooTextFile.*\s.*"(?!TextGrid|Collection|IntervalTier)')
_JSON_LABELS = re.compile(
    r'"(start\w*|begin|onset|sampleStart|segments|words|phones|tiers|text|transcript\w*|label)"\s*:'
)
_WORD = re.compile(r"(?<![\w.-])(?!nan\b|inf\b|na\b)[^\W\d_]", re.IGNORECASE)


def unread_format(file: Path) -> tuple[str, str] | None:
    """What the file is and what to do about it; ``None`` if it holds no labels or words."""
    suffix = file.suffix.lower()
    if suffix in FORMATS:
        return FORMATS[suffix]
    start = "" if suffix in HARMLESS else se.reading.peek(file).strip()
    if not start and suffix in LABEL_SUFFIXES:
        return "an empty or binary file", "save it again as text in UTF-8"
    header, _, body = start.partition("\n")
    if not start or _PRAAT_ANALYSIS.search(start) or "predicted" in header:
        return None  # Binary features, pictures, analyses, and this program's own output.
    if suffix == ".json":
        return ("JSON of an unknown form", _TO_TEXTGRID) if _JSON_LABELS.search(start) else None
    if not _WORD.search(body or header):
        return None  # A track of measurements.
    if suffix in (".csv", ".tsv"):
        return "a table of an unknown form", "join the tables into a manifest with an audio column"
    return f"a {file.suffix} file of an unknown format", _TO_TEXTGRID
