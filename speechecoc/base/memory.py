"""How much more memory this process can take, also inside a container or a batch job."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

MEMBERSHIPS = Path("/proc/self/cgroup")
CONTROL_GROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class _Layout:
    """Where one version of Linux's control groups keeps its figures."""

    folder: str
    limit: str
    usage: str
    file_cache: tuple[str, str]
    """Entries of ``memory.stat`` that count as used, but are given up on demand."""


# By the controller's name in /proc/self/cgroup, which version 2 leaves empty.
_LAYOUTS = {
    "": _Layout("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _Layout(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def available_bytes() -> int:
    """The machine's free memory, or what a control group's limit leaves if that is less."""
    import psutil

    return min([int(psutil.virtual_memory().available), *_room_under_limits()])


def _room_under_limits() -> Iterator[int]:
    if not MEMBERSHIPS.exists():
        return
    for line in MEMBERSHIPS.read_text("utf-8", "surrogateescape").splitlines():
        _, controller, path = line.split(":", 2)
        if (layout := _LAYOUTS.get(controller)) is None:
            continue
        # Every enclosing group's limit applies, and a container sees its own group as the top one.
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            if (room := _room(CONTROL_GROUPS / layout.folder / group, layout)) is not None:
                yield room


def _room(group: Path, layout: _Layout) -> int | None:
    """``None`` if the group sets no limit, or is hidden from this process."""
    try:
        limit = (group / layout.limit).read_text("ascii").strip()
        used = int((group / layout.usage).read_text("ascii"))
        entries = (group / "memory.stat").read_text("ascii").splitlines()
    except OSError:
        return None
    if limit == "max":
        return None
    cached = sum(int(size) for name, size in map(str.split, entries) if name in layout.file_cache)
    return max(int(limit) - used + cached, 0)
