"""Extracted features on disk, keyed by the audio, the options and the code that made them."""

import contextlib
import hashlib
import inspect
import io
import os
import time
import uuid
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import platformdirs
from numpy.typing import NDArray

from ..base.outputs import atomic, write_text
from ..host.description import plugins_in
from ..host.plugin import IMPORTED_AT
from ..host.records import Recording
from ..host.registry import registry

DEFAULT_LIMIT_GB = 5.0
SUFFIX = ".features"
LEDGER = "used-bytes.txt"
"""An estimate that errs on the high side, except by what a killed or simultaneous run added."""
HEADER_BYTES = 132
"""What an entry holds beside its values: NumPy's header and a checksum."""


def cache_folder() -> Path:
    return Path(os.environ.get("SPEECHECOC_CACHE") or platformdirs.user_cache_dir("speechecoc"))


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

    @classmethod
    def of(cls, extractors: Any, *settings: object) -> Self | None:
        """``None`` if the cache is off, or if a change to a plugin's code could go unseen."""
        import joblib

        if limit_gb() == 0:
            return None
        host = Path(__file__).parents[1]
        sources = dict.fromkeys([host / "xp", host / "features", host / "corpus" / "audio.py"])
        parts: list[object] = [settings]
        for plugin in plugins_in(extractors):
            module = inspect.getmodule(type(plugin))
            file = getattr(module, "__file__", None)
            if module is None or file is None or "<locals>" in type(plugin).__qualname__:
                return None
            sources[Path(file).parent if module.__package__ else Path(file)] = None
            entry = registry().entry_of(plugin)
            parts += [entry and entry.owner, joblib.hash(plugin)]
        digests = [_digest(source) for source in sources]
        if None in digests:
            return None
        parts += digests
        return cls(cache_folder().absolute(), repr(parts).encode())

    def entry(self, recording: Recording, bounds: NDArray[Any]) -> Path:
        digest = _audio_digest(recording.path, self.run).copy()
        digest.update(self.method + repr(recording.channel).encode() + bounds.tobytes())
        return self.folder / f"{digest.hexdigest()}{SUFFIX}"


def load(entry: Path) -> NDArray[Any] | None:
    """The stored features, unless they are absent or damaged."""
    with contextlib.suppress(OSError):
        content = entry.read_bytes()
        if len(content) > 4 and zlib.crc32(memoryview(content)[:-4]).to_bytes(4) == content[-4:]:
            os.utime(entry)
            return np.load(io.BytesIO(content))
    return None


def store(entry: Path, values: NDArray[Any]) -> None:
    buffer = io.BytesIO()
    np.save(buffer, values)
    buffer.write(zlib.crc32(buffer.getbuffer()).to_bytes(4))
    with contextlib.suppress(OSError), atomic(entry) as temporary:
        temporary.write_bytes(buffer.getbuffer())


@lru_cache(64)
def _audio_digest(path: Path, run: uuid.UUID) -> Any:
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
