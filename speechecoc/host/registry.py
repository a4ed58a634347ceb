"""Finds plugins by kind and name, importing as little as possible."""

import inspect
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import pluggy

from ..base.errors import InputError, did_you_mean
from . import hookspecs
from .hookspecs import KINDS

PROJECT = "speechecoc"
HOOKS = {f"register_{kind.replace('y', 'ie')}s": kind for kind in KINDS}


@dataclass(frozen=True)
class Owner:
    """The distribution or file that a plugin comes from."""

    name: str
    version: str


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    owner: Owner
    target: type | str

    def load(self) -> type[Any]:
        title = f"the {self.kind} '{self.name}' from {self.owner.name}"
        try:
            found = (
                pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target
            )
        except (Exception, SystemExit) as error:
            raise InputError(f"{title} failed to load: {cause(error)}") from error
        is_plugin = isinstance(found, type) and hasattr(found, "from_options")
        if not is_plugin or getattr(found, "kind", None) != self.kind:
            raise InputError(f"{title} must be a subclass of speechecoc.{self.kind.title()}")
        if inspect.isabstract(found):
            missing = " and ".join(sorted(vars(found)["__abstractmethods__"]))
            raise InputError(f"{title} must define {missing}")
        return found


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._lock = threading.RLock()
        self._entries: list[Entry] = []
        self.files: dict[Path, bytes] = {}
        """The source of the local plugin files, which worker processes run too."""
        self.broken: dict[str, str] = {}
        """What failed to load, and why."""
        # This project's own entry points come first, so that a search can stop before the others.
        self._waiting = sorted(
            metadata.entry_points(group=PROJECT), key=lambda point: _owner(point).name != PROJECT
        )

    def add(self, load: Callable[[], object], owner: Owner) -> list[Entry]:
        """Call the hooks of the module or object that ``load`` returns; all or nothing."""
        # Standard output may be a CSV or JSON file, which a library's banner would spoil.
        with redirect_stdout(sys.stderr):
            holder = load()
        if self._manager.is_registered(holder):
            return []
        for name in dir(holder):
            marked = self._manager.parse_hookimpl_opts(holder, name)
            misspelled = (
                (marked["specname"] or name) not in HOOKS if marked else f"{name}s" in HOOKS
            )
            if misspelled:
                raise InputError(f"there is no hook '{name}'. {did_you_mean(name, HOOKS)}")
            if marked is None and name in HOOKS:
                raise InputError(f"'{name}' needs the @speechecoc.hookimpl decorator")
        others = self._manager.get_plugins()
        self._manager.register(holder, f"{owner.name}:{id(holder)}")
        found: list[Entry] = []

        def register(kind: str, name: str, target: type | str) -> None:
            found.append(Entry(kind, name, owner, target))

        for hook, kind in HOOKS.items():
            self._manager.subset_hook_caller(hook, others)(register=partial(register, kind))
        if not found:
            raise InputError(
                "it registers no plugin: it needs a hook such as register_decoders, "
                "marked with @speechecoc.hookimpl"
            )
        self._entries += found
        return found

    def entries(self) -> Iterator[Entry]:
        """Every plugin. An entry point is imported only when the iteration reaches it."""
        position = 0
        while True:
            with self._lock:
                while position == len(self._entries) and self._waiting:
                    self._load(self._waiting.pop(0))
            if position == len(self._entries):
                return
            yield self._entries[position]
            position += 1

    def names(self, kind: str) -> list[str]:
        return [entry.name for entry in self.entries() if entry.kind == kind]

    def find(self, kind: str, name: str) -> Entry:
        if kind not in KINDS:
            raise InputError(f"there is no kind of plugin '{kind}'. {did_you_mean(kind, KINDS)}")
        entries: list[Entry] = []
        found: list[Entry] = []
        for entry in self.entries():
            if entry.kind == kind:
                entries.append(entry)
                found += [entry] if entry.name == name else []
            # Predicting needs only these, and should not wait for other people's imports.
            ours = kind in ("reader", "writer") and any(
                each.owner.name == PROJECT for each in found
            )
            if ours and entry is self._entries[-1]:
                break
        if len(found) > 1:
            owners = " and ".join(entry.owner.name for entry in found)
            raise InputError(f"{owners} both define the {kind} '{name}'; remove or rename one")
        if not found:
            hint = did_you_mean(str(name), (entry.name for entry in entries))
            raise InputError(
                f"there is no {kind} '{name}'. {hint} "
                f"If it is a plugin, install it or pass --plugin FILE.{self.failures()}"
            )
        return found[0]

    def failures(self) -> str:
        """A sentence for each entry point that failed, to follow a message about a missing name."""
        return "".join(
            f" {who} failed to load: {why.rstrip('.')}." for who, why in self.broken.items()
        )

    def entry_of(self, plugin: object) -> Entry | None:
        """Under which name this object's class is registered, if it is."""
        cls = type(plugin)
        targets = (cls, f"{cls.__module__}:{cls.__qualname__}")
        return next((entry for entry in self.entries() if entry.target in targets), None)

    def _load(self, point: metadata.EntryPoint) -> None:
        try:
            self.add(point.load, _owner(point))
        except (Exception, SystemExit) as error:
            self.broken[f"{_owner(point).name} ({point.value})"] = cause(error)


def cause(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _owner(point: metadata.EntryPoint) -> Owner:
    assert point.dist is not None
    return Owner(point.dist.name, point.dist.version)


@cache
def registry() -> Registry:
    """The plugins of this process."""
    return Registry()


def make(kind: str, name: str, /, **options: Any) -> Any:
    """The plugin of that kind and name, with its options checked."""
    plugin = registry().find(kind, name).load()
    try:
        return plugin.from_options(options)
    except InputError as error:
        raise InputError(f"{kind} '{name}': {error}") from None
