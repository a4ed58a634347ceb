"""Text files as strings."""

import gzip
import unicodedata
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from ..base.errors import InputError
from ..base.limits import MAX_LABEL_FILE_BYTES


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
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: damaged {error.encoding} text: {error.reason}") from None
    if "\0" in text:
        raise InputError(f"{path}: not a text file; save it as plain text or CSV, in UTF-8")
    return text


def peek(path: Path, size_bytes: int = 8192) -> str:
    """The start of the file, for recognising it. Empty if it cannot be read as text."""
    try:
        data = _read(path, size_bytes)
        if len(data) == size_bytes and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            data = data.rstrip(bytes(range(128, 256)))  # Half a character is not valid UTF-8.
        text = _decode(data)
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        return ""
    return "" if "\0" in text else text


def _read(path: Path, size_bytes: int) -> bytes:
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as packed:
            return packed.read(size_bytes)
    with path.open("rb") as file:
        return file.read(min(size_bytes, path.stat().st_size))


def _decode(data: bytes) -> str:
    from ftfy import guess_bytes

    text = guess_bytes(data)[0].replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.rstrip("\x1a"))
