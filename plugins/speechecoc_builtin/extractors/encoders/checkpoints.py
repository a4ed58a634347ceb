"""A network's configuration and weights, as transformers saves them."""

import hashlib
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

import speechecoc as se

from . import hub

NO_LICENCE = "not stated"
HASH_BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Checkpoint(ABC):
    """Two are equal only if their weights are, so one can be the key of a cache."""

    name: str

    @property
    @abstractmethod
    def config(self) -> Mapping[str, Any]: ...

    @abstractmethod
    def has(self, tensor: str) -> bool:
        """A name matches under any prefix, such as ``model.`` or ``hubert.``."""

    @abstractmethod
    def tensor(self, tensor: str, *shape: int) -> NDArray[np.float32]: ...

    @property
    def provenance(self) -> dict[str, str]:
        return {"model": self.name}


@dataclass(frozen=True)
class Untrained(Checkpoint):
    """Seeded random weights, which need no download."""

    settings: tuple[tuple[str, Any], ...]

    @property
    def config(self) -> Mapping[str, Any]:
        return dict(self.settings)

    def has(self, tensor: str) -> bool:
        return True

    def tensor(self, tensor: str, *shape: int) -> NDArray[np.float32]:
        values = np.random.default_rng(zlib.crc32(tensor.encode())).normal(size=shape)
        return (values / np.sqrt(np.prod(shape[1:]))).astype(np.float32)


class Config(dict[str, Any]):
    """A missing key is the user's to mend, so it is reported with its file."""

    def __init__(self, path: Path, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.path = path

    def __missing__(self, key: str) -> NoReturn:
        raise se.InputError(f"{self.path} lacks the key '{key}'")


@dataclass(frozen=True)
class Saved(Checkpoint):
    folder: Path
    commit: str | None
    """On Hugging Face; ``None`` for a user's own folder."""
    stamps: tuple[int, ...]
    """The files' sizes and times, which change when the files do."""

    @cached_property
    def config(self) -> Mapping[str, Any]:
        preprocessor = self.folder / hub.PREPROCESSOR
        extra = _read_json(preprocessor) if preprocessor.is_file() else {}
        return Config(self.folder / hub.CONFIG, extra | _read_json(self.folder / hub.CONFIG))

    def has(self, tensor: str) -> bool:
        return self._full_name(tensor) is not None

    def tensor(self, tensor: str, *shape: int) -> NDArray[np.float32]:
        full_name = self._full_name(tensor)
        if full_name is None:
            raise se.InputError(f"{self.name}: {hub.WEIGHTS} has no tensor '{tensor}'")
        with self._open() as file:
            values = file.get_tensor(full_name)
        if values.shape != shape:
            raise se.InputError(
                f"{self.name}: '{full_name}' has the shape {values.shape}, but by {hub.CONFIG} it "
                f"should have {shape}. The two files must come from the same model"
            )
        return values.astype(np.float32, copy=False)

    @cached_property
    def provenance(self) -> dict[str, str]:
        weights = self.folder / hub.WEIGHTS
        # Hugging Face's cache keeps a large file under its SHA-256.
        digest = weights.resolve().name
        if not re.fullmatch("[0-9a-f]{64}", digest):
            digest = sha256([weights])
        return {
            "model": self.name,
            # A folder has no commit, but its configuration also decides what the encoder computes.
            "revision": self.commit or f"local-{zlib.crc32(json.dumps(self.config).encode()):08x}",
            "sha256": digest,
            "licence": _licence(self.folder / hub.CARD),
        }

    @cached_property
    def _names(self) -> list[str]:
        with self._open() as file:
            return sorted(file.keys(), key=len)

    def _full_name(self, tensor: str) -> str | None:
        return next((name for name in self._names if f".{name}".endswith(f".{tensor}")), None)

    def _open(self) -> Any:
        import onnx  # noqa: F401  (it teaches NumPy bfloat16, in which some weights are saved)
        from safetensors import SafetensorError, safe_open

        path = self.folder / hub.WEIGHTS
        try:
            return safe_open(path, "numpy")
        except SafetensorError as error:
            raise se.InputError(
                f"{path} is damaged or incomplete ({error}): delete it and download it again"
            ) from None


def find(model: str, revision: str) -> Saved:
    """The checkpoint in the folder ``model``, or else the one of that name on Hugging Face."""
    folder = Path(model).expanduser()
    if folder.is_file() and folder.name in hub.FILES:
        folder = folder.parent
    if not folder.is_dir():
        return _by_name(model, revision)
    folder = folder.resolve()
    if not (folder / hub.CONFIG).is_file():
        raise se.InputError(f"{folder} has no {hub.CONFIG}: it belongs beside {hub.WEIGHTS}")
    if not (folder / hub.WEIGHTS).is_file():
        raise se.InputError(f"{folder} has no {hub.WEIGHTS}. {hub.CONVERSION}")
    return _saved(folder.name, folder, None, stamps(folder / file for file in hub.FILES))


def stamps(paths: Iterable[Path]) -> tuple[int, ...]:
    states = [path.stat() for path in paths if path.is_file()]
    return tuple(value for state in states for value in (state.st_size, state.st_mtime_ns))


def sha256(paths: Iterable[Path]) -> str:
    """Of the files laid end to end."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(HASH_BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()


# The same object each time, so that what it has read and hashed is kept.
_saved = cache(Saved)


@cache
def _by_name(name: str, revision: str) -> Saved:
    folder = hub.snapshot(name, revision)
    return Saved(name, folder, folder.name, ())


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise se.InputError(
            f"{path} is not a JSON table ({error}): download it again, as a raw file"
        ) from None


def _licence(card: Path) -> str:
    """From the YAML at the top of a model card."""
    import yaml
    from huggingface_hub import metadata_load

    try:
        facts = metadata_load(card) or {}
    except (OSError, ValueError, yaml.YAMLError):
        return NO_LICENCE
    licence = facts.get("license_name") or facts.get("license") or NO_LICENCE
    return ", ".join(map(str, licence)) if isinstance(licence, list) else str(licence)
