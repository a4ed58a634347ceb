"""A command's files are written aside, and take the place of the old ones all at once."""

import hashlib
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .outputs import (
    check_outputs,
    check_writable,
    nearest_existing,
    refuse_existing,
    refuse_inputs,
    unwritable,
)
from .scratch import BusyError, is_temporary, sweep, work_folder
from .switching import NEW, files_under, switch

RUNS = Path("runs")
CONTENTS = ".written.json"
"""In a folder such as ``figures``: the files that are the result's, and so not the user's."""
SWEEP_SECONDS = 1.0
"""How long to wait for a lock, which another process may hold only to tidy up."""


@dataclass
class Staging:
    """Write into ``folder`` what is to appear in ``out``."""

    out: Path
    folder: Path
    _files: list[Path]
    _folders: list[Path]
    _inputs: list[Path]
    _overwrite: bool

    def path(self, final: Path) -> Path:
        """Where to write the file or folder that is to become ``final``."""
        staged = self.folder / final.relative_to(self.out)
        staged.parent.mkdir(parents=True, exist_ok=True)
        return staged

    def add_inputs(self, paths: Iterable[Path]) -> None:
        """More files that were read. Stops at once if the result would replace one."""
        paths = list(paths)
        refuse_inputs(self._old_files(), paths)
        self._inputs += paths

    def _old_files(self) -> list[Path]:
        return [*self._files, *(file for folder in self._folders for file in _written(folder))]

    def _check(self, files: list[Path]) -> None:
        check_outputs(files, inputs=self._inputs, overwrite=self._overwrite)
        device = self.folder.stat().st_dev
        for folder in {*self._folders, *(file.parent for file in files)}:
            if nearest_existing(folder).stat().st_dev != device:
                raise unwritable(folder, f"it is on another file system than {self.out}")

    def _begin(self) -> None:
        self._check(self._old_files())
        check_writable(folder / CONTENTS for folder in self._folders)
        refuse_existing(self._folders, self._overwrite)

    def _commit(self) -> None:
        for folder in map(self.path, self._folders):
            if names := sorted(name.as_posix() for name in files_under(folder)):
                (folder / CONTENTS).write_text(json.dumps(names), encoding="utf-8")
        new = [self.out / name for name in files_under(self.folder)]
        files = list({*new, *filter(os.path.lexists, self._old_files())})
        self._check(files)  # Files may have appeared since the start.
        switch(self.folder.parent, [file.relative_to(self.out) for file in files])


@contextmanager
def staged_files(
    files: Sequence[Path], *, folders: Sequence[Path] = (), inputs: Iterable[Path], overwrite: bool
) -> Iterator[Staging]:
    """All of ``files`` or none. Write each to ``staging.path(file)``.

    ``folders`` hold files whose names are not known yet. When the block ends well, what an earlier
    result had among the files and in the folders is gone, even if it was not written again.
    """
    paths = [*files, *folders]
    shared = zip(*{path.parent.parts for path in paths}, strict=False)
    out = Path(*(parts[0] for parts in itertools.takewhile(lambda p: len(set(p)) == 1, shared)))
    key = hashlib.sha256(os.fsencode(paths[0].relative_to(out))).hexdigest()[:12]
    with (
        _refusing_busy(paths[0]),
        _staged(out, key, files, folders, inputs, overwrite, SWEEP_SECONDS) as staging,
    ):
        yield staging


@contextmanager
def result_folder(
    out: Path | None,
    *,
    name: str,
    files: Sequence[str],
    folders: Sequence[str] = (),
    inputs: Iterable[Path] = (),
    overwrite: bool,
) -> Iterator[Staging]:
    """Hold ``out`` for one run, whose result may have these ``files`` and ``folders``.

    Without ``out`` it is the first free one of ``runs/NAME``, ``runs/NAME-2`` and so on, or with
    ``overwrite`` always ``runs/NAME``.
    """
    inputs = list(inputs)
    with ExitStack() as stack:

        def enter(place: Path, wait_seconds: float) -> Staging:
            own = [place / file for file in files], [place / folder for folder in folders]
            return stack.enter_context(
                _staged(place, "result", *own, inputs, overwrite, wait_seconds)
            )

        if out is None and not overwrite:
            yield _first_free(name, enter)
        else:
            out = RUNS / name if out is None else out
            with _refusing_busy(out):
                yield enter(out, SWEEP_SECONDS)


def _first_free(name: str, enter: Callable[[Path, float], Staging]) -> Staging:
    folder, number = RUNS / name, 1
    while True:
        if _is_unused(folder):
            try:
                return enter(folder, 0)
            except BusyError:
                pass
            except InputError:
                if _is_unused(folder):  # Otherwise another run has just finished there.
                    raise
        number += 1
        folder = RUNS / f"{name}-{number}"


def _is_unused(folder: Path) -> bool:
    sweep(folder)
    try:
        return all(is_temporary(path.name) for path in folder.iterdir())
    except OSError:
        return not os.path.lexists(folder)


@contextmanager
def _staged(
    out: Path,
    key: str,
    files: Sequence[Path],
    folders: Sequence[Path],
    inputs: Iterable[Path],
    overwrite: bool,
    wait_seconds: float,
) -> Iterator[Staging]:
    check_writable([*files[:1], out / CONTENTS])
    with _made(out), work_folder(out, key, wait_seconds) as work:
        staging = Staging(out, work / NEW, list(files), list(folders), list(inputs), overwrite)
        staging.folder.mkdir()
        staging._begin()
        try:
            yield staging
            staging._commit()
        except OSError as error:
            if isinstance(error.filename, str):
                error.filename = error.filename.replace(str(staging.folder), str(out))
            raise


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """A failure leaves no empty folders behind."""
    missing = [place for place in (folder, *folder.parents) if not os.path.lexists(place)]
    try:
        yield
    finally:
        with suppress(OSError):
            for place in missing:
                place.rmdir()


def _written(folder: Path) -> list[Path]:
    """The files in ``folder`` that an earlier result put there."""
    try:
        names = {CONTENTS, *json.loads((folder / CONTENTS).read_bytes())}
    except (OSError, ValueError, TypeError):
        return []
    return [folder / name for name in files_under(folder) if name.as_posix() in names]


@contextmanager
def _refusing_busy(path: Path) -> Iterator[None]:
    try:
        yield
    except BusyError:
        message = f"{path} is being written by another run; wait, or choose another --out"
        raise InputError(message) from None
