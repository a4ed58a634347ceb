"""Extracted features on disk, keyed by the audio, the options and the code that made them."""

import contextlib
import hashlib
import inspect
import io
import math
import os
import time
import uuid
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.outputs import atomic, write_text
from ..base.places import cache_folder
from ..host.description import files_among, files_named, is_ours, plugins_in
from ..host.plugin import IMPORTED_AT, Plugin
from ..host.protocols import Extractor
from ..host.records import Recording
from ..host.registry import registry
from .augmenting import Copy
from .probing import response_digest

DEFAULT_LIMIT_GB = 5.0
SUFFIX = ".features"
LEDGER = "used-bytes.txt"
"""An estimate that errs on the high side, except by what a killed or simultaneous run added."""
SMALL_ENTRY_BYTES = 2**16
"""Entries up to this size are always kept."""


def limit_gb() -> float:
    file = cache_folder() / "limit-gb.txt"
    return float(file.read_text(encoding="utf-8")) if file.exists() else DEFAULT_LIMIT_GB


def set_limit(gigabytes: float) -> None:
    write_text(cache_folder() / "limit-gb.txt", f"{gigabytes}\n")


def entries() -> list[tuple[float, int, str]]:
    """When each entry was last used, its size in bytes and its path, the latest first."""
    found = []
    with contextlib.suppress(OSError), os.scandir(cache_folder()) as files:
        for file in files:
            with contextlib.suppress(OSError):  # Another run may be trimming too.
                if file.name.endswith(SUFFIX):
                    found.append((file.stat().st_mtime, file.stat().st_size, file.path))
    return sorted(found, reverse=True)


def trim(gigabytes: float) -> None:
    """Remove the entries used longest ago, until the rest fit."""
    total = kept = 0
    for _, size, path in entries():
        total += size
        if total <= gigabytes * 1e9:
            kept = total
        else:
            with contextlib.suppress(OSError):
                Path(path).unlink()
    _record(kept)


def account(added_bytes: int) -> None:
    """Keep within the limit. A running total spares most runs from listing a large cache."""
    try:
        total = int((cache_folder() / LEDGER).read_text(encoding="utf-8")) + added_bytes
    except (OSError, ValueError):
        total = None
    if total is None or total > limit_gb() * 1e9:
        trim(0.9 * limit_gb())
    else:
        _record(total)


def _record(total_bytes: int) -> None:
    with contextlib.suppress(OSError):
        write_text(cache_folder() / LEDGER, f"{total_bytes}\n")


@dataclass(frozen=True)
class Cache:
    """The entries of one way of extracting. A fault of the disk only ever costs time."""

    folder: Path
    method: bytes
    run: uuid.UUID = field(default_factory=uuid.uuid4)
    """Audio is hashed once in an extraction, however many stretches it has."""
    most_bytes_per_second: float = math.inf
    """Of audio. Of entries that take more, only a share is kept."""

    @classmethod
    def of(cls, extractors: object, rate: int, copy: Copy | None, *more: object) -> Self | None:
        """``None`` if the cache is off, or if a change to a plugin's code could go unseen.

        ``more`` is any further plugins and settings.
        """
        import joblib

        if limit_gb() == 0:
            return None
        host = Path(__file__).parents[1]
        sources = dict.fromkeys([host / "xp", host / "features", host / "corpus"])
        parts: list[object] = [rate, copy and copy.number, joblib.hash(more)]
        for plugin in plugins_in([extractors, copy and copy.augmenter, more]):
            module = inspect.getmodule(type(plugin))
            file = getattr(module, "__file__", None)
            if module is None or file is None or "<locals>" in type(plugin).__qualname__:
                return None
            sources[Path(file).parent if module.__package__ else Path(file)] = None
            parts += _identity(plugin, rate)
        digests = [_digest(source) for source in sources]
        if None in digests:
            return None
        parts += digests
        return cls(cache_folder().absolute(), repr(parts).encode())

    def entry(self, recording: Recording, spans: Ints) -> Path:
        digest = _audio_digest(recording.path, self.run).copy()
        digest.update(self.method + repr(recording.channel).encode() + spans.tobytes())
        return self.folder / f"{digest.hexdigest()}{SUFFIX}"

    def keep(self, entry: Path, arrays: tuple[Floats, ...], seconds: float) -> int:
        """Store the features of so much audio, and return how many bytes that took."""
        size = sum(array.nbytes for array in arrays)
        # The name is a hash, so it draws the same entries in every run.
        drawn = int(entry.stem[:8], 16) / 16**8
        if size > SMALL_ENTRY_BYTES and drawn * size > self.most_bytes_per_second * seconds:
            return 0
        buffer = io.BytesIO()
        for array in arrays:
            np.save(buffer, array)
        buffer.write(zlib.crc32(buffer.getbuffer()).to_bytes(4))
        with contextlib.suppress(OSError), atomic(entry) as temporary:
            temporary.write_bytes(buffer.getbuffer())
        return buffer.tell()


def load(entry: Path) -> tuple[Floats, ...] | None:
    """The stored arrays, unless they are absent or damaged."""
    with contextlib.suppress(OSError):
        content = entry.read_bytes()
        if len(content) > 4 and zlib.crc32(memoryview(content)[:-4]).to_bytes(4) == content[-4:]:
            os.utime(entry)
            buffer, arrays = io.BytesIO(content), []
            while buffer.tell() < len(content) - 4:
                arrays.append(np.load(buffer))
            return tuple(arrays)
    return None


def _identity(plugin: Plugin, rate: int) -> list[object]:
    """A plugin's options and owner, and the state of the files that it reads."""
    import joblib

    entry = registry().entry_of(plugin)
    parts: list[object] = [entry and entry.owner, joblib.hash(plugin)]
    if isinstance(plugin, Extractor):
        parts.append(plugin.provenance())
    if not is_ours(plugin):
        parts.append(response_digest(plugin, rate))
        parts += map(_stamp, _data_files(plugin))
    # Our own options are words such as "log", which may happen to be a folder's name too.
    parts += map(_stamp, files_named(plugin, folders=not is_ours(plugin)))
    return parts


def _data_files(plugin: Plugin) -> list[Path]:
    """The other files of its package, and those that its module names in constants."""
    module = inspect.getmodule(type(plugin))
    assert module is not None and module.__file__ is not None
    files = files_among([*vars(module).values(), *vars(type(plugin)).values()], folders=False)
    if module.__package__:
        files += sorted(Path(module.__file__).parent.rglob("*"))
    return [file for file in files if file.is_file() and file.suffix not in (".py", ".pyc")]


def _stamp(file: Path) -> tuple[int, ...]:
    """Copying or unpacking may keep a file's time of modification, but not that of its change."""
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(64)
def _audio_digest(path: Path, run: uuid.UUID) -> "hashlib._Hash":
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _digest(source: Path) -> str | None:
    """Of a source file, or a package's. ``None`` if the code that runs may be another version."""
    if source in registry().files:
        return hashlib.sha256(registry().files[source]).hexdigest()
    files = sorted(source.rglob("*.py")) if source.is_dir() else [source]
    if any(IMPORTED_AT < file.stat().st_mtime <= time.time() for file in files):
        return None
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
