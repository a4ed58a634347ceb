"""Text files as strings."""

import gzip
import re
import unicodedata
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from ..base.errors import InputError
from ..base.limits import MAX_LABEL_FILE_BYTES
from ..corpus.files_read import note_read

# What other scripts' and Central Europe's old encodings look like when read as Western European:
# long runs of accented letters, words made of nothing else, and symbols within words.
_ACCENTED = "À-ÖØ-öø-ÿŠŒŽšœžŸ"
_SYMBOLS = "‚ƒ†‡ˆ‰¢¤¥¦¨¬¯±¶¸¼½¾÷"
_NOT_WESTERN = re.compile(
    rf"[\x80-\x9f]|[{_ACCENTED}]{{4}}|(?<!\w)[{_ACCENTED}]{{2,}} [{_ACCENTED}]{{2,}}(?!\w)"
    rf"|[{_SYMBOLS}][A-Za-z\x80-\uffff]|[A-Za-z\x80-\uffff][{_SYMBOLS}¡¿]|[³¹£][a-z{_ACCENTED}]"
    rf"|[à-öø-ÿ][À-ÖØ-Þ]|[ÂÃÉ][\xa0-\xbf™›”]"
    rf"|[{_ACCENTED}][\xa1-\xbf][{_ACCENTED}]"
)


def read_text(path: Path, limit_bytes: int = MAX_LABEL_FILE_BYTES) -> str:
    """The file, or the content of a ``.gz``, in composed Unicode with ``\\n`` line ends."""
    try:
        too_large = path.stat().st_size > limit_bytes
        data = b"" if too_large else _read(path, limit_bytes + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if too_large or len(data) > limit_bytes:
        raise InputError(f"{path}: larger than the limit of {limit_bytes / 2**20:,.0f} MB")
    note_read([path])
    try:
        text, encoding = _decode(data)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: damaged {error.encoding} text: {error.reason}") from None
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as plain text or CSV, in UTF-8")
    if not encoding.startswith("utf") and (odd := _NOT_WESTERN.search(text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(
            f"{path}, line {line}: the text is not in UTF-8, and {odd[0]!r} shows that it is not "
            "in a Western European encoding either; save it as UTF-8"
        )
    return text


def peek(path: Path, size_bytes: int = 8192) -> str:
    """The start of the file, for recognising it. Empty if it cannot be read as text."""
    try:
        data = _read(path, size_bytes)
        if len(data) == size_bytes and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            data = data.rstrip(bytes(range(128, 256)))  # Half a character is not valid UTF-8.
        text, _ = _decode(data)
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        return ""
    return "" if "\0" in text else text


def _read(path: Path, size_bytes: int) -> bytes:
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as packed:
            return packed.read(size_bytes)
    with path.open("rb") as file:
        return file.read(min(size_bytes, path.stat().st_size))


def _decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from ftfy import guess_bytes

    text, encoding = guess_bytes(data)
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.rstrip("\x1a")), encoding
