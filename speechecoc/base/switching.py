"""Replacing several files in one step.

No system call renames several files, and a folder that is the working folder or a mount point
cannot be swapped. So for a moment each file is a symbolic link through one other link, in a work
folder beside it:

    metrics.json -> WORK/current/metrics.json        WORK/current -> old, then -> new

Turning ``current`` changes them all at once, and ``settle`` makes them plain files again. Wherever
the process is killed, the names show all the old files or all the new ones. On a file system
without links, some may be missing until the next ``settle``, but old and new never mix.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

OLD, NEW, CURRENT, NEXT = "old", "new", "current", "next"


def files_under(folder: Path) -> list[Path]:
    """Relative to ``folder``, which need not exist."""
    found = []
    for parent, _, names in os.walk(folder):
        relative = Path(parent).relative_to(folder)
        found += [relative / name for name in names]
    return found


def switch(work: Path, names: Iterable[Path]) -> None:
    """Make each name beside ``work`` show ``work/new/NAME``, or nothing if there is none."""
    try:
        (work / NEXT).symlink_to(NEW, target_is_directory=True)
        (work / CURRENT).symlink_to(OLD, target_is_directory=True)
    except OSError:  # Without links, the two only record how far this has come.
        (work / NEXT).touch()
        (work / CURRENT).touch()
    by_folder = defaultdict(list)
    for name in names:
        by_folder[name.parent].append(name.name)
    for folder, files in by_folder.items():
        targets, olds = work.parent / folder, work / OLD / folder
        targets.mkdir(parents=True, exist_ok=True)
        olds.mkdir(parents=True, exist_ok=True)
        route = os.path.relpath(work / CURRENT / folder, targets.resolve())
        for file in files:
            _redirect(targets / file, f"{route}{os.sep}{file}", olds / file, work / "link")
    (work / NEXT).replace(work / CURRENT)


def _redirect(target: Path, route: str, old: Path, link: Path) -> None:
    """Keep ``target`` as ``old``, and make it a link along ``route``, by way of ``link``."""
    if target.is_symlink():  # The user's own link is replaced, and not the file that it names.
        target.replace(old)
    try:
        link.symlink_to(route)
        if target.exists():
            old.hardlink_to(target)
    except OSError:
        link.unlink(missing_ok=True)
        if target.exists():
            target.replace(old)
    else:
        link.replace(target)


def is_switching(work: Path) -> bool:
    return os.path.lexists(work / CURRENT)


def settle(work: Path) -> None:
    """Finish a ``switch`` that reached its turning point, and undo one that did not."""
    if not is_switching(work):
        return
    shown = work / (OLD if os.path.lexists(work / NEXT) else NEW)
    names = {*files_under(work / OLD), *files_under(work / NEW)}
    folders = {name.parent for name in names}
    for folder in folders:
        (work.parent / folder).mkdir(parents=True, exist_ok=True)
    for name in names:
        target, source = work.parent / name, shown / name
        redirected = target.is_symlink() and work.name in target.readlink().parts
        if os.path.lexists(target) and not redirected:
            continue
        if os.path.lexists(source):
            source.replace(target)
        else:
            target.unlink(missing_ok=True)
    folders |= {parent for folder in folders for parent in folder.parents}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):  # Only empty ones go.
            (work.parent / folder).rmdir()
    (work / CURRENT).unlink()
